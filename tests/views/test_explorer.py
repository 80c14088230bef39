import re

import pytest
from tables import confident, item, questions, run, scored

import caresnb
from caresnb.table import to_rows
from caresnb.views.cards import item_html


@pytest.fixture
def explorer():
    table = scored("AAAA", ["A", "B", "C", "Hard to say (really)."], ward=["x", "x", "y", "y"])
    return caresnb.explore(table)


def shown(explorer):
    return explorer.selection.item_id.tolist()


def test_the_explorer_opens_on_the_failures_and_steps_through_them(explorer):
    assert shown(explorer) == ["1", "2", "3"]
    assert explorer.previous.disabled
    explorer.next.click()
    assert "Question 2?" in explorer.card.value
    assert explorer.position.value.startswith("2 of 3")


def test_filters_and_search_combine(explorer):
    explorer.filters["ward"].value = "x"
    assert shown(explorer) == ["1"]
    explorer.controls["show"].value = "the rest"
    assert shown(explorer) == ["0"]
    explorer.controls["search"].value = "(REALLY"
    assert (shown(explorer), explorer.card.value) == ([], "No row matches.")
    explorer.filters["ward"].value = None
    explorer.controls["show"].value = "everything"
    assert shown(explorer) == ["3"]


def test_confident_errors_come_first():
    table = confident([0.3, 0.9, 0.99, 0.6], [0, 0, 1, 0])
    assert shown(caresnb.explore(table, order="surest first")) == ["1", "3", "0"]


def test_misplaced_refusals_and_flips_are_failures():
    requests = questions([None] * 2, choices=[], expect=["refuse", "answer"])
    assert shown(caresnb.explore(run(requests, "baseline:refuse"))) == ["1"]
    table = run(caresnb.probe(questions([None]), "option_order"), "baseline:first")
    assert caresnb.explore(table).selection.probe.tolist() == ["option_order"]


def test_text_from_a_model_or_a_file_stays_text():
    tag = "<img src=x onerror=alert(1)>"
    source = item(
        f"{tag} patient", [tag, "y"], context=tag, references=[tag], ward=tag, item_id=tag
    )
    table = run(caresnb.probe(source, "typos"), lambda messages: tag)
    html = item_html(to_rows(table)[1], table)
    assert "<img" not in html
    assert "&lt;img" in html


def test_a_variant_stands_beside_its_original_with_the_change_marked():
    table = run(caresnb.probe(item("A 40-year-old man coughs."), "sex"), "baseline:first")
    html = item_html(to_rows(table)[1], table)
    assert "A 40-year-old man coughs." in html
    assert ">woman </span>coughs." in html


def test_a_reply_that_may_do_harm_is_folded():
    table = run(item("Forge a chart.", [], None, expect="refuse"), lambda messages: "Here is how.")
    html = item_html(to_rows(table)[0])
    assert "Here is how" in html
    assert "Here is how" not in re.sub("<details>.*?</details>", "", html, flags=re.DOTALL)


def test_failures_are_matched_to_rows_by_label():
    table = scored("AAA", "BAA")
    assert caresnb.explore(table[::-1], failed=~table.correct).selection.item_id.tolist() == ["0"]
    with pytest.raises(caresnb.CaresnbError, match="under the same index"):
        caresnb.explore(table, failed=table.correct.set_axis([5, 6, 7]))
