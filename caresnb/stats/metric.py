"""What a metric is: a function from table to number, in a form that can be resampled quickly."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from caresnb.table import answered, require

Terms = Callable[[pd.DataFrame], pd.Series | pd.DataFrame]
Combine = Callable[[np.ndarray], float]
Limits = Callable[[np.ndarray, np.ndarray], tuple[float, float]]


def _mean(terms: np.ndarray) -> float:
    return float(terms.mean())


def ratio(counts: np.ndarray) -> float:
    """The total of a first column of counts over that of a second."""
    part, whole = counts.sum(axis=0)
    return float(part / whole) if whole else math.nan


def given(condition: pd.Series, terms: pd.Series) -> pd.Series:
    """The terms of the rows that meet a condition. A row that may meet it counts as missing."""
    known = condition.astype("boolean")
    return terms.astype("Float64").where(known.notna())[known.fillna(True).astype(bool)]


def as_terms(names: pd.Series | pd.DataFrame) -> pd.Series:
    """Each row's name as a number, the same in any selection of rows. A float holds 53 bits."""
    return pd.util.hash_pandas_object(names, index=False) // 2**11


@dataclass(frozen=True)
class Metric:
    """Call it on a scored table for its value, or give it to `summarise` or `compare`.

    `terms` gives numbers for each row that the metric applies to, NaN where a row is missing, and
    `combine` turns those of any sample of rows into the value. `interval` takes the terms and units
    in place of the bootstrap, where that would not hold. `caveat` gives what a reader of the value
    must be told.
    """

    name: str
    terms: Terms = field(repr=False)
    combine: Combine = field(default=_mean, repr=False)
    is_rate: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)
    interval: Limits | None = field(default=None, repr=False)
    caveat: Callable[[pd.DataFrame], str | None] | None = field(default=None, repr=False)
    #: Whether the value is a ratio of counts, of which a row of zeros says nothing.
    of_counts: bool = False
    #: Whether it is a mean of values that lie mostly at the ends of their range, as a rate's do.
    is_lumpy: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "__doc__", self.terms.__doc__)

    def __call__(self, table: pd.DataFrame) -> float:
        require(table, ["status", "correct"], "score")
        terms = self.evaluate(table.reset_index(drop=True)).dropna()
        return self.combine(terms.to_numpy()) if len(terms) else math.nan

    @property
    def is_mean(self) -> bool:
        """Whether the value is the plain mean of one number a row."""
        return self.combine is _mean

    def evaluate(self, table: pd.DataFrame) -> pd.DataFrame:
        """The terms as floats, indexed like the table. A row with no reply is always missing."""
        terms = pd.DataFrame(self.terms(table))
        values = terms.to_numpy(dtype=float, na_value=np.nan, copy=True)
        values[~answered(table).loc[terms.index].to_numpy(dtype=bool)] = np.nan
        return pd.DataFrame(values, index=terms.index)


MetricLike = Metric | Callable[[pd.DataFrame], float]


def metric(
    combine: Combine = _mean,
    *,
    is_rate: bool = False,
    bounds: tuple[float, float] = (0.0, 1.0),
    interval: Limits | None = None,
    caveat: Callable[[pd.DataFrame], str | None] | None = None,
    of_counts: bool = False,
    is_lumpy: bool = False,
) -> Callable[[Terms], Metric]:
    """A decorator that makes a metric from a function that gives each row's terms."""
    return lambda terms: Metric(
        terms.__name__, terms, combine, is_rate, bounds, interval, caveat, of_counts, is_lumpy
    )


def as_metric(function: MetricLike, table: pd.DataFrame) -> Metric:
    """Any function from table to number as a metric on rows of `table`, numbered from 0."""
    if isinstance(function, Metric):
        return function
    return Metric(
        getattr(function, "__name__", type(function).__name__),
        terms=lambda rows: rows.index.to_series(),
        combine=lambda rows: _number(function(table.iloc[rows[:, 0].astype(int)])),
        bounds=(-math.inf, math.inf),
    )


def _number(value: float | None) -> float:
    # The mean of a nullable column that holds no value is pandas' NA.
    return math.nan if value is None or value is pd.NA else float(value)
