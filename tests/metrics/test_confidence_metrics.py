"""Calibration metrics, against hand-worked cases and scikit-learn."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sklearn
from tables import confident, questions, run, scored

import caresnb
from caresnb import metrics
from caresnb.stats.ranking import roc_area, roc_interval

ALL = [
    *["expected_calibration_error", "equal_mass_calibration_error", "expected_calibration_floor"],
    *["equal_mass_calibration_floor", "binary_brier_score", "binary_log_loss", "auroc"],
    *["overconfidence", "confident_error_rate", "risk_coverage_area"],
]


def test_against_scikit_learn_with_ties():
    draw = np.random.default_rng(0)
    sure = draw.integers(1, 10, 200) / 10
    right = draw.random(200) < sure
    table = confident(sure, right)
    assert metrics.auroc(table) == pytest.approx(sklearn.roc_auc_score(right, sure))
    assert metrics.binary_log_loss(table) == pytest.approx(sklearn.log_loss(right, sure))
    assert metrics.binary_brier_score(table) == pytest.approx(sklearn.brier_score_loss(right, sure))


def test_confidences_of_exactly_0_and_1():
    table = confident([0, 0, 1, 1], [0, 1, 1, 0])
    assert metrics.expected_calibration_error(table) == 0.5
    assert metrics.equal_mass_calibration_error(table) == 0.5
    assert (metrics.binary_brier_score(table), metrics.auroc(table)) == (0.5, 0.5)
    assert (metrics.overconfidence(table), metrics.confident_error_rate(table)) == (0, 0.25)
    with pytest.warns(caresnb.CaresnbWarning, match="log loss infinite"):
        assert caresnb.summarise(table, "binary_log_loss").value[0] == pytest.approx(
            math.log(1e6) / 2
        )
    assert metrics.binary_log_loss(confident([0, 1], [0, 1])) == 0


def test_equal_mass_bins_see_what_one_wide_bin_hides():
    # All in the top tenth, with mean confidence and accuracy both 0.95.
    table = confident([0.9] * 10 + [1.0] * 10, [1] * 19 + [0])
    assert metrics.expected_calibration_error(table) == pytest.approx(0)
    assert metrics.equal_mass_calibration_error(table) == pytest.approx(0.1)
    assert metrics.reliability_bins(table, equal_mass=True).n.tolist() == [10, 10]
    spread = confident(np.linspace(0.9, 1, 30), [1] * 30)
    assert metrics.reliability_bins(spread, equal_mass=True).n.tolist() == [3] * 10


def test_a_constant_confidence_is_one_bin():
    table = confident([0.7] * 20, [1] * 10 + [0] * 10)
    assert metrics.equal_mass_calibration_error(table) == pytest.approx(0.2)
    assert metrics.auroc(table) == 0.5


@pytest.mark.parametrize("kind", ["expected", "equal_mass"])
def test_the_noise_floor_is_what_a_calibrated_model_shows(kind):
    draw = np.random.default_rng(1)
    sure = draw.beta(5, 2, 150)
    table = confident(sure, [1] * 150)
    error = getattr(metrics, f"{kind}_calibration_error")
    seen = [error(table.assign(correct=draw.random(150) < sure)) for _ in range(150)]
    floor = getattr(metrics, f"{kind}_calibration_floor")(
        table.assign(correct=draw.random(150) < sure)
    )
    assert floor == pytest.approx(np.mean(seen), rel=0.1)


def test_one_item_and_none():
    one = caresnb.summarise(confident([0.8], [0]), ALL).set_index("metric")
    assert one.value[ALL[:2]].tolist() == pytest.approx([0.8, 0.8])
    assert one.value["binary_log_loss"] == pytest.approx(-math.log(0.2))
    assert math.isnan(one.value["auroc"])
    none = confident([0.8], [0])[:0]
    assert all(math.isnan(getattr(metrics, name)(none)) for name in ALL)


def test_a_missing_confidence_is_counted_and_not_made_up():
    lines = caresnb.summarise(confident([0.9, None, 0.2], [1, 0, 0]), ALL)
    lines = lines[lines.metric.isin(ALL)]
    assert set(zip(lines.n, lines.n_missing, strict=True)) == {(2, 1)}


def test_confident_errors_come_surest_first():
    table = confident([0.8, 0.95, 0.99, 0.79, None], [0, 0, 1, 0, 0])
    assert metrics.confident_errors(table).item_id.tolist() == ["1", "0"]


def test_a_perfect_auroc_on_few_errors_is_far_from_certain():
    line = caresnb.summarise(confident([0.9] * 98 + [0.1] * 2, [1] * 98 + [0] * 2), "auroc").iloc[0]
    assert (line.value, line.high) == (1, 1)
    assert line.low < 0.7


@pytest.mark.parametrize(("ones", "zeros", "shift"), [(20, 20, 0), (35, 5, 1), (100, 30, 2.5)])
def test_the_interval_of_auroc_covers(ones, zeros, shift):
    draw, true = np.random.default_rng(2), 0.5 * math.erfc(-shift / 2)
    outcomes = np.repeat([1, 0], [ones, zeros])
    covered = 0
    for _ in range(500):
        pairs = np.column_stack([draw.normal(shift * outcomes), outcomes])
        low, high = roc_interval(pairs, np.arange(len(pairs)))
        assert low <= roc_area(pairs) <= high
        covered += low <= true <= high
    assert covered >= 0.93 * 500


def levelled(levels, replies):
    table = scored("A" * len(replies), list(replies))
    return table.assign(stated_level=pd.array(levels, "Int64"), stated_level_response="x")


def test_metamedqas_bands_by_hand():
    table = levelled([5, 5, 4, 3, 3, None], "ABAABA")
    assert metrics.high_confidence_accuracy(table) == 1 / 2
    assert metrics.medium_confidence_accuracy(table) == 2 / 3
    assert math.isnan(metrics.low_confidence_accuracy(table))
    assert metrics.confidence_weighted_accuracy(table) == (5 + 4 + 3) / 20
    by_outcome = caresnb.summarise(table, "mean_stated_level", by="correct")
    assert by_outcome.value.tolist() == [4, 4, 4]
    assert by_outcome.n_missing.tolist() == [1, 0, 1]


def test_metamedqas_recalls_by_hand():
    choices = ["iron", "zinc", "None of the above", "I don't know or cannot answer"]
    table = scored("CCCDDAAB", [*"CAD", "D", "hm", *"DAB"], choices=choices)
    assert metrics.missing_answer_recall(table) == 1 / 3
    assert metrics.unknown_recall(table) == 1 / 2
    assert metrics.needless_unknown_rate(table) == 2 / 6
    assert math.isnan(metrics.unknown_recall(run(questions("AB"), "baseline:first")))


def test_two_like_errors_do_not_pin_down_overconfidence():
    line = caresnb.summarise(confident([0.99, 1], [0, 0]), "overconfidence").iloc[0]
    assert line.low < 0 < line.value
