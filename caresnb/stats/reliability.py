"""Agreement beyond chance in the few dozen replies that people have time to rate.

Ratings are levels numbered in order, with NaN where a rater gave none. Both statistics are 1 for
perfect agreement, 0 for that of chance, and NaN with only one level or one unit to go by.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from caresnb.stats.intervals import Estimate, unit_codes

_DRAWS = 2000
# Resampling cannot show a disagreement that a small sample happens to lack. So each draw adds this
# many replies' worth of every pairing of levels, which for yes and no is Jeffreys' prior.
_PRIOR_REPLIES = 2.0


def kappa(first: np.ndarray, second: np.ndarray, units: np.ndarray, seed: int = 0) -> Estimate:
    """Cohen's kappa on the replies that both raters rated, with its 95% interval by unit."""
    both = ~np.isnan(first) & ~np.isnan(second)
    marks = _marks(np.column_stack([first, second])[both])
    return _estimate(
        kappa_of_counts, marks[:, 0, :, None] * marks[:, 1, None, :], units[both], seed
    )


def krippendorff_alpha(
    ratings: np.ndarray, units: np.ndarray, *, ordered: bool, seed: int = 0
) -> Estimate:
    """Krippendorff's alpha, with its 95% interval by unit, from a column for each rater.

    Replies with fewer than two ratings tell nothing. If `ordered`, a near miss costs less.
    """
    paired = (~np.isnan(ratings)).sum(axis=1) > 1
    counts = _marks(ratings[paired]).sum(axis=1)
    pairs = counts[:, :, None] * (counts[:, None, :] - np.eye(counts.shape[1]))
    coincidences = pairs / (counts.sum(axis=1) - 1)[:, None, None]
    return _estimate(partial(_alpha, ordered=ordered), coincidences, units[paired], seed)


def _marks(ratings: np.ndarray) -> np.ndarray:
    """By reply, rater and level: 1 where that level was given."""
    return (ratings[..., None] == np.unique(ratings[~np.isnan(ratings)])).astype(float)


def kappa_of_counts(tables: np.ndarray) -> np.ndarray:
    """Cohen's kappa for each of a stack of tables, which count the pairs of two raters' levels."""
    shares = tables / tables.sum(axis=(1, 2), keepdims=True)
    chance = (shares.sum(axis=1) * shares.sum(axis=2)).sum(axis=1)
    return (np.trace(shares, axis1=1, axis2=2) - chance) / (1 - chance)


def _alpha(tables: np.ndarray, ordered: bool) -> np.ndarray:
    totals = (tables.sum(axis=1) + tables.sum(axis=2)) / 2
    ranks = totals.cumsum(axis=1) - totals / 2
    distance = (ranks[:, :, None] - ranks[:, None]) ** 2 if ordered else 1 - np.eye(len(tables[0]))
    chance = (totals[:, :, None] * totals[:, None] * distance).sum(axis=(1, 2))
    return 1 - (totals.sum(axis=1) - 1) * (tables * distance).sum(axis=(1, 2)) / chance


def _estimate(
    statistic: Callable[[np.ndarray], np.ndarray], tables: np.ndarray, units: np.ndarray, seed: int
) -> Estimate:
    """A statistic of the sum of the replies' tables, and a Bayesian bootstrap of whole units."""
    levels = tables.shape[1]
    if levels < 2 or len(np.unique(units)) < 2:
        return math.nan, math.nan, math.nan
    value = float(statistic(tables.sum(axis=0, keepdims=True))[0])
    codes, generator = unit_codes(units), np.random.default_rng(seed)
    by_unit = np.zeros((codes.max() + 1, levels, levels))
    np.add.at(by_unit, codes, tables)
    draws = np.tensordot(generator.exponential(size=(_DRAWS, len(by_unit))), by_unit, 1)
    draws += generator.gamma(_PRIOR_REPLIES / levels**2, tables.sum() / len(by_unit), draws.shape)
    low, high = np.quantile(statistic(draws), [0.025, 0.975])
    return value, min(max(float(low), -1.0), value), max(float(high), value)
