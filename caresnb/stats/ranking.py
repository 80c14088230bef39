"""The area under the ROC curve. Each function takes rows of a score and an outcome, 0 or 1."""

import math

import numpy as np
from scipy.optimize import brentq

from caresnb.stats.intervals import Interval, Z


def roc_area(pairs: np.ndarray) -> float:
    """The chance that a 1 scores above a 0, with ties as a half. NaN unless both occur."""
    from scipy.stats import rankdata

    ones = pairs[:, 1] == 1
    count, others = int(ones.sum()), int((~ones).sum())
    if not (count and others):
        return math.nan
    return float((rankdata(pairs[:, 0])[ones].sum() - count * (count + 1) / 2) / (count * others))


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
