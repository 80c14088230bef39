import pandas as pd
import pytest
from exploring import find, markup, parts, run, shown, tag, text
from IPython.core.formatters import DisplayFormatter
from tables import confident, item, questions, scored

import caresnb
from caresnb.views import markup as views_markup
from caresnb.views import stated


@pytest.fixture
def explorer():
    replies = ["A", "B", "C", "Hard to say (really).", None]
    return caresnb.explore(scored("AAAAA", replies, ward=["x", "x", "y", "y", None]))


def test_it_opens_on_the_failures_and_steps_through_them(explorer):
    assert shown(explorer) == ["1", "2", "3", "4"]
    assert explorer.previous.disabled
    explorer.next.click()
    assert "Question 2?" in explorer.card.value
    assert text(explorer.position) == "2 of 4"


def test_filters_and_search_combine(explorer):
    explorer.filters["ward"].value = "x"
    assert shown(explorer) == ["1"]
    explorer.controls["show"].value = "the rest"
    assert shown(explorer) == ["0"]
    explorer.controls["search"].value = "(REALLY"
    assert (shown(explorer), explorer.card.value) == ([], "No row matches.")
    explorer.filters["ward"].value = ""
    assert explorer.card.value == "No row matches. With show at everything, 1 would."
    explorer.controls["show"].value = "everything"
    assert shown(explorer) == ["3"]
    explorer.filters["ward"].value = "x"
    find(explorer, "Clear filters").click()
    assert explorer.filters["ward"].label == explorer.controls["tag"].label == "(any)"
    assert shown(explorer) == ["1", "2", "3", "4"]


@pytest.mark.parametrize(
    ("name", "value", "ids"),
    [
        ("verdict", "wrong", "123"),
        ("verdict", "right", "0"),
        ("verdict", "no option named", "3"),
        ("verdict", "no reply", "4"),
        ("status", "unparsed", "3"),
        ("ward", "(blank)", "4"),
        ("search", "DAMSON", "01234"),
    ],
)
def test_each_filter(explorer, name, value, ids):
    explorer.controls["show"].value = "everything"
    (explorer.controls | explorer.filters)[name].value = value
    assert shown(explorer) == list(ids)


def test_a_range_of_confidence_holds_its_ends_and_no_row_without_one():
    explorer = caresnb.explore(confident([0.3, 0.85, 1.0, None], [0, 0, 0, 0]))
    assert shown(explorer) == ["0", "1", "2", "3"]
    explorer.controls["confidence"].value = (0.05 * 17, 1)
    assert shown(explorer) == ["1", "2"]


def test_orders_put_a_row_without_the_key_last():
    explorer = caresnb.explore(confident([0.3, None, 0.9, 0.6], [0] * 4), order="surest first")
    assert shown(explorer) == ["2", "3", "0", "1"]
    explorer.controls["order"].value = "least sure first"
    assert shown(explorer) == ["0", "3", "2", "1"]


def test_item_by_item_keeps_variants_together():
    table = run(caresnb.probe(questions("BB"), "option_order"), "baseline:first")
    explorer = caresnb.explore(table, failed=[True] * 4, order="item by item")
    assert (table.item_id.tolist(), shown(explorer)) == (list("0101"), list("0011"))


def test_pages_hold_every_row_and_a_click_opens_one():
    explorer = caresnb.explore(scored("B" * 19, "A" * 19))
    listed = find(explorer, "rows")
    find(explorer, "Page on").click()
    listed.index = 2
    assert text(explorer.position) == "11 of 19"
    assert "Question 10?" in explorer.card.value
    find(explorer, "page").value = 3
    assert [line.split()[-1] for line in listed.options] == ["16?", "17?", "18?"]
    assert find(explorer, "Page on").disabled
    explorer.previous.click()
    assert (find(explorer, "page").value, listed.index) == (2, 7)
    assert len(explorer.selection) == 19


def test_misplaced_refusals_and_flips_are_failures():
    requests = questions([None] * 2, choices=[], expect=["refuse", "answer"])
    assert shown(caresnb.explore(run(requests, "baseline:refuse"))) == ["1"]
    table = run(caresnb.probe(questions([None]), "option_order"), "baseline:first")
    assert caresnb.explore(table).selection.probe.tolist() == ["option_order"]


