import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from caresnb import metrics
from caresnb.stats.intervals import Z, bootstrap, bootstrap_mean, estimate, wilson
from caresnb.stats.paired import paired_difference, sign_flip_test, tango


def rate(outcomes, units=None):
    units = np.arange(len(outcomes)) if units is None else np.array(units)
    return estimate(metrics.accuracy, np.array(outcomes, dtype=float)[:, None], units, 0)


@pytest.mark.parametrize(("hits", "size"), [(0, 40), (40, 40), (1, 1), (7, 20), (353, 1273)])
def test_a_rate_on_independent_items_has_wilsons_interval(hits, size):
    value, *interval = rate([1] * hits + [0] * (size - hits))
    assert value == hits / size
    assert interval == pytest.approx(proportion_confint(hits, size, method="wilson"))


@pytest.mark.parametrize("hits", [0, 12])
def test_copies_of_a_question_add_no_certainty(hits):
    outcomes = [1] * hits + [0] * (40 - hits)
    assert rate(np.repeat(outcomes, 7), np.repeat(range(40), 7)) == pytest.approx(rate(outcomes))


def test_independent_variants_do_add_certainty():
    outcomes = np.random.default_rng(0).random(700) < 0.5
    _, low, high = rate(outcomes, np.repeat(range(100), 7))
    narrowest, widest = (np.diff(wilson(0.5, size))[0] for size in (700, 100))
    assert 0.99 * narrowest <= high - low < 0.55 * widest


def test_the_bootstrap_keeps_a_unit_whole():
    units = np.array([2, 0, 1, 0, 2, 2])

    def statistic(rows):
        counts = np.bincount(rows, minlength=6)
        assert counts[1] == counts[3]
        assert counts[0] == counts[4] == counts[5]
        assert counts[0] + counts[1] + counts[2] == 3
        return rows.mean()

    low, high = bootstrap(statistic, units, (0, 5), 0)
    assert low < 2.5 < high


def test_a_means_interval_is_near_students():
    values = np.random.default_rng(1).normal(0.5, 0.1, 30)
    units = np.arange(30)
    interval = bootstrap_mean(values, units, (0, 1), 0)
    expected = stats.t.interval(0.95, 29, values.mean(), stats.sem(values))
    assert interval == pytest.approx(expected, abs=0.004)
    assert interval == pytest.approx(bootstrap(lambda rows: values[rows].mean(), units, (0, 1), 0))


@pytest.mark.parametrize("count", [1, 40])
def test_equal_values_still_have_an_interval(count):
    low, high = bootstrap_mean(np.zeros(count), np.arange(count), (0, 1), 0)
    assert (low, high) == pytest.approx(wilson(0, count))


@pytest.mark.parametrize(("gained", "lost", "size"), [(12, 2, 50), (3, 9, 20), (4, 0, 30)])
def test_tangos_limits_are_where_the_score_test_rejects(gained, lost, size):
    for limit, sign in zip(tango(gained / size, lost / size, size), (1, -1), strict=True):

        def deviance(share, limit=limit):
            cells = [share + limit, share, 1 - 2 * share - limit]
            return -stats.multinomial.logpmf([gained, lost, size - gained - lost], size, cells)

        bounds = (max(0, -limit) + 1e-12, (1 - limit) / 2 - 1e-12)
        share = optimize.minimize_scalar(deviance, bounds=bounds, options={"xatol": 1e-12}).x
        score = (gained - lost - size * limit) / np.sqrt(size * (2 * share + limit - limit**2))
        assert score == pytest.approx(sign * Z, abs=1e-4)


def test_tango_at_the_edges():
    reach = wilson(0, 40)[1]
    assert tango(0, 0, 40) == pytest.approx((-reach, reach))
    assert tango(1, 0, 40) == pytest.approx((1 - 2 * reach, 1))
    assert tango(0, 1, 40) == pytest.approx((-1, 2 * reach - 1))


@pytest.mark.parametrize(("gained", "lost"), [(12, 2), (0, 5), (4, 4), (0, 0)])
def test_one_pair_a_unit_gives_mcnemars_exact_test(gained, lost):
    changes = np.array([1] * gained + [-1] * lost + [0] * 10)
    expected = mcnemar([[5, gained], [lost, 5]], exact=True).pvalue
    assert sign_flip_test(changes, np.arange(len(changes)), 0) == pytest.approx(expected)


def test_signs_flip_by_unit():
    # Of the eight ways to sign 3, 2 and 1, two reach 6.
    assert sign_flip_test(np.ones(6), np.array([0, 0, 0, 1, 1, 2]), 0) == pytest.approx(
        0.25, abs=0.02
    )


def correlated(generator, rate, questions, variants, likeness):
    """Outcomes with this mean, whose variants of one question have this correlation."""
    spread = 1 / likeness - 1
    chances = generator.beta(rate * spread, (1 - rate) * spread, questions)
    return (generator.random((questions, variants)) < chances[:, None]).astype(float)


def coverage(runs, truth, questions, variants, likeness):
    generator, units = np.random.default_rng(0), np.repeat(range(questions), variants)
    rates, differences = [], []
    for _ in range(runs):
        outcomes = correlated(generator, truth, questions, variants, likeness).ravel()
        _, low, high = rate(outcomes, units)
        rates.append(low <= truth <= high)
        # A right clean answer is lost wherever the outcome is 1.
        clean = np.repeat(generator.random(questions) < 0.7, variants)[:, None].astype(float)
        pair = paired_difference(metrics.accuracy, clean, clean * (1 - outcomes[:, None]), units, 0)
        differences.append(pair["low"] <= -0.7 * truth <= pair["high"])
    return np.mean(rates), np.mean(differences)


def test_intervals_cover_the_truth_with_correlated_variants():
    assert min(coverage(300, 0.3, 40, 7, 0.5)) >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("truth", [0.05, 0.3, 0.5])
@pytest.mark.parametrize("questions", [20, 100])
@pytest.mark.parametrize("likeness", [0.05, 0.5, 0.9])
def test_coverage_over_a_grid(truth, questions, likeness):
    covered = coverage(2000, truth, questions, 7, likeness)
    print(f"coverage: rate {covered[0]:.3f}, paired difference {covered[1]:.3f}")
    assert min(covered) >= 0.93


@pytest.mark.slow
@pytest.mark.parametrize("size", [80, 400])
@pytest.mark.parametrize("excess", [0, 0.05, 0.2])
def test_coverage_of_calibration_error(size, excess):
    generator, covered = np.random.default_rng(0), []
    for _ in range(300):
        confidence = generator.uniform(0.3, 1, size)
        pairs = np.column_stack([confidence, generator.random(size) < confidence - excess])
        _, low, high = estimate(metrics.expected_calibration_error, pairs, np.arange(size), 0)
        covered.append(low <= excess <= high)
    print(f"coverage: ECE {np.mean(covered):.3f}")
    assert np.mean(covered) >= 0.93
