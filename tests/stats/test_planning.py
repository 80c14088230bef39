import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import normal_sample_size_one_tail
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

from caresnb import CaresnbError, questions_needed


@pytest.mark.parametrize(("rate", "difference"), [(0.5, 0.1), (0.7, -0.05), (0.05, 0.05)])
@pytest.mark.parametrize(("power", "comparisons"), [(0.8, 1), (0.9, 10)])
def test_counts_are_statsmodels_with_a_continuity_correction(rate, difference, power, comparisons):
    options = {"rate": rate, "power": power, "comparisons": comparisons}
    alpha, size = 0.05 / comparisons, abs(difference)
    plain = samplesize_proportions_2indep_onetail(difference, rate, power, alpha=alpha)
    ours = questions_needed(difference, paired=False, **options)
    assert ours == pytest.approx(plain + 1 / size, abs=1.5)
    spreads = {"std_null": 0.12**0.5, "std_alternative": (0.12 - size**2) ** 0.5}
    plain = normal_sample_size_one_tail(size, power, alpha / 2, **spreads)
    ours = questions_needed(difference, changed=0.12, **options)
    assert ours == pytest.approx(plain + 2 / size, abs=1.5)


@pytest.mark.parametrize(("difference", "changed"), [(0.1, 0.2), (0.05, 0.3), (0.2, 0.3)])
def test_the_exact_power_of_mcnemars_test_is_as_promised(difference, changed):
    count = questions_needed(difference, changed=changed)
    moved = np.arange(count + 1)
    fewest = stats.binom.ppf(0.025, moved, 0.5) - 1
    found = stats.binom.cdf(fewest, moved, (changed - difference) / 2 / changed)
    assert 0.8 <= stats.binom.pmf(moved, count, changed) @ found < 0.85


def test_variants_help_as_far_as_they_are_unalike():
    single = questions_needed(0.1)
    assert questions_needed(0.1, variants=5) == single
    for correlation, share in [(0, 0.2), (0.5, 0.6)]:
        needed = questions_needed(0.1, variants=5, correlation=correlation)
        assert needed == pytest.approx(share * single + 10, abs=1)


@pytest.mark.parametrize(
    ("difference", "options", "message"),
    [
        (0, {}, "smallest that would matter"),
        (5, {}, "from -1 to 1"),
        (0.2, {"rate": 0.9}, "negative difference"),
        (0.1, {"changed": 0.05}, "from 0.1 to 0.9"),
        (0.1, {"changed": 0.2, "paired": False}, "leave it out"),
        (0.1, {"paired": "no"}, "True or False"),
        (0.1, {"power": 80}, "power cannot be 80"),
        (0.1, {"variants": 0}, "variants cannot be 0"),
    ],
)
def test_mistakes_are_named(difference, options, message):
    with pytest.raises(CaresnbError, match=message):
        questions_needed(difference, **options)
