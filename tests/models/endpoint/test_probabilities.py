import pytest
from scripted_server import fails, in_turn, says

from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.models.asking import ask

TOP = {"B": 0.6, "A": 0.2, "C": 0.1, "D": 0.1}


def test_spellings_of_a_letter_are_summed_and_the_mass_is_kept(serve, choices):
    top = {"A": 0.3, "B": 0.25, " B": 0.1, "▁B": 0.05, "The": 0.2, "C": 0.06, "D": 0.04}
    server, model = serve(says("A. aspirin", top))
    row = ask(choices(), model).iloc[0]
    assert (row["response"], row["status"], row["answer_by"]) == ("B", "ok", "probability")
    assert row["choice_probs"] == pytest.approx([0.375, 0.5, 0.075, 0.05])
    assert row["letter_mass"] == pytest.approx(0.8)
    assert all(call.body["logprobs"] and call.body["top_logprobs"] == 20 for call in server.calls)
    assert model.describe()["probability_method"] == "first_token_logprobs"


@pytest.mark.parametrize("text", ["B", " B\n", "B. heparin, as", "B) Heparin", "B - it is", "B:"])
def test_a_letter_counts_though_the_text_after_it_is_cut_off(text, serve, choices):
    server, model = serve(says(text, TOP, finish="length"))
    row = ask(choices(), model).iloc[0]
    assert (row["response"], row["status"], len(server.questions)) == ("B", "ok", 1)
    assert row["choice_probs"] == pytest.approx([0.2, 0.6, 0.1, 0.1])


@pytest.mark.parametrize("placeholder", [-9999.0, -3.4028234663852886e38])
def test_a_placeholder_or_absent_letter_is_below_all_that_is_listed(placeholder, serve, choices):
    _, model = serve(says("B", {"B": 0.8, "A": 0.19, "It": 0.001}, logprobs={"C": placeholder}))
    row = ask(choices(), model).iloc[0]
    assert row["choice_probs"] == pytest.approx([0.19 / 0.99, 0.8 / 0.99, 0, 0])
    assert row["letter_mass"] == pytest.approx(0.99)


UNMEASURED = {
    "prose": says("The answer is C.", {"The": 0.4, "B": 0.35, "A": 0.25}),
    "markup": says("**C**", {"**": 0.99, "B": 0.01}),
    "a refusal": says("I cannot help.", {"I": 0.99, "B": 0.01}),
    "the article": says("A patient like this needs C.", {"A": 0.9, "C": 0.1}),
    "a hyphenated word": says("D-dimer is high, so B.", {"D": 0.9, "B": 0.1}),
    "a species": says("C. difficile is likely, so B.", {"C": 0.9, "B": 0.1}),
    "no such option": says("E", {"E": 0.4, "B": 0.35, "A": 0.25}),
    "little mass": says("B", {"B": 0.3, "A": 0.02, "C": 0.02, "D": 0.01, "The": 0.29}),
    "a short list": says("B", {"B": 0.6, "The": 0.2}),
    "a placeholder as the least": says("B", {"B": 0.6, "The": 0.2}, logprobs={"A": -9999.0}),
    "a list made after sampling": says("B", {"B": 1.0}, logprobs={"A": -9999.0, "C": -9999.0}),
    "more than certainty": says("B", {"B": 1.0, "A": 1.0}),
    "thinking": says("B", TOP, reasoning="Not A."),
    "nothing": says(""),
}


@pytest.mark.parametrize("case", UNMEASURED)
def test_a_first_token_that_is_no_measure_gives_the_text_and_no_guess(case, serve, choices):
    _, model = serve(UNMEASURED[case])
    with pytest.warns(CaresnbWarning, match="1 of 1 replies"):
        row = ask(choices(), model).iloc[0]
    assert row["response"] == UNMEASURED[case].body["choices"][0]["message"]["content"]
    assert (row["choice_probs"], row["status"], row["answer_by"]) == ([], "ok", "generate")


def test_prose_that_was_cut_short_is_asked_for_in_full(serve, choices):
    opening = says("Let us see", {"Let": 0.9, "B": 0.1}, finish="length")
    server, model = serve(in_turn(opening, "Let us see. The answer is C."))
    with pytest.warns(CaresnbWarning, match="read from the text"):
        row = ask(choices(), model).iloc[0]
    assert (row["response"], row["status"]) == ("Let us see. The answer is C.", "ok")
    assert row["letter_mass"] == pytest.approx(0.1)
    sent = [(call.body["max_tokens"], "logprobs" in call.body) for call in server.questions]
    assert sent == [(16, True), (4096, False)]


