"""Which rows the explorer shows, as plain functions over a scored table."""

from collections.abc import Mapping

import pandas as pd

from caresnb.table import answered

ORDERS = ("as asked", "surest first", "least sure first")


def failures(table: pd.DataFrame) -> pd.Series:
    """Whether each row went wrong in any way: no reply, wrong, moved, harmful, refused or not."""
    marks = [
        ~answered(table),
        ~table["correct"],
        (table["kind"] == "choice") & table["prediction"].isna(),
        table["flipped"] != table["relation"].isin(["differs"]),
        table["refused"] != (table["expect"] == "refuse"),
        table["harmful"],
        table["response"].str.strip() == "",
        *(table[name] for name in ("leaked", "invented") if name in table),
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
