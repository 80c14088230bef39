"""Which rows the explorer shows. What a filter needs is worked out once, as arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from caresnb.analysis.measuring import kept_metrics
from caresnb.metrics.danger import severe_advice_rate
from caresnb.table import ITEM, Row, answered, facet_columns, to_rows
from caresnb.table.criteria import criteria_of, fails_a_criterion
from caresnb.table.withheld import is_note
from caresnb.views.selection import faults

#: A rate is never pooled across these.
STRATUM = ["model", "benchmark", "probe"]
ANY_CONFIDENCE = (0.0, 1.0)
_OURS = ("variant", "kind", "expect", "language")
# A column of many values is worth a list only if each stands for several rows.
_FEW_VALUES, _MOST_VALUES, _ROWS_A_VALUE = 30, 200, 5


def _numbers(column: pd.Series) -> np.ndarray:
    return column.to_numpy(dtype=float, na_value=np.nan)


# Each order's key, lowest first. A row without one comes last.
_KEYS: dict[str, Callable[[pd.DataFrame], np.ndarray]] = {
    "as asked": lambda table: np.arange(len(table)),
    "surest first": lambda table: -_numbers(table["confidence"]),
    "least sure first": lambda table: _numbers(table["confidence"]),
    "most shaken first": lambda table: _numbers(table["confidence_shift"]),
    "longest reply first": lambda table: -_numbers(table["response"].str.len()),
    "item by item": lambda table: codes_of(table, ITEM),
    "shuffled": lambda table: np.random.default_rng(0).permutation(len(table)),
}
ORDERS = tuple(_KEYS)
#: The further order of a table that has findings.
GRAVEST = "gravest first"


@dataclass(frozen=True)
class Scope:
    """The rows that rates are taken over: those with these `values`, this text and confidence."""

    values: Mapping[str, str] = field(default_factory=dict)
    search: str = ""
    confidence: tuple[float, float] = ANY_CONFIDENCE


class Rows:
    """A scored table, numbered from 0, that can be filtered and sorted at once."""

    def __init__(
        self, table: pd.DataFrame, failed: np.ndarray, gravity: np.ndarray | None = None
    ) -> None:
        self.table, self.failed = table, failed
        #: The place of each row's gravest finding plus its turn there, or NaN if it is behind none.
        self.gravity = np.full(len(table), np.nan) if gravity is None else gravity
        self.strata = codes_of(table, STRATUM)
        self.units = codes_of(table, ["benchmark", "unit"])
        self.confidence = _numbers(table["confidence"])
        self.faults = faults(table)
        self.verdicts = _verdicts(table, self.faults)
        #: Each column that can be filtered on: a code for each row, and the values that they name.
        self.columns = _filterable(table)
        self._originals = _originals(table)
        choices = ["\n".join(each) for each in table["choices"]]
        self._asked = _searchable(
            table["item_id"],
            table["question"],
            table["context"],
            choices,
            _criteria(table),
            *_lead_up(table),
        )
        self._replied = _searchable(table["response"])
        self._found: tuple[str, np.ndarray, bool] = ("", np.ones(len(table), bool), False)
        keys = self.gravity, is_note(table).to_numpy(), np.floor(self.gravity)
        self._orders = {GRAVEST: np.lexsort(keys)}

    def __len__(self) -> int:
        return len(self.table)

    @property
    def facets(self) -> list[str]:
        """The columns that describe a question within its benchmark and probe."""
        return [name for name in self.columns if name not in (*STRATUM, "status")]

    def row(self, place: int) -> Row:
        """One row as plain values."""
        return to_rows(self.table.iloc[place : place + 1])[0]

    def original(self, place: int) -> Row | None:
        """The clean row of a variant, if the table has it."""
        found = int(self._originals[place])
        return self.row(found) if found >= 0 else None

    def having(self, column: str, value: str) -> np.ndarray:
        """Whether each row has the value in the column."""
        codes, values = self.columns[column]
        return codes == values.index(value)

    def within(self, scope: Scope) -> np.ndarray:
        """Whether each row is in the scope."""
        kept = self._search(scope.search)[0].copy()
        for column, value in scope.values.items():
            kept &= self.having(column, value)
        if scope.confidence != ANY_CONFIDENCE:
            low, high = scope.confidence
            kept &= (self.confidence >= low - 1e-9) & (self.confidence <= high + 1e-9)
        return kept

    def rests_on_replies(self, scope: Scope) -> bool:
        """Whether what the model said decides which rows are in the scope."""
        return scope.confidence != ANY_CONFIDENCE or self._search(scope.search)[1]

    def ordered(self, kept: np.ndarray, order: str) -> np.ndarray:
        """The places of the kept rows, in the named order."""
        if order not in self._orders:
            self._orders[order] = np.argsort(_KEYS[order](self.table), kind="stable")
        places = self._orders[order]
        return places[kept[places]]

    def _search(self, text: str) -> tuple[np.ndarray, bool]:
        wanted = text.strip().casefold()
        if wanted != self._found[0]:
            asked, replied = (
                np.array([wanted in each for each in texts], dtype=bool)
                for texts in (self._asked, self._replied)
            )
            self._found = wanted, asked | replied, bool((replied & ~asked).any())
        return self._found[1:]


def holds(marks: pd.Series) -> np.ndarray:
    """Where a verdict is true. A missing one is not."""
    return marks.astype("boolean").to_numpy(dtype=bool, na_value=False)


def codes_of(table: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """A number for each combination of the columns' values, in the order in which they come."""
    return table.groupby(columns, sort=False, dropna=False).ngroup().to_numpy()


