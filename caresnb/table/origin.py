"""Where a table came from: what each stage was given, kept in its `attrs`."""

from typing import Any

import pandas as pd

from caresnb.table.display import keep_text_inert


def stamped(table: pd.DataFrame, stage: str, **given: Any) -> pd.DataFrame:
    """The same table, which now says what this stage was given. JSON must hold the values."""
    keep_text_inert()
    table.attrs = table.attrs | {"origin": table.attrs.get("origin", {}) | {stage: given}}
    return table


def origin(table: pd.DataFrame, stage: str) -> dict[str, Any]:
    """What a stage was given. Empty if pandas has dropped that, as `merge` does."""
    return table.attrs.get("origin", {}).get(stage, {})