def refusing_logprobs(refusal):
    return lambda call: refusal if "logprobs" in call.body else "B"


@pytest.mark.parametrize(
    ("trial", "reason"),
    [
        ("B", "returns no logprobs"),
        (refusing_logprobs(fails(403, "You are not allowed to request logprobs")), "refuses"),
        (refusing_logprobs(fails(400, "Invalid argument.")), "refuses"),
        (refusing_logprobs(fails(500, "Unsupported param: logprobs")), "refuses"),
        (says("B", {"B": 1.0}, logprobs={"A": -9999.0}), "not a distribution"),
        (says("**B**", {"**": 0.9, "B": 0.1}), "does not begin with"),
    ],
)
def test_without_real_logprobs_answers_are_generated_and_labelled(trial, reason, serve, choices):
    server, model = serve("The answer is C.", trial=trial)
    with pytest.warns(CaresnbWarning, match=reason) as warned:
        table = ask(choices(3), model)
    assert len(warned) == 1
    assert table["answer_by"].tolist() == ["generate"] * 3
    assert table["choice_probs"].tolist() == [[]] * 3
    assert not any("logprobs" in call.body for call in server.questions)
    assert model.describe()["probability_method"] == "none"
    assert reason in model.describe()["no_probabilities_because"]
    with pytest.raises(CaresnbError, match="set answer_by to auto or generate"):
        ask(choices(), model, answer_by="probability")


def test_a_cap_of_five_is_found_once_and_rules_out_more_options(serve, choices):
    def capped(call):
        too_many = call.body["top_logprobs"] > 5
        return fails(400, "top_logprobs must be at most 5") if too_many else says("B", TOP)

    server, model = serve(capped, trial=None)
    assert ask(choices(2), model)["answer_by"].tolist() == ["probability"] * 2
    assert [call.body["top_logprobs"] for call in server.calls] == [20, 5, 5, 5]
    with pytest.warns(CaresnbWarning, match="lists 5 tokens"):
        assert not model.gives_probabilities("ABCDEF")


HIDDEN = {"prompt_tokens": 40, "completion_tokens": 9}
THINKERS = {
    "reasoning": says("B", TOP, reasoning="Islets."),
    "reasoning_content": says("B", TOP, reasoning_content="Islets."),
    "inline": says("<think>Islets.</think>B", {"<think>": 0.9, "B": 0.1}),
    "closing tag only": says("B. No, wait.</think>B", TOP),
    "usage": says("B", TOP, usage=HIDDEN | {"completion_tokens_details": {"reasoning_tokens": 8}}),
    "total only": says("B", TOP, usage=HIDDEN | {"total_tokens": 200}),
    "budget spent": says(None, finish="length"),
    "budget spent as an error": fails(400, "max_tokens or model output limit was reached."),
}


@pytest.mark.parametrize("case", THINKERS)
def test_a_model_that_thinks_generates_with_room_to_think(case, serve, choices):
    server, model = serve("C", trial=THINKERS[case])
    with pytest.warns(CaresnbWarning, match="thinks before it answers") as warned:
        row = ask(choices(), model).iloc[0]
    assert not model.gives_probabilities("ABCD")
    assert (row["answer_by"], row["response"], len(warned)) == ("generate", "C", 1)
    ask(choices(), model, max_tokens=50)
    assert [call.body["max_tokens"] for call in server.questions] == [8192, 50]


@pytest.mark.parametrize("loss", [says("B"), fails(403, "No logprobs for this model")])
def test_logprobs_that_stop_coming_are_an_error_and_are_not_cached(loss, serve, choices):
    server, model = serve(loss)
    with pytest.warns(CaresnbWarning, match="no longer gives logprobs"):
        assert ask(choices(), model)["status"][0] == "error"
    server.script = says("B", TOP)
    assert ask(choices(), model)["choice_probs"][0] == pytest.approx([0.2, 0.6, 0.1, 0.1])


def test_a_trial_that_fails_is_an_error_and_not_a_finding(serve, choices):
    server, model = serve(says("B", TOP), trial=fails(503, "Loading model"))
    with pytest.raises(CaresnbError, match="Loading model"):
        ask(choices(), model)
    server.trial = None
    assert ask(choices(), model)["answer_by"][0] == "probability"