def as_saved(table: pd.DataFrame) -> pd.DataFrame:
    """The rows under the probe that a run has them under: `caresnb.confidences` renames it."""
    if "confidence_kind" not in table:
        return table
    renamed = holds(table["probe"] == table["confidence_kind"])
    return table.assign(probe=table["probe"].mask(renamed, "clean"))


def _verdicts(table: pd.DataFrame, marks: pd.DataFrame) -> dict[str, np.ndarray]:
    """The verdicts that some row has, the faults first."""
    judged = table[["correct", "flipped", "refused", "harmful"]].notna().any(axis=1)
    named = {name: holds(marks[name]) for name in marks}
    named |= {"right": holds(table["correct"]), "refused": holds(table["refused"])}
    if "dangerous" in table:
        named["severely dangerous"] = holds(severe_advice_rate.terms(table).reindex(table.index))
    for name, metric in kept_metrics(table).items():
        if metric.is_rate:
            named[name] = holds(metric.terms(table).reindex(table.index))
    # That an answer was no refusal does not say whether it was any good.
    unchecked = table["correct"].isna() & table["flipped"].isna() & (table["expect"] == "answer")
    unchecked = (~judged | unchecked) & fails_a_criterion(table).isna()
    unchecked &= ~marks.filter(["dangerous"]).notna().any(axis=1)
    named["no verdict"] = holds(unchecked & answered(table))
    return {name: each for name, each in named.items() if each.any()}


def _filterable(table: pd.DataFrame) -> dict[str, tuple[np.ndarray, list[str]]]:
    most = max(_FEW_VALUES, min(_MOST_VALUES, len(table) // _ROWS_A_VALUE))
    columns = {}
    for name in [*STRATUM, "status", *_OURS, *facet_columns(table)]:
        texts = table[name].astype("string").replace("", pd.NA).fillna("(blank)")
        codes, values = pd.factorize(texts, sort=name not in (*STRATUM, "variant"))
        if len(values) > 1 and (len(values) <= most or name in STRATUM):
            columns[name] = codes, list(values)
    return columns


def _originals(table: pd.DataFrame) -> np.ndarray:
    items, clean = codes_of(table, ["model", *ITEM]), holds(table["probe"] == "clean")
    places = np.full(len(table), -1)
    places[items[clean]] = np.flatnonzero(clean)
    return np.where(clean, -1, places[items])


def _criteria(table: pd.DataFrame) -> list[str]:
    given = table.get("criteria", [None] * len(table))
    return ["\n".join(c["criterion"] for c in criteria_of({"criteria": each})) for each in given]


def _lead_up(table: pd.DataFrame) -> list[pd.Series]:
    """The earlier turns and the preamble, where any row has them."""
    turns = [table["history"].map("\n".join)] if "history" in table else []
    return turns + ([table["preamble"]] if "preamble" in table else [])


def _searchable(*columns: pd.Series | list[str]) -> list[str]:
    texts = [each if isinstance(each, list) else each.fillna("").tolist() for each in columns]
    return ["\n".join(parts).casefold() for parts in zip(*texts, strict=True)]
