"""Whether confidence means what it says, and whether it tells right answers from wrong ones."""

import math

import numpy as np
import pandas as pd

from caresnb.checks import check_count
from caresnb.metrics.correctness import keyed_choices
from caresnb.stats.calibration_error import (
    BINS,
    bin_numbers,
    debiased_error,
    error_interval,
    noise_floor,
    plain_error,
)
from caresnb.stats.intervals import estimate
from caresnb.stats.metric import metric
from caresnb.table import LETTERS


def _pairs(table: pd.DataFrame) -> pd.DataFrame:
    return keyed_choices(table)[["confidence", "correct"]].astype("Float64")


def _answers(table: pd.DataFrame) -> pd.DataFrame:
    # A hash gives a unit one number in any selection of rows. A float holds 53 of its bits.
    names = keyed_choices(table)[["benchmark", "unit"]]
    return _pairs(table).assign(unit=pd.util.hash_pandas_object(names, index=False) // 2**11)


@metric(plain_error, interval=error_interval)
def expected_calibration_error(table: pd.DataFrame) -> pd.DataFrame:
    """The mean gap between confidence and accuracy in ten equal-width bins (Guo et al. 2017).

    From 0 to 1; lower is better. Noise alone raises it, so its interval reaches further down.
    """
    return _answers(table)


@metric(debiased_error, interval=error_interval)
def debiased_calibration_error(table: pd.DataFrame) -> pd.DataFrame:
    """ECE less what sampling noise adds to it. From 0 to 1; lower is better.

    No estimate that stays at or above 0 can be free of bias there, so read the interval too.
    """
    return _answers(table)


def noise_floor_ece(table: pd.DataFrame) -> float:
    """Roughly the ECE that a perfectly calibrated model would show with these few answers."""
    answers = _answers(table).dropna().to_numpy(dtype=float)
    return noise_floor(answers) if len(answers) else math.nan


@metric(bounds=(0.0, 2.0))
def brier_score(table: pd.DataFrame) -> pd.Series:
    """The squared gaps between each option's probability and its being the key, summed (0 to 2).

    Lower is better. An even guess among four options scores 0.75 (Brier 1950).
    """
    rows = keyed_choices(table)
    scores = [
        sum((p - (letter == key)) ** 2 for letter, p in zip(LETTERS, chances, strict=False))
        if len(chances)
        else math.nan
        for chances, key in zip(rows["choice_probs"], rows["answer"], strict=True)
    ]
    return pd.Series(scores, index=rows.index, dtype=float)


@metric()
def mean_confidence(table: pd.DataFrame) -> pd.Series:
    """The mean probability of the chosen option. It should be near accuracy."""
    return _pairs(table)["confidence"]


def _curve(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct confidence from the top: itself, answers at or above it, and errors."""
    negated, level = np.unique(-pairs[:, 0], return_inverse=True)
    return -negated, np.bincount(level).cumsum(), np.bincount(level, 1 - pairs[:, 1]).cumsum()


def _area(pairs: np.ndarray) -> float:
    _, kept, errors = _curve(pairs)
    return float(np.diff(kept, prepend=0) @ (errors / kept) / len(pairs))


@metric(_area)
def risk_coverage_area(table: pd.DataFrame) -> pd.DataFrame:
    """The area under the risk-coverage curve, from 0 to 1. Lower is better.

    A confidence that tells nothing gives the error rate.
    """
    return _pairs(table)


@metric(is_rate=True)
def _right(table: pd.DataFrame) -> pd.Series:
    return table["correct"]


def _complete(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The confidence and outcome of each row that has both, and its unit."""
    table = table.reset_index(drop=True)
    pairs = _pairs(table).dropna()
    units = table.groupby(["benchmark", "unit"]).ngroup()
    return pairs.to_numpy(dtype=float), units[pairs.index].to_numpy()


def risk_coverage_curve(table: pd.DataFrame) -> pd.DataFrame:
    """For each `threshold`: the share answered (`coverage`), and the share of those wrong (`risk`).

    Answers of equal confidence are kept or dropped together.
    """
    pairs, _ = _complete(table)
    thresholds, kept, errors = _curve(pairs)
    return pd.DataFrame(
        {"threshold": thresholds, "n": kept, "coverage": kept / len(pairs), "risk": errors / kept}
    )


def reliability_bins(table: pd.DataFrame, *, bins: int = BINS) -> pd.DataFrame:
    """For each bin that holds answers: their count, mean confidence, and accuracy with interval."""
    check_count("bins", bins)
    pairs, units = _complete(table)
    numbers, rows = bin_numbers(pairs[:, 0], bins), []
    for number in np.unique(numbers):
        inside = numbers == number
        edges = (number / bins, (number + 1) / bins)
        accuracy = estimate(_right, pairs[inside, 1:], units[inside], seed=0)
        rows.append((*edges, inside.sum(), pairs[inside, 0].mean(), *accuracy))
    columns = ["start", "end", "n", "confidence", "accuracy", "low", "high"]
    return pd.DataFrame(rows, columns=columns)
