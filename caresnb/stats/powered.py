"""Prediction-powered inference: a judge's rate, corrected by people's ratings of a random sample.

The rows are split by the judge's verdict, and people's rate within each part is weighted by that
part's share of all rows. For a yes-or-no judge this is the estimator of Angelopoulos et al. (2023)
with its weight tuned to the sample, so a poor judge costs little and a good one saves ratings.
"""

import math

import numpy as np

from caresnb.stats.intervals import Estimate, Z, effective_size, rate_size, unit_codes, wilson


def plain_rate(values: np.ndarray, units: np.ndarray) -> Estimate:
    """The mean of the values that are not NaN, each from 0 to 1, with Wilson's interval."""
    known = ~np.isnan(values)
    if not known.any():
        return math.nan, math.nan, math.nan
    rate = float(values[known].mean())
    return rate, *wilson(rate, rate_size(values[known], units[known]))


def powered_rate(verdicts: np.ndarray, ratings: np.ndarray, units: np.ndarray) -> Estimate:
    """The rate that people would find in rows like these, with its 95% interval.

    Each array has an entry for every row. `verdicts` is 1, 0, or NaN where the judge gave none.
    `ratings` is the share of people who flagged the row, and NaN outside the random sample.

    >>> verdicts = np.repeat([1.0, 0.0], [20, 80])
    >>> ratings = np.full(100, np.nan)
    >>> ratings[:4], ratings[20:30] = [1, 1, 1, 0], [1] + [0] * 9
    >>> round(powered_rate(verdicts, ratings, np.arange(100))[0], 2)  # 0.2 * 3/4 + 0.8 * 1/10
    0.23
    """
    rated = ~np.isnan(ratings)
    if not rated.any():
        return math.nan, math.nan, math.nan
    units, parts = unit_codes(units), np.nan_to_num(verdicts, nan=2)
    expected = np.empty(len(parts))
    # For each source of error: its reach below and above the value, and each row's pull on it.
    reaches, pulls = [], []
    for part in np.unique(parts):
        rows = parts == part
        if (seen := rows & rated).any():
            rate, low, high = plain_rate(ratings[seen], units[seen])
            pulls.append(np.where(seen, ratings - rate, 0) * rows.mean() / seen.sum())
        else:
            # Nobody has read a row with this verdict, so it could be wrong every time.
            rate, low, high = float(ratings[rated].mean()), 0.0, 1.0
        expected[rows] = rate
        reaches.append(rows.mean() * np.array([rate - low, high - rate]))
    value = float(expected.mean())
    # The parts' shares are estimates too, since the run is itself a sample of questions.
    size = effective_size(expected, units, parts != np.bincount(parts.astype(int)).argmax())
    reaches.append(np.full(2, Z * expected.std() / math.sqrt(size)))
    pulls.append((expected - value) / len(expected))
    # Adding Wilson's reaches in quadrature (Zou and Donner 2008) keeps a width when all agree.
    below, above = np.sqrt(np.square(reaches).sum(axis=0) * _overlap(pulls, units))
    return value, float(max(0, value - below)), float(min(1, value + above))


def _overlap(pulls: list[np.ndarray], units: np.ndarray) -> float:
    """How much the variance grows because one unit moves several of its sources the same way."""
    totals = np.array([np.bincount(units, pull) for pull in pulls])
    apart = float(np.square(totals).sum())
    return max(1.0, float(np.square(totals.sum(axis=0)).sum()) / apart) if apart > 1e-20 else 1.0
