import numpy as np
import pytest
from exploring import find, open_tab, shown, text
from scipy.stats import binomtest, fisher_exact
from tables import scored

import caresnb
from caresnb.explorer.slices import search

# Items, rows of each, mean rate of failure, and whether facets vary among an item's rows.
WORLDS = {
    "80 items": (80, 1, 0.4, False),
    "1,000 items": (1000, 1, 0.3, False),
    "rare failures": (1000, 1, 0.02, False),
    "5 variants each": (300, 5, 0.3, False),
    "1 to 9 variants each": (300, None, 0.3, False),
    "shared images": (300, 5, 0.3, True),
}


def simulate(world, runs, effect=0.0):
    """The shares of searches with a finding, an uncorrected one, and a limit that errs."""
    count, size, rate, varies = world
    generator, outcomes = np.random.default_rng(0), []
    for _ in range(runs):
        units = np.repeat(np.arange(count), size or generator.integers(1, 10, count))
        drawn = {n: generator.integers(k, size=len(units)) for n, k in enumerate((10, 3, 2, 4))}
        facets = {str(n): codes if varies and n else codes[units] for n, codes in drawn.items()}
        # An item's rows mostly share their fate.
        lots = generator.random((2, len(units)))
        lot = np.where(generator.random(len(units)) < 0.9, lots[0][units], lots[1])
        failed = lot < rate + effect * (facets["0"] == 0)
        found = search(failed, np.zeros(len(units), dtype=int), units, facets)
        missed = (found.low > rate) | (found.high < rate)
        outcomes.append(
            [each.any() for each in (found.p_adjusted < 0.05, found.p_value < 0.05, missed)]
        )
    return np.mean(outcomes, axis=0)


@pytest.mark.parametrize("world", ["1,000 items", "5 variants each"])
def test_luck_seldom_stands_out_though_it_nearly_always_wins_a_search(world):
    corrected, uncorrected, _ = simulate(WORLDS[world], 40)
    assert corrected <= 0.075
    assert uncorrected > 0.6


def test_a_planted_weakness_is_found():
    assert simulate(WORLDS["1,000 items"], 20, effect=0.25)[0] >= 0.8


@pytest.mark.slow
@pytest.mark.parametrize("world", WORLDS)
def test_false_alarms_and_limits_hold_over_many_searches(world):
    corrected, uncorrected, missed = simulate(WORLDS[world], 1000)
    power = simulate(WORLDS[world], 200, effect=0.25)[0]
    print(f"\n{world}: {corrected:.1%}, uncorrected {uncorrected:.1%}, {missed=:.1%}, {power=:.0%}")
    assert corrected <= 0.05
    assert missed <= 0.05


@pytest.fixture(scope="module")
def table():
    replies = [*"B" * 9, "A", *"BBB", *"A" * 17, None, None]
    ward = ["icu"] * 10 + ["day"] * 20 + ["icu"] * 2
    return scored("A" * 32, replies, ward=ward, floor=ward, shift=list("ab" * 16))


def test_a_slice_has_fishers_p_value_and_limits_for_the_whole_search(table):
    slices = caresnb.explore(table).slices
    # Two wards, two shifts and their four pairs. The floor only repeats the ward.
    assert len(slices) == 8
    worst = slices.iloc[0]
    assert (worst["slice"], worst.failures, worst.n) == ({"ward": "icu"}, 9, 10)
    assert worst.rest_rate == 0.15
    assert worst.p_value == pytest.approx(fisher_exact([[9, 1], [3, 17]], "greater").pvalue)
    assert worst.p_adjusted == pytest.approx(8 * worst.p_value)
    limits = binomtest(9, 10).proportion_ci(1 - 0.05 / 8)
    assert (worst.low, worst.high) == pytest.approx(tuple(limits))


def test_copies_of_a_question_are_no_further_evidence(table):
    once, thrice = (caresnb.explore(t).slices for t in (table, table.loc[table.index.repeat(3)]))
    assert thrice.p_value.tolist() == pytest.approx(once.p_value.tolist())


def test_a_hard_benchmark_does_not_pass_for_a_weak_facet(table):
    apart = table.assign(benchmark=table.ward).drop(columns="shift")
    explorer = caresnb.explore(apart)
    assert explorer.slices.empty
    assert "nothing to search" in text(open_tab(explorer, "Weak slices"))


def test_a_suggestion_is_marked_as_exploratory_and_leads_to_its_rows(table):
    explorer = caresnb.explore(table)
    explorer.controls["search"].value = "no such words"
    tab = open_tab(explorer, "Weak slices")
    for words in ("Exploratory. 8 slices", "ward = icu", "against 15% of the rest: stands out"):
        assert words in text(tab)
    assert "ward = day" not in text(tab)
    find(tab, "Show").click()
    assert shown(explorer) == [*map(str, range(9)), "30", "31"]
