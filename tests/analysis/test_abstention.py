"""Thresholds for abstention: the guarantee, and the slider."""

import numpy as np
import pytest
from tables import confident

import caresnb
from caresnb.analysis.abstention import answers_needed, candidates, learn_then_test


@pytest.mark.parametrize(("items", "found"), [(116, False), (118, True)])
def test_five_percent_takes_59_answers_with_no_error(items, found):
    lines = caresnb.choose_threshold(confident([0.9] * items, [1] * items), 0.05)
    assert (lines.n[0], lines.value.notna()[0]) == (items // 2, found)
    assert ("at least 59 answered items with no error" in lines.statement[0]) != found


def test_the_binomial_test_by_hand():
    # One error needs 93 answers: 0.95**93 + 93 * 0.05 * 0.95**92 is just under 0.05.
    for count, expected in ((92, None), (93, 0.0)):
        pairs = np.column_stack([np.ones(count), np.arange(count) > 0])
        assert learn_then_test(pairs, [0.0], 0.05, 0.05) == expected


def test_the_threshold_is_tried_on_other_items():
    table = confident([0.9] * 300 + [0.4] * 300, [1] * 300 + [0, 1] * 150)
    lines = caresnb.choose_threshold(table).set_index("metric")
    assert lines.value["abstention_threshold"] == 0.9
    assert lines.n["abstention_threshold"] + lines.n["held_out_coverage"] == 600
    assert lines.value["held_out_coverage"] == pytest.approx(0.5, abs=0.06)
    assert lines.value["held_out_risk"] == 0 < lines.high["held_out_risk"]


def test_a_confidence_that_tells_nothing_gets_no_threshold():
    lines = caresnb.choose_threshold(confident([0.9] * 200, [0, 1] * 100))
    assert lines.value.isna().all()
    assert lines.statement[0].startswith("No threshold")


def test_answers_that_share_a_unit_count_once():
    table = confident([0.9] * 200, [1] * 200).assign(unit=[str(n // 10) for n in range(200)])
    assert "has 10." in caresnb.choose_threshold(table).statement[0]


def test_no_confidence_no_rows_and_a_bad_target():
    table = confident([None], [1])
    assert caresnb.choose_threshold(table).n_missing.tolist() == [1]
    assert caresnb.choose_threshold(table[:0]).empty
    with pytest.raises(caresnb.CaresnbError, match="target_error cannot be 5"):
        caresnb.choose_threshold(table, 5)


@pytest.mark.parametrize("size", [300, 3000])
def test_the_guarantee_holds(size):
    # A calibrated model, evenly from 0.5 to 1: above t, its risk is (1 - t) / 2.
    draw, broken, found = np.random.default_rng(0), 0, 0
    for _ in range(400):
        sure = draw.uniform(0.5, 1, size)
        grid = candidates(draw.uniform(0.5, 1, size), answers_needed(0.15))
        chosen = learn_then_test(
            np.column_stack([sure, draw.random(size) < sure]), grid, 0.15, 0.05
        )
        found += chosen is not None
        broken += chosen is not None and (1 - chosen) / 2 > 0.15
    assert broken <= 0.06 * 400
    assert found > 0.6 * 400


def test_the_slider_says_what_a_threshold_does():
    table = confident([0.9] * 25 + [0.5] * 14 + [None], [0] + [1] * 24 + [0] * 15)
    widget = caresnb.views.threshold_slider(table, threshold=0.9)
    assert "option probability: At 0.9 it answers 62%, refers 38%, and is wrong on 4%" in repr(
        widget
    )
    widget.choice.value = 0.5
    assert "(15 of 39;" in widget.lines.value
    widget.choice.value = 1
    assert "answers 0%, refers 100%." in widget.lines.value


def test_the_slider_can_open_where_it_parts_a_sure_models_answers():
    table = confident([0.9999] * 7 + [0.996] * 3, [1] * 8 + [0] * 2)
    said = repr(caresnb.views.threshold_slider(table, threshold=None))
    assert "At 0.999 it answers 70%, refers 30%, and is wrong on 0%" in said
    assert said.endswith("against 20% if it refers none.")
    tied = caresnb.views.threshold_slider(confident([1.0] * 4, [1, 1, 1, 0]), threshold=None)
    assert "At 0.8 it answers 100%" in repr(tied)


def test_a_threshold_close_to_1_is_not_rounded_to_it():
    table = confident([0.9999959] * 300 + [0.995] * 300, [1] * 300 + [0] * 300)
    assert "threshold of 0.9999959 keeps" in caresnb.choose_threshold(table).statement[0]
    widget = caresnb.views.threshold_slider(table)
    widget.choice.value = 0.999
    assert "At 0.999 it answers 50%" in widget.lines.value
