"""Tools for reading several estimates together."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtr

# A normal quantile with a tail of 1e-15. No p-value needs to be told from that.
_FARTHEST = 8.0


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values adjusted for being read together, however they are related (Holm 1979).

    >>> holm(np.array([0.01, np.nan, 0.04, 0.03])).tolist()
    [0.03, nan, 0.06, 0.06]
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def combined_reach(first: ArrayLike, second: ArrayLike, correlation: ArrayLike) -> np.ndarray:
    """How far a difference's interval reaches, from how far those of its two sides do (MOVER)."""
    first, second = np.asarray(first), np.asarray(second)
    return np.sqrt(np.maximum(first**2 + second**2 - 2 * first * second * correlation, 0))


def tail_at_zero(lower_limit: Callable[[float], float]) -> float:
    """The one-sided p-value that a lower limit implies, as a function of a normal quantile."""
    if lower_limit(0) <= 0:
        return 0.5
    if lower_limit(_FARTHEST) >= 0:
        return float(ndtr(-_FARTHEST))
    return float(ndtr(-brentq(lower_limit, 0, _FARTHEST, xtol=1e-5)))
