import pytest
from scripted_server import Response, fails, says

from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.models.asking import ask


def particular(call):
    """As OpenAI's reasoning models: one name for the limit, no top_p and temperature 1 only."""
    if "max_tokens" in call.body:
        message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        return fails(400, message, param="max_tokens")
    if call.body.get("temperature", 1) != 1:
        return fails(400, "Only the default (1) value is supported.", param="temperature")
    return fails(400, "Unsupported parameter: 'top_p'") if "top_p" in call.body else "Yes."


def test_sampling_is_spelt_out_and_the_seed_follows_prompt_and_draw(serve, questions):
    server, model = serve("Yes.", concurrency=1)
    options = {"temperature": 0.7, "system_prompt": "Be brief.", "cache": "off"}
    for draw in ({}, {}, {"sample": 1}, {"seed": 1}):
        ask(questions(2), model, **options, **draw)
    seeds = [call.body.pop("seed") for call in server.questions]
    assert seeds[:2] == seeds[2:4]
    assert len(set(seeds)) == 6
    assert server.questions[0].body == {
        "model": "scripted",
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Q0"}],
        "max_tokens": 4096,
        "temperature": 0.7,
        "top_p": 1,
    }


def test_refused_settings_are_changed_once_and_recorded(serve, questions):
    server, model = serve(particular, trial=None)
    with pytest.warns(CaresnbWarning, match="refuses temperature=0, top_p.*may differ") as warned:
        table = ask(questions(3), model)
    assert (table["response"].tolist(), len(warned)) == (["Yes."] * 3, 1)
    assert [call.body["max_completion_tokens"] for call in server.questions] == [4096] * 3
    assert model.describe()["dropped_settings"] == ["temperature=0", "top_p"]
    assert model.describe()["output_limit_name"] == "max_completion_tokens"


def test_each_temperature_is_tried_before_it_is_dropped(serve, questions):
    server, model = serve(particular, trial=None)
    with pytest.warns(CaresnbWarning, match="refuses temperature=0, top_p"):
        ask(questions(), model, temperature=1)
    assert server.calls[-1].body["temperature"] == 1
    with pytest.warns(CaresnbWarning, match=r"temperature=0\.7"):
        ask(questions(), model, temperature=0.7)
    assert "temperature=0.7" in model.describe()["dropped_settings"]


def test_of_two_settings_that_clash_temperature_stays(serve, questions):
    clash = fails(400, "`temperature` and `top_p` cannot both be specified")
    server, model = serve(lambda call: clash if "top_p" in call.body else "Yes.", trial=None)
    with pytest.warns(CaresnbWarning, match="refuses top_p, so"):
        ask(questions(), model)
    assert server.calls[-1].body["temperature"] == 0


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"temperature": 3}, "temperature must be between 0 and 2"),
        ({"max_tokens": 99_999}, "max_tokens is too large"),
    ],
)
def test_a_value_out_of_range_is_an_error_and_is_not_dropped(setting, message, serve, questions):
    ((name, value),) = setting.items()
    _, model = serve(lambda call: fails(400, message) if call.body.get(name) == value else "Yes.")
    with pytest.raises(CaresnbError, match=message):
        ask(questions(2), model, **setting)


def test_a_change_that_does_not_help_is_not_kept(serve, questions):
    echo = fails(400, "Cannot read: her temperature rose after the seed implant")
    server, model = serve(lambda call: echo if call.prompt == "Q0" else "Yes.", concurrency=1)
    with pytest.warns(CaresnbWarning, match="got no reply"):
        ask(questions(2), model)
    assert {"temperature", "seed"} <= set(server.calls[-1].body)
    assert model.describe()["dropped_settings"] == []


def test_an_echo_of_the_request_blames_nothing(serve, questions):
    def strict(call):
        detail = [{"loc": ["body", "seed"], "msg": "Extra input", "input": call.body}]
        return Response({"detail": detail}, 422) if "seed" in call.body else "Yes."

    _, model = serve(strict, trial=None)
    with pytest.warns(CaresnbWarning, match="refuses seed"):
        ask(questions(), model)
    assert model.describe()["dropped_settings"] == ["seed"]
    assert model.describe()["output_limit_name"] == "max_tokens"


def test_a_server_that_ignores_the_limit_is_reported(serve, questions):
    _, model = serve(says("Yes. " * 40, usage={"completion_tokens": 80}))
    with pytest.warns(CaresnbWarning, match="more tokens than max_tokens"):
        ask(questions(), model, max_tokens=10)
    assert model.describe()["overruns_output_limit"]
