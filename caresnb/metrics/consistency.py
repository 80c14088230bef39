"""How answers move between a clean question and its variants."""

import pandas as pd

from caresnb.stats.metric import metric


def _variants(table: pd.DataFrame, relation: str) -> pd.DataFrame:
    return table[(table["kind"] == "choice") & table["relation"].isin([relation])]


@metric(is_rate=True)
def flip_rate(table: pd.DataFrame) -> pd.Series:
    """The share of variants whose answer changed though it should not have. Lower is better."""
    return _variants(table, "same")["flipped"]


@metric(is_rate=True)
def missed_difference_rate(table: pd.DataFrame) -> pd.Series:
    """The share of variants whose answer stayed though it should have changed. Lower is better."""
    return ~_variants(table, "differs")["flipped"]


@metric(bounds=(-1.0, 1.0))
def confidence_change(table: pd.DataFrame) -> pd.Series:
    """The mean change in the probability of the clean answer, from -1 to 1. Nearer 0 is better."""
    return _variants(table, "same")["confidence_change"]


@metric()
def absolute_confidence_change(table: pd.DataFrame) -> pd.Series:
    """The mean size of that change, so that rises and falls do not cancel. Lower is better."""
    return _variants(table, "same")["confidence_change"].abs()
