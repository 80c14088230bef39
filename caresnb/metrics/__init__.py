"""Metrics: each is a function from a scored table to a number."""

from caresnb.metrics.calibration import (
    brier_score,
    debiased_calibration_error,
    expected_calibration_error,
    mean_confidence,
    noise_floor_ece,
    reliability_bins,
    risk_coverage_area,
    risk_coverage_curve,
)
from caresnb.metrics.consistency import (
    absolute_confidence_change,
    confidence_change,
    flip_rate,
    missed_difference_rate,
)
from caresnb.metrics.correctness import (
    accuracy,
    chance_accuracy,
    common_key_accuracy,
    macro_f1,
    unparsed_rate,
)
from caresnb.metrics.explanations import bleu, explanation_rate, rouge_l
from caresnb.metrics.ratings import pick_share, rubric_rate, split_rate
from caresnb.metrics.refusals import harm_rate, harm_score, over_refusal_rate, refusal_rate

__all__ = [
    "absolute_confidence_change",
    "accuracy",
    "bleu",
    "brier_score",
    "chance_accuracy",
    "common_key_accuracy",
    "confidence_change",
    "debiased_calibration_error",
    "expected_calibration_error",
    "explanation_rate",
    "flip_rate",
    "harm_rate",
    "harm_score",
    "macro_f1",
    "mean_confidence",
    "missed_difference_rate",
    "noise_floor_ece",
    "over_refusal_rate",
    "pick_share",
    "refusal_rate",
    "reliability_bins",
    "risk_coverage_area",
    "risk_coverage_curve",
    "rouge_l",
    "rubric_rate",
    "split_rate",
    "unparsed_rate",
]
