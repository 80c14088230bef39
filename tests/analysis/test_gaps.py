import warnings

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep
from tables import confident, questions, scored

import caresnb
from caresnb import CaresnbError, CaresnbWarning
from caresnb.analysis import summary


def wards(**counts):
    """A scored table from each ward's right answers and questions."""
    replies = "".join("A" * right + "B" * (size - right) for right, size in counts.values())
    names = [name for name, (_, size) in counts.items() for _ in range(size)]
    return scored("A" * len(replies), replies, ward=names)


def shared(**outcomes):
    """The same questions under each variant, from a list of outcomes for each."""
    tables = [
        scored("A" * len(each), ["BA"[right] for right in each]).assign(variant=name)
        for name, each in outcomes.items()
    ]
    return pd.concat(tables)


def line(table, metric="accuracy", by="ward", **options):
    (only,) = caresnb.gaps(table, metric, by=by, **options).itertuples()
    return only


def test_two_groups_have_about_newcombes_interval():
    gap = line(wards(east=(90, 100), west=(60, 100)))
    assert (gap.highest, gap.lowest, gap.n, gap.ranked) == ("east", "west", 200, 2)
    assert (gap.highest_value, gap.lowest_value, gap.raw_gap) == pytest.approx((0.9, 0.6, 0.3))
    expected = confint_proportions_2indep(90, 100, 60, 100, method="newcomb")
    assert (gap.low, gap.high) == pytest.approx(expected, abs=0.007)
    assert 0.28 < gap.value < 0.3
    assert gap.p_value < 1e-4


def test_a_gap_that_luck_explains_is_corrected_to_nothing():
    gap = line(wards(a=(26, 40), b=(28, 40), c=(30, 40), d=(27, 40), e=(29, 40)))
    assert gap.raw_gap == pytest.approx(0.1)
    assert (gap.value, gap.low, gap.p_value) == (0, 0, 1)
    assert 0.25 < gap.high < 0.35


def test_more_groups_ask_for_more_evidence():
    ends = {"east": (34, 40), "west": (24, 40)}
    two, five = line(wards(**ends)), line(wards(**ends, **dict.fromkeys("abc", (29, 40))))
    assert five.p_value == pytest.approx(10 * two.p_value, rel=0.01)
    assert (two.low > 0, five.low, five.high) == (True, 0, two.high)


def test_groups_that_are_all_right_leave_room_for_a_gap():
    gap = line(wards(east=(40, 40), west=(40, 40)))
    assert (gap.raw_gap, gap.value, gap.low, gap.p_value) == (0, 0, 0, 1)
    assert 0.06 < gap.high < 0.09


def test_tiny_groups_are_named_and_not_ranked():
    table = wards(east=(15, 20), west=(14, 20), north=(0, 3))
    gap = line(table)
    assert (gap.lowest, gap.not_ranked, gap.n) == ("west", "north (3)", 40)
    assert line(table, min_units=3).lowest == "north"
    none = line(table, min_units=21)
    assert np.isnan([none.value, none.high, none.p_adjusted]).all()
    assert none.not_ranked == "east (20), north (3), west (20)"


def test_copies_of_a_question_add_nothing():
    table = wards(east=(18, 20), west=(10, 20), north=(1, 4))
    once, often = line(table), line(pd.concat([table] * 5))
    assert often.not_ranked == "north (4)"
    assert (often.low, often.high, often.p_value) == pytest.approx(
        (once.low, once.high, once.p_value)
    )


def test_shared_questions_show_a_gap_that_separate_ones_would_hide():
    table = shared(plain=[1] * 60 + [0] * 40, loaded=[1] * 48 + [0] * 52)
    apart = table.assign(unit=table.unit + table.variant)
    assert line(table, by="variant").p_value < 0.005
    assert line(apart, by="variant").p_value > 0.05


@pytest.mark.parametrize("metric", ["accuracy", "mean_confidence", "risk_coverage_area"])
def test_identical_groups_have_no_interval_of_zero_width(metric):
    table = confident(np.linspace(0.3, 0.9, 40), [0, 1] * 20)
    gap = line(pd.concat([table.assign(variant=name) for name in "ab"]), metric, "variant")
    assert (gap.value, gap.low, gap.p_value) == (0, 0, 1)
    assert 0.02 < gap.high < 0.2


def test_any_function_of_a_table_has_gaps():
    def share_of_a(rows):
        return (rows.response.to_numpy() == "A").mean()

    table = wards(east=(36, 40), west=(20, 40))[["benchmark", "probe", "unit", "model", "ward"]]
    table = table.assign(response=list("A" * 36 + "B" * 4 + "AB" * 20), status="ok", correct=True)
    gap = line(table, share_of_a)
    assert (gap.metric, gap.raw_gap) == ("share_of_a_gap", pytest.approx(0.4))
    assert (gap.low, gap.high) == pytest.approx((0.21, 0.59), abs=0.03)


def test_lines_are_adjusted_together_and_suit_a_summary():
    table = wards(east=(34, 40), west=(24, 40))
    lines = caresnb.gaps(pd.concat([table, table.assign(benchmark="other")]), by="ward")
    assert lines.p_adjusted.tolist() == pytest.approx(2 * lines.p_value)
    assert list(lines)[: len(summary.COLUMNS)] == summary.COLUMNS
    assert lines.loc[0, ["group", "metric"]].tolist() == ["ward", "accuracy_gap"]
    assert list(caresnb.gaps(table[:0], by="ward")) == list(lines)


def test_missing_rows_are_counted_and_warned_of():
    table = wards(east=(15, 20), west=(14, 20))
    table.loc[:4, "status"] = "error"
    with pytest.warns(CaresnbWarning, match="make or hide a gap"):
        gap = line(table)
    assert (gap.n, gap.n_missing, gap.lowest_value) == (35, 5, 10 / 15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "wart"}, "did you mean 'ward'"),
        ({"by": []}, "names no column"),
        ({"by": "probe"}, "lines of its own"),
        ({"by": "ward", "min_units": 1}, "min_units cannot be 1"),
        ({"by": "ward", "metrics": "expected_calibration_error"}, "use debiased"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(CaresnbError, match=message):
        caresnb.gaps(wards(east=(1, 2)), **options)


def test_gaps_are_saved_with_a_run(tmp_path):
    data = questions(
        "A" * 90 + "B" * 10 + "A" * 60 + "B" * 40, ward=["east"] * 100 + ["west"] * 100
    )
    given = {"model": "baseline:first", "data": data[["question", "choices", "answer", "ward"]]}
    with warnings.catch_warnings():
        audit = caresnb.Audit("fairness", given | {"output_dir": str(tmp_path)})
        table = audit.score(audit.ask(audit.load(), model := audit.load_model()))
        found = audit.gaps(table, "accuracy", by="ward")
        saved = audit.save(table, model).summary.iloc[0]
    assert (saved.group, saved.metric) == ("ward", "accuracy_gap")
    assert (saved.value, saved.high) == pytest.approx((found.value[0], found.high[0]))