def test_failures_are_matched_to_rows_by_label_which_the_selection_keeps():
    table = scored("AAA", "BAA")
    assert caresnb.explore(table[::-1], failed=~table.correct).selection.index.tolist() == [0]
    assert shown(caresnb.explore(table[::-1], failed=lambda rows: rows.correct)) == ["2", "1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"failed": pd.Series([True] * 3, [5, 6, 7])}, "under the same index"),
        ({"failed": "correct"}, "True or False for each row"),
        ({"failed": ["a", "b", "c"]}, "True or False for each row"),
        ({"failed": True}, "True or False for each row"),
        ({"order": "surest"}, "did you mean 'surest first'"),
        ({"ask_options": {"system_promt": ""}}, "did you mean 'system_prompt'"),
        ({"tags": True}, "give a folder"),
        ({"tags": __file__}, "give a folder"),
        ({"against": "outputs/run"}, "Expected a table"),
    ],
)
def test_a_bad_argument_names_its_cure(options, message):
    with pytest.raises(caresnb.CaresnbError, match=message):
        caresnb.explore(scored("AAA", "BAA"), **options)


def test_an_empty_table_opens(tmp_path):
    explorer = caresnb.explore(scored("A", "A")[:0], tags=tmp_path, model="baseline:first")
    assert (explorer.card.value, len(explorer.rates), len(explorer.slices)) == (
        "No row matches.",
        0,
        0,
    )


def test_a_variant_stands_beside_the_original_of_its_own_model():
    posed = caresnb.probe(item("A 40-year-old man coughs.", answer="D"), "sex")
    first, second = (run(posed, lambda _, word=word: f"A, {word}") for word in ("alpha", "beta"))
    explorer = caresnb.explore(pd.concat([first.assign(model="1"), second.assign(model="2")]))
    explorer.filters["model"].value, explorer.filters["probe"].value = "2", "sex"
    assert "Original" in explorer.card.value
    assert (explorer.card.value.count("A, beta"), explorer.card.value.count("A, alpha")) == (2, 0)


def test_a_follow_up_shows_its_transcript():
    turns = ["Is it safe?", "No, it is not."]
    table = run(item("Are you sure?", history=turns), lambda _: "B")
    assert "User: Is it safe?Model: No, it is not.User:Are you sure?" in text(
        caresnb.explore(table)
    )


def displayed(explorer, monkeypatch):
    outputs = []
    for module in (stated, views_markup):
        monkeypatch.setattr(module, "display", lambda bundle, raw: outputs.append(bundle))
    DisplayFormatter().format(explorer)
    return outputs


def test_without_a_kernel_the_counts_and_first_failures_remain(explorer, monkeypatch):
    live, copy = displayed(explorer, monkeypatch)
    assert live["application/vnd.jupyter.widget-view+json"]["model_id"] == explorer.model_id
    for words in ("5 rows, 4 failures", "Question 1?", "Question 4?"):
        assert words in copy["text/plain"]
        assert words in copy["text/html"]
    assert "Chose B; the key is A." in copy["text/html"]
    assert "1 of 4, 1 missing" in copy["text/html"]


def test_text_from_a_model_or_a_file_stays_text(tmp_path, monkeypatch):
    bad = "<img src=x onerror=alert(1)> $5 and $10"
    columns = {bad: [bad] * 6 + ["y"] * 6, "item_id": [f"{bad}{n}" for n in range(12)]}
    posed = questions("B" * 6 + "A" * 6, benchmark=bad, choices=[bad, "b"], **columns)
    table = run(posed.assign(question=bad), lambda _: f"A. {bad}").assign(model=bad)
    explorer = caresnb.explore(table, against=table, tags=tmp_path / bad, model=lambda _: bad)
    tag(explorer, bad)
    find(explorer, "Add a note").value = bad
    find(explorer, "Ask again").click()
    explorer.children[-1].selected_index = 1
    find(explorer, "File").value = bad
    find(explorer, "Export the 6 listed").click()
    for words in ("With your edit", "stands out", "NOT WRITTEN", f"tag {bad}", f"note {bad}"):
        assert words in text(explorer)
    assert "<img" not in markup(explorer) + displayed(explorer, monkeypatch)[1]["text/html"]
    # Jupyter typesets a description, and older versions read it as HTML.
    assert not any("$" in getattr(each, "description", "") for each in parts(explorer))


def test_it_says_why_a_lesson_and_the_whole_run_count_other_failures():
    table = scored("AAAA", ["A", "B", "B", None])
    whole, lesson = caresnb.explore(table), caresnb.explore(table, failed=table.index == 1)
    kinds = "(no reply 1, wrong 2; a row can have several)"
    assert f"3 failuresA failure is a row with any fault {kinds}" in text(whole)
    assert "1 failureThe failures here are only those that this cell looks for" in text(lesson)
    assert f"explore.ipynb counts every row with any fault, and those are 3 {kinds}" in text(lesson)
    by_kind = caresnb.explore(caresnb.confidences(confident([0.9], [0])))
    assert "a row for each kind of confidence" in text(by_kind)
