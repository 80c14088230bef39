import numpy as np
import pandas as pd
import pytest
from tables import confident

import caresnb
from caresnb import metrics

BOTH = ["expected_calibration_error", "debiased_calibration_error"]


def lines(table):
    return list(caresnb.summarise(table, BOTH).itertuples())


def test_one_bin_by_hand():
    plain, debiased = lines(confident([0.75] * 18, [1] * 12 + [0] * 6))
    accuracy = (12 + 2 * 0.75) / 20
    gap, noise = 0.75 - 12 / 18, np.sqrt(accuracy * (1 - accuracy) / 18)
    excess = noise * np.sqrt(2 / np.pi) * np.exp(-((gap / noise) ** 2) / 2)
    assert (plain.value, debiased.value) == pytest.approx((gap, gap - excess))
    assert (plain.low, plain.high) == (0, debiased.high)


def test_noise_is_taken_off_and_a_clear_error_is_left():
    generator = np.random.default_rng(1)
    confidence, luck = generator.uniform(0.3, 1, 300), generator.random(300)
    plain, debiased = lines(confident(confidence, luck < confidence))
    assert debiased.low == 0 <= debiased.value < plain.value / 2
    plain, debiased = lines(confident(confidence, luck < confidence - 0.3))
    assert debiased.value == pytest.approx(plain.value, abs=0.005)
    assert 0.2 < debiased.low < 0.3 < debiased.high < 0.4


def test_copies_of_a_question_add_no_certainty():
    generator = np.random.default_rng(0)
    table = confident(generator.uniform(0.3, 1, 200), generator.random(200) < 0.5)
    copies = pd.concat([table] * 5)
    once, often = lines(table)[1], lines(copies)[1]
    assert (often.value, often.low, often.high) == pytest.approx(
        (once.value, once.low, once.high), abs=0.01
    )
    assert metrics.expected_calibration_floor(copies) == pytest.approx(
        metrics.expected_calibration_floor(table)
    )


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize(("confidence", "right"), [(1, 1), (1, 0), (0, 0), (0.25, 1)])
def test_answers_that_are_all_alike_have_an_interval(count, confidence, right):
    for line in lines(confident([confidence] * count, [right] * count)):
        assert 0 <= line.low <= line.value <= line.high <= 1
        assert line.high - line.low > 0.05


def test_two_runs_can_be_compared():
    outcomes = [1, 0] * 30
    a, b = confident([0.95] * 60, outcomes), confident([0.5] * 60, outcomes)
    line = caresnb.compare(a, b, "debiased_calibration_error").iloc[0]
    assert (line.a, line.b) == pytest.approx((0.45, 0))
    assert line.low < -0.45 < line.high < 0
