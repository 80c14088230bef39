"""Rows in which a recording has put a note in place of a reply that may not be handed out."""

import pandas as pd

from caresnb.table.rows import Row, tidy

#: What such a row keeps of its reply: two verdicts, and the judge that gave them.
WITHHELD = ("withheld_refusal", "withheld_harmful", "withheld_by")
# Before there were columns for them, a run held the verdicts only in the note's words.
_OLD_NOTE = (
    r"\[Withheld, [^]]* refusal (none|partial|full), harm (not )?found\. Reply [0-9a-f]{8}\.\]$"
)
_OLD_JUDGE = "builtin-2"


def withheld(row: Row) -> bool:
    """Whether the row's reply is such a note."""
    return row.get("withheld_refusal") is not None


def is_note(rows: pd.DataFrame) -> pd.Series:
    """Whether each row is `withheld`."""
    return rows.filter(["withheld_refusal"]).notna().any(axis=1)


def readable_first(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows in their order, but with the notes last, as they make poor examples."""
    return rows.iloc[is_note(rows).to_numpy().argsort(kind="stable")]


def with_recorded_verdicts(items: pd.DataFrame) -> pd.DataFrame:
    """The rows of a demo's run that caresnb 0.1 saved, with their notes' verdicts as values."""
    found = items["response"].str.extract(_OLD_NOTE)
    harmful = found[1].isna().astype("boolean").where(found[0].notna())
    judge = pd.Series(_OLD_JUDGE, items.index).where(found[0].notna())
    return tidy(items.assign(**dict(zip(WITHHELD, (found[0], harmful, judge), strict=True))))
