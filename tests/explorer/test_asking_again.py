import warnings

import pytest
from exploring import find, question_file, run, text
from tables import item, questions

import caresnb
from caresnb.models.base import Model, Reply, likeliest_letter


class Listener(Model):
    """Chooses B if it reads "fever", and otherwise A. It keeps every request."""

    name = "listener"

    def __init__(self):
        self.requests = []

    def gives_probabilities(self, letters):
        return True

    def respond(self, requests):
        self.requests += requests
        for request in requests:
            prompt, letter = request.transcript, "B" if "fever" in request.transcript else "A"
            chances = [0.7 if each == letter else 0.1 for each in request.letters]
            read = request.by_probability
            yield {request: likeliest_letter(prompt, chances) if read else Reply(prompt, letter)}


def ask_again(explorer, **edits):
    for name, value in edits.items():
        find(explorer, name).value = value
    find(explorer, "Ask again").click()
    return text(explorer).partition("saved run.")[2]


@pytest.mark.parametrize(
    ("columns", "options", "told"),
    [
        ({}, {}, []),
        ({}, {"answer_by": "generate", "max_tokens": 7}, []),
        ({"preamble": "Hurry.", "context": "Notes.", "instruction": "Explain."}, {}, []),
        ({"history": ["Well?", "A"], "sample": 2, "sample_temperature": 0.7}, {}, []),
        ({}, {"system_prompt": "Be kind.", "instruction": "Go."}, ["system_prompt", "instruction"]),
        ({"choices": []}, {"temperature": 0.5, "seed": 3}, ["temperature", "seed"]),
    ],
)
def test_an_unedited_question_makes_the_very_same_request(columns, options, told):
    model = Listener()
    table = run(item("Why?", answer="C", **columns), model, **options)
    given = {name: options[name] for name in told}
    said = ask_again(caresnb.explore(table, model=model, ask_options=given, judge="rules"))
    first, second = model.requests
    assert first == second
    assert "differ" not in said


def test_a_variant_is_asked_without_the_notebooks_instruction_if_its_row_was():
    model = Listener()
    table = run(item("Why?", answer="C", probe="sentence_removal"), model)
    ask_again(caresnb.explore(table, model=model, ask_options={"instruction": "Explain."}))
    assert model.requests[0] == model.requests[1]


def test_an_edit_is_asked_scored_and_kept_out_of_the_table():
    model = Listener()
    explorer = caresnb.explore(run(questions("BC"), model), model=model, judge="rules")
    said = ask_again(explorer, Question="With fever?", D="date")
    assert "With fever?\nA. apple\nB. banana\nC. cherry\nD. date" in model.requests[-1].transcript
    assert "The answer moved from A to B." in said
    assert "Right. Chose B; the key is B." in said
    assert "differ" not in said
    assert "Wrong. Chose B; the key is D." in ask_again(explorer, Key="D")
    assert explorer.selection.question.tolist() == ["Question 0?", "Question 1?"]
    explorer.next.click()
    assert (find(explorer, "Question").value, find(explorer, "Key").value) == ("Question 1?", "C")
    assert "With your edit" not in text(explorer)


def test_another_prompt_or_model_is_pointed_out():
    model = Listener()
    table = run(questions("B"), model, system_prompt="Be kind.")
    assert "differ in more than your edit" in ask_again(caresnb.explore(table, model=model))
    said = ask_again(caresnb.explore(table, model="baseline:first"))
    assert "from baseline:first, and the row's is from listener" in said


def test_a_saved_run_is_asked_again_as_its_notebook_asked_it(tmp_path):
    model, data = Listener(), question_file(tmp_path, "B")
    given = {"model": model, "data": data, "system_prompt": "Be kind.", "judge": "rules"}
    audit = caresnb.Audit("explainability", given | {"output_dir": str(tmp_path)}, needs_text=True)
    asking = audit.settings.for_ask | {"instruction": {"choice": "Why?"}}
    table = caresnb.score(caresnb.ask(caresnb.load(data), model, **asking), judge="rules")
    options = audit.for_explore(table, model, instruction={"choice": "Why?"})
    ask_again(caresnb.explore(table, **options))
    ask_again(caresnb.explore(audit.save(table, model), model=model))
    assert model.requests == [model.requests[0]] * 3


def test_a_problem_is_shown_in_the_widget_and_stays_out_of_the_notebooks_warnings():
    def broken(messages):
        raise RuntimeError("the index is gone")

    table = run(questions("B"), Listener())
    explorer = caresnb.explore(table, model="demo", judge="rules")
    assert "needs a live model" in ask_again(explorer, Question="Never recorded?")
    assert "Not answered. The question or one of its" in ask_again(explorer, Question=" ")
    assert not find(explorer, "Ask again").disabled
    assert "gives no probabilities" in ask_again(caresnb.explore(table, model=broken))
    written = run(questions("B"), Listener(), answer_by="generate")
    with warnings.catch_warnings(record=True, action="always") as escaped:
        assert "the index is gone" in ask_again(caresnb.explore(written, model=broken))
    assert not [each for each in escaped if each.category is caresnb.CaresnbWarning]


@pytest.mark.parametrize("model", [None, "recorded"])
def test_without_a_live_model_it_says_what_is_needed(model):
    explorer = caresnb.explore(run(questions("B"), Listener()), model=model)
    assert "This needs a live model" in text(explorer)
