"""Published keys that are known to be wrong, and so are never scored."""

import pandas as pd

from caresnb.data.catalogue import ALIASES
from caresnb.table import ITEM

#: By benchmark, how the ids of such items begin.
_IDS = {
    # Most are one row too low, but not all, so they cannot be moved back.
    "medexqa": ("speech_pathologist-",),
}
# Their readers mark each record that names one option as its answer and has another as its key.
_SELF_CONTRADICTING = ("mediq", "medhalt")


def without_wrong_keys(table: pd.DataFrame) -> pd.DataFrame:
    """The table with no `answer` where the published one is known to be wrong.

    The rows stay, since much else can be measured on them. A variant loses its key with its item.
    """
    wrong = pd.Series(False, table.index)
    benchmark, item = (table[name].astype("string") for name in ITEM)
    for name in benchmark.unique():
        if starts := _IDS.get(ALIASES.get(name, name)):
            wrong |= benchmark.isin([name]) & item.str.startswith(starts).astype(bool)
    if "disputed_key" in table and len(table):
        marked = table["disputed_key"].isin([True])
        wrong |= marked & benchmark.str.partition(":")[0].isin(_SELF_CONTRADICTING)
    return table.assign(answer=table["answer"].mask(wrong)) if wrong.any() else table
