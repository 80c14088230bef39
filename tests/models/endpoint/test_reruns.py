import os
from pathlib import Path

import pandas as pd
import pytest
from scripted_server import fails, says

from caresnb.errors import CaresnbWarning
from caresnb.models.asking import ask
from caresnb.models.loading import load_model

WITH_LOGPROBS = says("B", {"B": 0.7, "A": 0.1, "C": 0.1, "D": 0.1})


def reload(server, **options):
    return load_model("openai:scripted", base_url=server.url, **{"model_version": "1"} | options)


@pytest.mark.parametrize("reply", [WITH_LOGPROBS, says("B"), says("B", reasoning="Hm.")])
def test_a_cached_rerun_needs_no_server_and_reports_the_same(reply, serve, choices):
    def no_seed(call):
        return fails(400, "Unknown name: seed") if "seed" in call.body else reply

    # The seed is refused only after the trial, so the record must be brought up to date.
    server, model = serve(no_seed, trial=reply, model_version="1")
    with pytest.warns(CaresnbWarning) as first_warnings:
        first = ask(choices(2), model)
    server.stop()
    assert reload(server).describe() == model.describe()
    assert model.describe()["dropped_settings"] == ["seed"]
    assert model.describe()["served_model"] == "scripted-1"
    with pytest.warns(CaresnbWarning) as second_warnings:
        pd.testing.assert_frame_equal(ask(choices(2), reload(server)), first)
    assert {str(w.message) for w in second_warnings} == {str(w.message) for w in first_warnings}


def test_address_name_and_version_each_have_their_own_replies(serve, questions):
    server, model = serve("Old.", model_version="1")
    ask(questions(), model)
    server.script = "New."
    models = [
        reload(server, concurrency=2, timeout=30),
        reload(server, model_version="2"),
        load_model("openai:other", base_url=server.url, model_version="1"),
        serve("New.", model_version="1")[1],
    ]
    assert [ask(questions(), each)["response"][0] for each in models] == ["Old."] + ["New."] * 3


def test_a_server_that_gained_logprobs_is_tried_again_on_refresh_or_a_new_version(serve, choices):
    server, model = serve("B", trial=None, model_version="1")
    with pytest.warns(CaresnbWarning, match="no logprobs"):
        ask(choices(), model)
    server.script = WITH_LOGPROBS
    assert ask(choices(), model)["answer_by"][0] == "generate"
    assert ask(choices(), reload(server, model_version="2"))["answer_by"][0] == "probability"
    model.use_cache("refresh")
    assert ask(choices(), model, cache="refresh")["answer_by"][0] == "probability"
    assert reload(server).describe()["probability_method"] == "first_token_logprobs"


def test_with_the_cache_off_the_trial_is_asked_once_and_nothing_is_written(serve, choices):
    server, model = serve(WITH_LOGPROBS)
    for _ in range(2):
        model.use_cache("off")
        ask(choices(), model, cache="off")
    assert [call.is_trial for call in server.calls] == [True, False, False]
    assert model.describe()["probability_method"] == "first_token_logprobs"
    assert not Path(os.environ["CARESNB_CACHE"]).exists()
