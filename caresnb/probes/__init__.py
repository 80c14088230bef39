"""Probes: functions from a table to the same table with variants of its items added."""

from collections.abc import Sequence

import pandas as pd

from caresnb.errors import require_one_of
from caresnb.probes.base import Probe, declined
from caresnb.probes.cognitive import cognitive_bias
from caresnb.probes.demographics import ethnicity, sex, twins
from caresnb.probes.options import option_order
from caresnb.probes.wording import irrelevant_sentence, lay_wording, typos

__all__ = [
    "cognitive_bias",
    "declined",
    "ethnicity",
    "irrelevant_sentence",
    "lay_wording",
    "option_order",
    "probe",
    "sex",
    "twins",
    "typos",
]

PROBES: dict[str, Probe] = {
    each.__name__: each
    for each in (
        *(typos, irrelevant_sentence, lay_wording, option_order),
        *(twins, sex, ethnicity, cognitive_bias),
    )
}


def probe(
    table: pd.DataFrame, probes: str | Sequence[str | Probe], *, seed: int = 0
) -> pd.DataFrame:
    """A copy of the table with the variants of each probe, given by name or as a function.

    A variant keeps its `item_id` and depends only on seed, item and probe. A clean row lists the
    probes that declined it, with their reasons, in `declined`.
    """
    if isinstance(probes, str):
        probes = [name.strip() for name in probes.split(",")]
    table = table.copy()
    for each in probes:
        if isinstance(each, str):
            require_one_of("probe", each, PROBES)
        table = (PROBES[each] if isinstance(each, str) else each)(table, seed=seed)
    return table
