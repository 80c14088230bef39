import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from caresnb import metrics
from caresnb.stats.intervals import Z, bootstrap, bootstrap_mean, estimate, wilson
from caresnb.stats.paired import rate_change_interval, rate_change_test, sign_flip_test, tango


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
    units = np.array([0, 0, 0, 1, 1, 2])
    assert sign_flip_test(np.ones(6), units, 0) == 0.25
    assert sign_flip_test(np.full(6, 0.3), units, 0) == pytest.approx(0.25, abs=0.02)


def test_whole_changes_have_the_exact_p_value():
    totals = np.array([3, -1, 2, 5, -2, 1, 4, 1.0])
    expected = stats.permutation_test((totals,), np.sum, permutation_type="samples").pvalue
    assert sign_flip_test(totals, np.arange(8), 0) == pytest.approx(expected)


def test_a_rate_leaves_room_for_questions_that_fail_in_every_variant():
    outcomes = np.zeros((50, 7))
    outcomes[:7, 0] = 1
    _, _, high = rate(outcomes.ravel(), np.repeat(range(50), 7))
    assert (7 + 2 * 7) / 350 < high < (7 + 3 * 7) / 350


def test_clean_answers_that_are_all_right_by_luck_are_no_finding():
    # At an accuracy of 0.9, one sample of 20 in eight has no wrong clean answer.
    variants = np.ones((20, 7))
    variants[:12, 0] = 0
    a, b, units = np.ones(140), variants.ravel(), np.repeat(range(20), 7)
    assert sign_flip_test(b - a, units, 0) < 0.001
    assert rate_change_test(a, b, units, 0) > 0.05
    assert rate_change_interval(a, b, units)[1] > 0


def test_one_pair_a_unit_has_tangos_interval():
    a, b = np.repeat([[0, 1, 1], [1, 0, 1.0]], [12, 2, 36], axis=1)
    assert rate_change_interval(a, b, np.arange(50)) == pytest.approx(tango(0.24, 0.04, 50))


def test_a_lumpy_mean_is_resampled_with_the_given_seed():
    terms, units = np.random.default_rng(0).random((200, 1)), np.arange(200)
    first, again, other = (estimate(metrics.mean_confidence, terms, units, s) for s in (1, 1, 2))
    assert first == again != other
