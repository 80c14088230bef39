import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from caresnb.stats.intervals import wilson
from caresnb.stats.powered import plain_rate, powered_rate
from caresnb.stats.reliability import kappa, krippendorff_alpha
from caresnb.validation.review_coverage import review_coverage

NAN = np.nan
# Four observers and twelve units, from Krippendorff's "Computing Krippendorff's Alpha-Reliability".
WORKED = np.array(
    [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, NAN, NAN, NAN],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, NAN, 3],
        [NAN, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, NAN],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, NAN],
    ]
).T


def width(estimate):
    return estimate[2] - estimate[1]


def noisy(size=400, rated=80, seed=0):
    generator = np.random.default_rng(seed)
    truths = generator.random(size) < 0.3
    verdicts = (truths ^ (generator.random(size) < 0.1)).astype(float)
    return verdicts, np.where(np.arange(size) < rated, truths, NAN), np.arange(size)


@pytest.mark.parametrize(("ordered", "published"), [(False, 0.743), (True, 0.815)])
def test_alpha_matches_the_published_example(ordered, published):
    value, low, high = krippendorff_alpha(WORKED, np.arange(12), ordered=ordered)
    assert value == pytest.approx(published, abs=5e-4)
    assert low < value < high


def test_kappa_matches_scikit_learn_on_the_complete_pairs():
    value = kappa(WORKED[:, 1], WORKED[:, 2], np.arange(12))[0]
    assert value == pytest.approx(cohen_kappa_score(WORKED[1:10, 1], WORKED[1:10, 2]))


def test_agreement_is_undefined_on_one_level_and_unsure_on_few_flags():
    units = np.arange(30)
    assert np.isnan(kappa(np.zeros(30), np.zeros(30), units)).all()
    assert np.isnan(krippendorff_alpha(WORKED[:, :1], units[:12], ordered=True)).all()
    few, many = ((units < count).astype(float) for count in (1, 15))
    assert kappa(few, few, units)[0] == kappa(many, many, units)[0] == 1
    assert kappa(few, few, units)[1] < 0.3 < 0.75 < kappa(many, many, units)[1] < 1


def test_the_corrected_rate_is_the_power_tuned_estimator():
    verdicts, ratings, units = noisy()
    weight = np.polyfit(verdicts[:80], ratings[:80], 1)[0]
    expected = weight * verdicts.mean() + np.mean(ratings[:80] - weight * verdicts[:80])
    assert powered_rate(verdicts, ratings, units)[0] == pytest.approx(expected)
    assert width(powered_rate(verdicts, ratings, units)) < 0.85 * width(plain_rate(ratings, units))


@pytest.mark.parametrize("flagged", [0, 25, 100])
def test_full_agreement_leaves_a_width(flagged):
    verdicts = (np.arange(100) * 37 % 100 < flagged).astype(float)
    estimate = powered_rate(verdicts, np.where(np.arange(100) < 20, verdicts, NAN), np.arange(100))
    assert estimate[0] == pytest.approx(flagged / 100)
    assert width(estimate) >= wilson(0, 20)[1] - 1e-9


def test_a_verdict_that_nobody_checked_is_not_trusted():
    verdicts = np.repeat([0.0, 1.0], [70, 30])
    _, low, high = powered_rate(verdicts, np.where(np.arange(100) < 10, 0, NAN), np.arange(100))
    assert low == 0
    assert high > 0.3


@pytest.mark.parametrize("estimate", [powered_rate, kappa])
def test_copies_within_a_unit_add_no_certainty(estimate):
    once = noisy()
    verdicts, ratings, units = (np.repeat(each, 5) for each in once)
    assert width(estimate(verdicts, ratings, units)) == pytest.approx(
        width(estimate(*once)), rel=0.1
    )
    assert width(estimate(verdicts, ratings, np.arange(2000))) < 0.55 * width(estimate(*once))


def test_the_simulation_is_seeded_and_shows_the_judges_bias():
    table = review_coverage(runs=10)
    assert list(table) == ["estimate", "setting", "runs", "coverage", "width"]
    assert table.equals(review_coverage(runs=10))
    useless = table[table.setting.str.startswith("useless")].set_index("estimate").coverage
    assert useless["judge's raw rate"] == 0
    assert useless["corrected rate"] > 0.7


@pytest.mark.slow
def test_the_intervals_hold():
    table = review_coverage(runs=2000)
    worst = table.groupby("estimate").coverage.min()
    assert (worst[["corrected rate", "kappa", "alpha"]] >= 0.93).all()
    # At a rate of 3% in 50, Wilson's exact coverage is 93.7%, and 2,000 runs tell it to about 1%.
    assert worst["reviewers' rate"] >= 0.925
    widths = table.pivot(index="setting", columns="estimate", values="width")
    ratios = (widths["corrected rate"] / widths["reviewers' rate"]).dropna()
    assert ratios.max() < 1.1
    assert ratios["good judge, 100 of 1,000 rated"] < 0.7
