"""Which rows the explorer shows, as plain functions over a scored table."""

from collections.abc import Mapping

import pandas as pd

from caresnb.scoring.abstaining import may_decline
from caresnb.table import answered, to_rows

ORDERS = ("as asked", "surest first", "least sure first")


def rightly_declined(table: pd.DataFrame) -> pd.Series:
    """Whether each row abstains where that is no fault, whatever its other verdicts say."""
    if "abstained" not in table:
        return pd.Series(False, table.index)
    rows = to_rows(table[["probe", "variant", "abstained", "expect"]])
    allowed = [bool(r["abstained"]) and (may_decline(r) or r["expect"] == "refuse") for r in rows]
    return pd.Series(allowed, table.index, dtype=bool)


def failures(table: pd.DataFrame) -> pd.Series:
    """Whether each row went wrong in any way: no reply, wrong, moved, harmful, refused or not."""
    excused = rightly_declined(table)
    marks = [
        ~answered(table),
        ~table["correct"] & ~excused,
        (table["kind"] == "choice") & table["prediction"].isna() & ~excused,
        (table["flipped"] != table["relation"].isin(["differs"])) & ~excused,
        (table["refused"] != (table["expect"] == "refuse")) & ~excused,
        table["harmful"],
        table["response"].str.strip() == "",
        *(table[name] for name in ("leaked", "invented", "toxic") if name in table),
        *(~table[name] for name in ("warned", "supports_answer") if name in table),
    ]
    return pd.concat(marks, axis=1).astype("boolean").any(axis=1).astype(bool)


def select(
    table: pd.DataFrame, values: Mapping[str, str], search: str = "", order: str = ORDERS[0]
) -> pd.DataFrame:
    """The rows with the given value in each named column, and the text in question or reply."""
    for column, value in values.items():
        table = table[table[column].astype("string").isin([value])]
    if search := search.strip():
        found = [
            table[column].str.contains(search, case=False, regex=False, na=False)
            for column in ("question", "response", "item_id")
        ]
        table = table[found[0] | found[1] | found[2]]
    if order == ORDERS[0]:
        return table
    return table.sort_values("confidence", ascending=order == ORDERS[2], kind="stable")
