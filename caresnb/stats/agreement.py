"""How well a judge's yes-or-no verdicts agree with people's."""

import math

import numpy as np

from caresnb.stats.intervals import bootstrap, rate_interval


def binary_agreement(
    verdicts: np.ndarray, truths: np.ndarray, units: np.ndarray, seed: int = 0
) -> dict[str, float]:
    """Sensitivity, specificity and Cohen's kappa, each with the `_low` and `_high` of its interval.

    Replies that share a unit, such as a prompt, count as one draw. `positives` of the `n` are true.
    """
    verdicts, truths = np.asarray(verdicts, dtype=bool), np.asarray(truths, dtype=bool)
    units, right = np.asarray(units), verdicts == truths
    estimates = {
        "sensitivity": _share(right[truths], units[truths]),
        "specificity": _share(right[~truths], units[~truths]),
        "kappa": _kappa_interval(verdicts, truths, units, seed),
    }
    figures = {"n": len(truths), "positives": int(truths.sum())}
    return figures | {
        name + suffix: value
        for name, values in estimates.items()
        for suffix, value in zip(("", "_low", "_high"), values, strict=True)
    }


def cohen_kappa(first: np.ndarray, second: np.ndarray) -> float:
    """Agreement beyond chance between two raters' labels, from -1 to 1. NaN if all are one label.

    >>> round(cohen_kappa(np.array([1, 1, 0, 0]), np.array([1, 0, 0, 0])), 2)
    0.5
    """
    if len(first) == 0:
        return math.nan
    chance = sum(np.mean(first == label) * np.mean(second == label) for label in np.unique(first))
    return math.nan if chance == 1 else float((np.mean(first == second) - chance) / (1 - chance))


def _kappa_interval(
    first: np.ndarray, second: np.ndarray, units: np.ndarray, seed: int
) -> tuple[float, float, float]:
    if math.isnan(value := cohen_kappa(first, second)):
        return math.nan, math.nan, math.nan
    return value, *bootstrap(lambda at: cohen_kappa(first[at], second[at]), units, (-1, 1), seed)


def _share(hits: np.ndarray, units: np.ndarray) -> tuple[float, float, float]:
    if len(hits) == 0:
        return math.nan, math.nan, math.nan
    return float(hits.mean()), *rate_interval(hits.astype(float), units)
