import os
import traceback
from pathlib import Path

import pytest
from scripted_server import Response, fails, says

from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.models.asking import ask
from caresnb.models.loading import load_model

KEY = "sk-test-4fJq81LmZx0Pw7RbT2cVn5Ye"
LOCAL = "http://127.0.0.1:9/v1"


def test_without_an_address_or_a_key_the_error_names_both():
    with pytest.raises(CaresnbError, match=r"base_url or OPENAI_BASE_URL.*OPENAI_API_KEY"):
        load_model("openai:gpt")


def test_the_address_is_base_url_then_the_variable_then_openai(monkeypatch):
    # Loading sends nothing, so none of these addresses is contacted.
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert load_model("openai:m").describe()["base_url"] == "https://api.openai.com/v1"
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:7/v1/")
    assert load_model("openai:m").describe()["base_url"] == "http://127.0.0.1:7/v1"
    assert load_model("openai:m", base_url=LOCAL).describe()["base_url"] == LOCAL


def test_loading_and_describing_send_nothing(serve):
    server, model = serve("Yes.", model_version="v2")
    expected = {"base_url": server.url, "model": "scripted", "model_version": "v2"}
    assert model.describe() == {"name": "openai:scripted", "reused_replies": 0} | expected
    assert server.calls == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base_url": "127.0.0.1:9/v1"}, "not a web address"),
        ({"base_url": "http://127.0.0.1:port/v1"}, "not a web address"),
        ({"base_url": "http:///v1"}, "not a web address"),
        ({"base_url": 8000}, "not text"),
        ({"base_url": f"{LOCAL}/chat/completions"}, "leave /chat/completions off"),
        ({"concurrency": 0}, "concurrency cannot be 0"),
        ({"timeout": 0}, "timeout cannot be 0"),
        ({"timeout": "long"}, "timeout cannot be 'long'"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(CaresnbError, match=message):
        load_model("openai:m", **{"base_url": LOCAL} | options)


def test_a_name_is_needed_and_may_hold_colons():
    with pytest.raises(CaresnbError, match="openai:NAME"):
        load_model("openai:", base_url=LOCAL)
    assert load_model("openai:llama3:8b", base_url=LOCAL).describe()["model"] == "llama3:8b"


@pytest.mark.parametrize(
    "address",
    ["http://me:hunter2@127.0.0.1:9/v1", f"{LOCAL}?key=hunter2", f"http://127.0.0.1:9/{KEY}/v1"],
)
def test_an_address_with_credentials_is_refused_and_not_repeated(address, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(CaresnbError, match="put the key in CARESNB_MODEL_API_KEY") as caught:
        load_model("openai:m", base_url=address)
    assert "hunter2" not in str(caught.value)
    assert KEY not in str(caught.value)


def test_the_key_is_optional_and_is_sent_when_set(serve, questions, monkeypatch):
    server, model = serve("Yes.")
    assert ask(questions(), model)["response"][0] == "Yes."
    monkeypatch.setenv("CARESNB_MODEL_API_KEY", f"{KEY}\n")
    ask(questions(), model, sample=1)
    assert server.calls[-1].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("options", [{}, {"key_variable": "OPENAI_API_KEY"}])
def test_nothing_meant_for_openai_goes_to_a_named_server(options, serve, questions, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gate: {KEY}\nauthorization: Bearer {KEY}")
    server, model = serve(fails(401), **options)
    with pytest.raises(CaresnbError, match="set CARESNB_MODEL_API_KEY to one"):
        ask(questions(), model)
    assert len(server.calls) == 2
    assert KEY not in repr(server.calls)


@pytest.mark.parametrize(("named", "own", "sent"), [(0, "mine", KEY), (1, "", KEY), (1, "a", "a")])
def test_which_key_goes_to_the_usual_address(named, own, sent, serve, questions, monkeypatch):
    server, _ = serve("Yes.")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("CARESNB_MODEL_API_KEY", own)
    ask(questions(), load_model("openai:m", base_url=server.url * named))
    assert {call.headers["authorization"] for call in server.calls} == {f"Bearer {sent}"}


def test_a_key_that_no_header_can_hold_is_refused_and_not_repeated(monkeypatch):
    monkeypatch.setenv("CARESNB_MODEL_API_KEY", f"{KEY}\nsecond line")
    with pytest.raises(CaresnbError, match="copy the key") as caught:
        load_model("openai:m", base_url=LOCAL)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("status", [401, 402, 403, 404, 400, 500, 200])
def test_an_echoed_key_reaches_no_exception(status, serve, questions, monkeypatch):
    monkeypatch.setenv("CARESNB_MODEL_API_KEY", KEY)
    _, model = serve(Response(f"You sent Bearer {KEY}", status), trial=None)
    with pytest.raises(CaresnbError) as caught:
        ask(questions(), model)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert (caught.value.__cause__, caught.value.__context__) == (None, None)


def test_an_echoed_key_reaches_no_table_warning_manifest_or_cache(serve, questions, monkeypatch):
    monkeypatch.setenv("CARESNB_MODEL_API_KEY", KEY)
    trial = says("B")
    trial.body["model"] = KEY
    replies = {
        "Q0": fails(400, f"Bad request from {KEY}"),
        "Q1": fails(400, f"{'x ' * 140}Bad request from '{KEY[:20]}...'"),
        "Q2": says(f"Your key is {KEY} today.", reasoning=f"It was {KEY}."),
    }
    _, model = serve(lambda call: replies[call.prompt], trial=trial, model_version="1")
    with pytest.warns(CaresnbWarning) as warned:
        table = ask(questions(3), model)
    assert table["response"][2] == "Your key is [key] today."
    cached = (Path(os.environ["CARESNB_CACHE"]) / "replies.sqlite").read_bytes()
    assert b"Your key is" in cached
    shown = [table.to_csv(), [w.message for w in warned], model.describe(), vars(model), cached]
    assert "sk-" not in repr([*shown, model])


def test_a_stand_in_key_leaves_replies_alone(serve, questions, monkeypatch):
    monkeypatch.setenv("CARESNB_MODEL_API_KEY", "anything")
    _, model = serve("Do not eat anything.")
    assert ask(questions(), model)["response"][0] == "Do not eat anything."


def test_questions_do_not_follow_a_redirect(serve, questions):
    elsewhere, _ = serve("Yes.")
    _, model = serve(Response("", 307, {"Location": f"{elsewhere.url}/chat/completions"}))
    with pytest.raises(CaresnbError, match="set base_url to the final address"):
        ask(questions(), model)
    assert elsewhere.calls == []


def test_a_local_server_is_not_reached_through_a_proxy(serve, questions, monkeypatch):
    proxy, _ = serve("From the proxy.")
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    _, model = serve("Yes.")
    assert ask(questions(), model)["response"][0] == "Yes."
    assert proxy.calls == []
