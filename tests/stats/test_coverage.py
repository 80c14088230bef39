import numpy as np
import pytest

from caresnb import CaresnbError
from caresnb.validation import simulated
from caresnb.validation.coverage import coverage_tables


@pytest.mark.parametrize("clumped", [False, True])
def test_simulated_answers_have_the_stated_rate_and_correlation(clumped):
    generator, questions = (
        np.random.default_rng(0),
        simulated.Questions(40_000, 2, 0.2, 0.5, clumped),
    )
    right = simulated.outcomes(generator, questions.chances(generator)[questions.units(generator)])
    assert right.mean() == pytest.approx(0.2, abs=0.01)
    assert np.corrcoef(right[::2], right[1::2])[0, 1] == pytest.approx(0.5, abs=0.02)
    for design in simulated.DESIGNS:
        a, b, _ = simulated.pairs(generator, questions, design)
        assert (b - a).mean() == pytest.approx(simulated.true_change(questions, design), abs=0.01)


def test_a_short_run_is_near_the_targets():
    tables = coverage_tables(20, progress=False)
    for title in ("Rates", "Paired differences"):
        assert tables[title].median_coverage.mean() > 0.93
        assert 0.9 < tables[title].median_width.median() < 1.4
    for title in ("Gaps between groups", "Calibration error"):
        assert tables[title].coverage.mean() > 0.93
    assert tables["Many comparisons"].alarms.mean() <= 0.05
    assert 0.7 < tables["Questions needed"].power.mean() < 0.93


def test_too_few_runs_are_refused():
    with pytest.raises(CaresnbError, match="runs cannot be 1"):
        coverage_tables(1)
