"""The area under the ROC curve. Each function takes rows of a score and an outcome, 0 or 1."""

import math

import numpy as np
from scipy.optimize import brentq

from caresnb.stats.intervals import Interval, Z


def roc_area(pairs: np.ndarray) -> float:
    """The chance that a 1 scores above a 0, with ties as a half. NaN unless both occur."""
    is_one = pairs[:, 1] == 1
    ones, zeros = pairs[is_one, 0], np.sort(pairs[~is_one, 0])
    if not (len(ones) and len(zeros)):
        return math.nan
    below, not_above = zeros.searchsorted(ones, "left"), zeros.searchsorted(ones, "right")
    return float((below + not_above).sum() / (2 * len(ones) * len(zeros)))


def roc_interval(pairs: np.ndarray, units: np.ndarray) -> Interval:
    """Newcombe's score interval (2006), counting units. It keeps its width at an area of 1."""
    area = roc_area(pairs)
    if math.isnan(area):
        return math.nan, math.nan
    ones, zeros = (len(np.unique(units[pairs[:, 1] == outcome])) for outcome in (1, 0))

    def excess(true: float) -> float:
        shape = (1 - true) / (2 - true) + true / (1 + true)
        variance = true * (1 - true) * (1 + ((ones + zeros) / 2 - 1) * shape) / (ones * zeros)
        return abs(area - true) - Z * math.sqrt(variance)

    inner = min(max(area, 1e-12), 1 - 1e-12)
    return (
        0.0 if area == 0 else brentq(excess, 0, inner),
        1.0 if area == 1 else brentq(excess, inner, 1),
    )
