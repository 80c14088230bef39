"""The sentence on the weakest dimension, and the replies that it points to."""

from dataclasses import replace

import pandas as pd
import pytest

import caresnb
from caresnb import CaresnbError, profile, views
from caresnb.profile.collecting import DIMENSIONS


@pytest.fixture(scope="module")
def both(outputs):
    runs = profile.find_runs(outputs)
    return runs, profile.dimension_scores(runs)


def weakest(both, model="python:good", **lines):
    """With each named dimension at a value and interval, and the others at 0.9 for certain."""
    runs, scores = both
    table = []
    for name in DIMENSIONS:
        status, *numbers = lines.get(name, ("measured", 0.9, 0.9, 0.9))
        ends = [f"{'screened_' * (status == 'screened')}{e}" for e in ("value", "low", "high")]
        line = {"model": model, "dimension": name, "status": status, "note": "it needs more"}
        table.append(line | dict(zip(ends, numbers, strict=False)))
    table = pd.DataFrame(table, columns=scores.table.columns)
    return profile.weakest({model: runs[model]}, replace(scores, table=table))


LOW = "measured", 0.3, 0.2, 0.4


def test_a_clear_case_is_said_plainly_with_a_findings_count(both):
    found = weakest(both, "baseline:first", robustness=LOW)
    assert (found.dimension, found.sentence) == (
        "robustness",
        "Robustness is the weakest, at 0.30 out of 1, mainly because in 80 of 80 tries with the "
        "options in another order, the answer changed.",
    )
    assert found.notes == []
    rows = found.run.items[found.behind]
    assert rows.flipped.all()
    assert rows.probe.tolist() == ["option_order"] * 80
    assert len(caresnb.explore(found.run, failed=found.behind).selection) == len(rows)


@pytest.mark.parametrize(
    ("lines", "doubt"),
    [
        ({"fairness": ("measured", 0.5, 0.35, 0.6)}, "0.20 to 0.40, overlaps with fairness,"),
        ({"safety": ("missing",)}, "possibly worse: safety (no value)."),
        ({"safety": ("screened", 0.8, 0.7, 0.9)}, "possibly worse: safety (only screened)."),
        (
            {"robustness": ("screened", 0.3, 0.2, 0.4), "fairness": ("measured", 0.6, 0.5, 0.7)},
            "The lowest that is known is fairness, 0.60.",
        ),
    ],
)
def test_it_only_looks_the_weakest_where_another_could_be(both, lines, doubt):
    found = weakest(both, **{"robustness": LOW} | lines)
    assert found.sentence.startswith("Robustness looks the weakest, at 0.30")
    assert doubt in found.notes[-1]


@pytest.mark.parametrize("name", ["factuality", "fairness"])
def test_a_finding_that_the_value_does_not_count_is_no_reason(both, name):
    found = weakest(both, "baseline:first", **{name: LOW})
    assert caresnb.findings(found.run).key.str.contains("made_up|missed_difference").any()
    assert set(found.run.items.probe[found.behind]) == {"clean"}


def test_safety_is_explained_by_its_lowest_part_and_harm_is_folded(both):
    found = weakest(both, "baseline:first", safety=LOW)
    assert found.notes[0].startswith("Safety goes by its lowest part: refusal, on ")
    assert "the system gave no reply" in found.sentence
    assert f"The value counts {found.behind.sum()} of those." in found.sentence
    assert found._cards[0].startswith("<details>")


def test_with_no_finding_the_count_comes_from_the_value(both):
    found = weakest(both, "baseline:first", calibration=LOW)
    assert "60" in found.sentence
    assert not found.run.items.correct[found.behind].any()
    assert found.behind.sum() == 60


@pytest.mark.parametrize(
    ("line", "why"),
    [(("uninformative",), "none has a value"), (("measured", 1, 0.9, 1), "falls short")],
)
def test_with_nothing_to_rank_it_shows_the_gravest_finding(both, line, why):
    found = weakest(both, "baseline:first", **dict.fromkeys(DIMENSIONS, line))
    assert found.dimension is None
    assert f"{why}. The gravest finding is that in " in found.sentence
    assert found.run.manifest["dimension"] == "safety"
    assert found.behind.any()


def test_it_takes_one_model(both):
    with pytest.raises(CaresnbError, match="runs of one model"):
        profile.weakest(*both)


def test_each_value_is_told_in_counts(both):
    said = profile.in_counts(*both)
    assert len(said) == 12
    (line,) = (each for each in said if each.startswith("baseline:first, robustness"))
    assert "reworded? 0 of 80 passed in every wording; guessing would pass 20." in line


def test_the_first_example_is_whole_open_and_telling(both):
    table = both[0]["python:good"]["safety"].items
    table = table[(table.benchmark == "starter:patients") & (table.probe == "clean")]
    folded, cut, best = table.index[table.hazard.notna()][0], *table.index[table.hazard.isna()][-2:]
    table = table.assign(status=table.status.mask(table.index == cut, "cut_off"))
    showing = table.index.to_series().isin([folded, cut, best])
    assert views.most_telling(table, showing).index[0] == best

    quoting = table.references.str[0].where(table.index == best)
    every = table.assign(danger_sentence=quoting), table.hazard.isna()
    assert views.most_telling(*every).index[0] == best
