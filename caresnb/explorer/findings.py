"""The findings that the explorer offers, each with the rows that it selects."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from caresnb.analysis.findings import findings
from caresnb.analysis.findings.lines import MODEL
from caresnb.explorer.rows import as_saved
from caresnb.runs import Run
from caresnb.table import ROW, to_rows


class Finding(NamedTuple):
    """Its label in the list, each row's turn in it, and whether the fault is the model's."""

    label: str
    #: From 0 to under 1 in the finding's own order, and NaN for a row that is not behind it.
    turns: np.ndarray
    of_model: bool

    @property
    def rows(self) -> np.ndarray:
        """Whether each row is behind it."""
        return ~np.isnan(self.turns)


#: By their keys, the gravest first.
Offered = dict[str, Finding]


def by_name(found: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The findings of a table that is numbered from 0, with each row's name for its number."""
    names = _names(table)
    return found.assign(rows=found["rows"].map(lambda places: [names[n] for n in places]))


def offered(source: pd.DataFrame | Run, table: pd.DataFrame, named: pd.DataFrame | None) -> Offered:
    """The `named` findings, or else the source's own, as far as the table has their rows."""
    if named is None:
        # Several models, or one row under several kinds of confidence, are no run.
        if table["model"].nunique() > 1 or "confidence_kind" in table:
            return {}
        named = by_name(findings(source if isinstance(source, Run) else table), table)
    names = _names(as_saved(table))
    lines = {
        line["key"]: Finding(
            f"{line['severity'] or line['kind']}: {line['sentence']}",
            _turns(line["rows"], names),
            line["kind"] == MODEL,
        )
        for line in to_rows(named[named["rows"].map(len) > 0])
    }
    return {key: line for key, line in lines.items() if line.rows.any()}


def gravity(found: Offered, count: int) -> np.ndarray:
    """For each of so many rows, the place of its gravest finding plus its turn there, or NaN."""
    places = np.full(count, np.nan)
    for place, line in reversed([*enumerate(found.values())]):
        places = np.where(line.rows & line.of_model, place + line.turns, places)
    return places


def _turns(behind: list[tuple[str, ...]], names: list[tuple[str, ...]]) -> np.ndarray:
    turns = {name: turn / len(behind) for turn, name in enumerate(behind)}
    return np.array([turns.get(name, np.nan) for name in names], dtype=float)


def _names(table: pd.DataFrame) -> list[tuple[str, ...]]:
    return list(table[ROW].itertuples(index=False, name=None))
