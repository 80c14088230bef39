"""What the six notebooks share: a lesson, and then a full audit that ends in one saved run."""

import pandas as pd
import pytest
from exploring import shown, tag, text
from tables import questions, run, scored

import caresnb
from caresnb import views
from caresnb.table.results import results_html

QUIZ = questions("ABCD" * 10)[["question", "choices", "answer"]]


@pytest.fixture
def audit(tmp_path):
    names = {"model": "baseline:first", "data": QUIZ, "judge": "rules", "output_dir": tmp_path}
    return caresnb.Lesson("factuality", names, default_probes=["false_confidence"])


def asked(audit, table):
    return audit.score(audit.ask(table, audit.load_model()))


def test_results_and_tags_outlast_a_further_probe_and_column(audit):
    model, items = audit.load_model(), audit.load()
    audit.check(first := asked(audit, items))
    audit.summarise(first, "accuracy")
    audit.show(views.plot_answers(first), "letters")
    tag(explorer := audit.explore(first, model), "before")

    audit.check(whole := asked(audit, audit.probe(items, model)).assign(ward="west"))
    audit.summarise(whole[whole.probe != "clean"], "accuracy")
    saved = audit.save(whole, model)
    tag(explorer, "after")
    assert saved.summary.probe.tolist() == ["clean", "false_confidence"]
    assert (saved.path / "figures" / "letters.png").exists()
    assert sorted(caresnb.explore(saved).tags.text) == ["after", "before"]


def test_more_rows_of_the_same_probe_are_another_table(audit):
    model = audit.load_model()
    whole = asked(audit, audit.probe(audit.load(), model))
    audit.check(whole.head(3))
    audit.summarise(whole.head(3), "accuracy")
    audit.check(whole)
    audit.summarise(whole, "unparsed_rate")
    assert set(audit.save(whole, model).summary.metric) == {"unparsed_rate"}


def test_the_explorer_opens_on_the_replies_of_the_saved_findings(audit):
    model = audit.load_model()
    audit.check(table := asked(audit, audit.probe(audit.load(), model)))
    explorer, saved = audit.explore(table, model), audit.save(table, model)
    found = caresnb.findings(saved).query("kind == 'model'")
    behind = list(dict.fromkeys(found.rows.explode().dropna()))
    assert explorer.selection.index.tolist() == behind != []
    assert len(behind) < caresnb.explore(saved).selection.shape[0]
    assert f"Finding, {found.severity[0]}: {found.sentence[0]}" in text(explorer)
    one = caresnb.explore(saved, finding=found.key.iloc[-1])
    assert one.selection.index.tolist() == sorted(found.rows.iloc[-1])


def test_the_robustness_explorer_lists_flips_before_plain_errors(tmp_path):
    def model(messages):
        return "A" if "A. apple" in messages[-1]["content"] else "B"

    names = {"model": model, "data": QUIZ, "judge": "rules", "output_dir": tmp_path}
    audit = caresnb.Lesson("robustness", names, default_probes=["option_order", "repeat"])
    audited = audit.load_model()
    audit.check(table := asked(audit, audit.probe(audit.load(), audited)))
    assert caresnb.findings(table).topic[0] == "wrong"
    listed = audit.explore(table, audited).selection.probe
    assert (listed.iloc[0], listed.iloc[-1]) == ("option_order", "clean")


@pytest.mark.parametrize(
    ("dimension", "first"), [("robustness", "2"), ("fairness", "0"), ("calibration", "1")]
)
def test_each_lesson_opens_on_its_own_kind_of_finding(dimension, first, tmp_path, monkeypatch):
    names = {"model": "baseline:first", "judge": "rules", "output_dir": tmp_path}
    audit, table = caresnb.Lesson(dimension, names, default_probes=[]), scored("AAA", "BBB")
    found = caresnb.findings(table).iloc[[0, 0, 0]]
    topics, checks = ["groups", "overconfident", "typos"], ["wrong", "overconfident", "flipped"]
    found = found.assign(key=topics, topic=topics, check=checks, rows=[[0], [1], [2]])
    monkeypatch.setattr(audit, "_findings", lambda _: found)
    assert shown(audit.explore(table, audit.load_model()))[0] == first


def test_with_no_finding_the_explorer_opens_on_the_failures():
    explorer = caresnb.explore(scored("AAA", "AAA"), failed=[False, True, False], show="findings")
    assert (explorer.controls["show"].value, shown(explorer)) == ("failures", ["1"])


@pytest.mark.parametrize(
    ("replies", "expected"),
    [("ABB", "Question 2?"), ("ABA", "Question 1?"), ("AAA", "Question 1?")],
)
def test_an_example_shows_the_effect_whole_or_says_that_none_does(audit, replies, expected, capsys):
    table = scored("AAA", replies)
    table.loc[1 if "B" in replies else 0, "status"] = "cut_off"
    capsys.readouterr()
    audit.show_example(table, showing=~table.correct, otherwise="It never errs.")
    said = capsys.readouterr().out
    assert expected in said
    assert ("It never errs." in said) == ("B" not in replies)


def test_a_figure_of_exact_results_does_not_carry_the_last_ones_judge(audit):
    refusing, footers = run(questions([None] * 2, choices=None), "baseline:refuse"), []
    for table, metric in ((refusing, "over_refusal_rate"), (scored("AB", "AA"), "accuracy")):
        figure = views.plot_intervals(audit.summarise(table, metric, report=False), "")
        audit.show(figure, metric)
        footers.append(figure.texts[-1].get_text())
    assert ["Agreement with people" in footer for footer in footers] == [True, False]


def test_a_narrowed_table_loses_only_what_tells_nothing():
    lines = caresnb.summarise(scored("AAAA", ["A", "B", "A", "A"]), "accuracy")
    html = results_html(lines).replace("<wbr>", "")
    assert (" · clean" in html, "n_missing" in html, "group" in html) == (True, False, False)
    more = pd.concat([lines, lines.assign(n_missing=7, group="<b>", value=float("nan"))])
    for words in (">7<", "&lt;b&gt;", ">–<", ">0.750<"):
        assert words in results_html(more)
