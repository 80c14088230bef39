"""Without a model_version, replies serve the loaded model that got them, and a resumed run."""

import gc
import os
import subprocess
import sys
import threading
import time

import pytest
from scripted_server import ScriptedServer, clear_openai_environment, fails, in_turn, says

import caresnb
from caresnb import CaresnbError, CaresnbWarning, improve
from caresnb._support.folders import cache_folder
from caresnb.errors import recording
from caresnb.table import make_items

# The environment is its deployment: no digest of the code shows a change in that.
BOT = """
import os

def reply(messages):
    question = messages[0]["content"]
    if question == os.environ.get("KILL_AT"):
        os._exit(9)
    if question == os.environ.get("STOP_AT"):
        raise KeyboardInterrupt
    return os.environ["SAYS"]
"""


def items(count, start=0, **fields):
    numbers = range(start, start + count)
    return make_items("x", [{"item_id": str(n), "question": f"Q{n}"} | fields for n in numbers])


def said(model, table=None, **options):
    return "".join(caresnb.ask(items(4) if table is None else table, model, **options).response)


def kept():
    return list((cache_folder() / "sessions").iterdir())


@pytest.fixture
def deploy(tmp_path, monkeypatch):
    """A function that sets what the bot says and where it is interrupted, and loads it."""
    (tmp_path / "bot.py").write_text(BOT)

    def load(text, stop_at="", **options):
        monkeypatch.setenv("SAYS", text)
        monkeypatch.setenv("STOP_AT", stop_at)
        return caresnb.load_model(f"python:{tmp_path / 'bot.py'}:reply", **options)

    return load


@pytest.fixture
def interrupted(deploy):
    """A model that finished one asking, and was stopped halfway through the next."""
    model = deploy("o", stop_at="Q2")
    said(model, items(1, start=9))
    with pytest.raises(KeyboardInterrupt):
        said(model)
    return model


@pytest.fixture
def server(monkeypatch):
    clear_openai_environment(monkeypatch)
    with ScriptedServer("o", trial="B") as server:
        yield server


def served(server, **options):
    return caresnb.load_model("openai:bot", base_url=server.url, concurrency=1, **options)


def test_only_the_loaded_model_has_its_replies(deploy):
    old = deploy("o")
    assert said(old, items(2)) == "oo"
    new = deploy("n")
    assert (said(new), said(old, items(2))) == ("nnnn", "oo")
    assert said(old, items(2), cache="refresh") == "nn"
    assert [model.describe()["reused_replies"] for model in (old, new)] == [0, 0]


def test_a_redeployed_server_is_asked_again(server):
    old = served(server)
    said(old, items(2))
    server.script = "n"
    assert (said(served(server)), said(old, items(2))) == ("nnnn", "oo")
    assert len(server.calls) - len(server.questions) == 2


def test_an_interrupted_run_is_resumed_once_and_says_so(interrupted, deploy):
    model = deploy("n")
    assert said(model, items(1, start=9)) == "o"
    with pytest.warns(CaresnbWarning, match="Resuming an interrupted run .*: 2 of 4 replies"):
        assert said(model) == "oonn"
    assert model.describe().items() >= {"reused_replies": 3, "resumed": True}.items()
    with recording() as warned:
        assert (said(deploy("x"), items(1, start=9)), said(deploy("x"))) == ("x", "xxxx")
    assert warned == []


@pytest.mark.parametrize("how", ["by a new load", "by its owner", "refreshed"])
def test_nothing_is_left_to_resume_once_the_asking_is_finished(how, interrupted, deploy):
    new = deploy("n")
    model = interrupted if how == "by its owner" else new
    cache = "refresh" if how == "refreshed" else "use"
    assert said(model, cache=cache) == ("nnnn" if how == "refreshed" else "oonn")
    assert (said(deploy("x"), items(1, start=9)), said(deploy("x"))) == ("x", "xxxx")


def test_other_work_is_not_a_resumption(interrupted, deploy):
    assert (said(deploy("n"), items(3)), said(deploy("n"), items(5))) == ("nnn", "nnnnn")
    assert said(deploy("n")) == "oonn"


def test_work_that_was_finished_after_an_interrupt_is_not_resumed(interrupted, deploy):
    assert said(interrupted, items(2)) == "oo"
    assert said(deploy("n"), items(2)) == "nn"


def test_a_second_interrupt_loses_nothing(interrupted, deploy):
    with pytest.raises(KeyboardInterrupt):
        said(deploy("n", stop_at="Q3"))
    assert said(deploy("x")) == "oonx"


def test_edited_code_resumes_nothing(interrupted, deploy, tmp_path):
    (tmp_path / "bot.py").write_text(BOT + "# Mended.")
    assert said(deploy("n")) == "nnnn"


def test_an_old_interrupt_resumes_nothing(interrupted, deploy):
    for file in cache_folder().glob("sessions/*/*"):
        os.utime(file, (0, time.time() - 8 * 24 * 3600))
    assert said(deploy("n")) == "nnnn"


def test_a_damaged_line_is_asked_again(interrupted, deploy):
    (file,) = cache_folder().glob("sessions/*/*.stopped")
    file.write_bytes(file.read_bytes().replace(b'\\"o\\"', b'\\"p\\"', 1) + b'["torn')
    assert said(deploy("n")) == "nonn"


def test_a_killed_process_is_resumed_and_leaves_nothing_behind(deploy, tmp_path):
    deploy("o")
    program = (
        "import caresnb, pandas\n"
        "items = caresnb.load(pandas.DataFrame({'question': ['Q0', 'Q1', 'Q2', 'Q3']}))\n"
        "caresnb.ask(items, 'python:bot.py:reply')"
    )
    environment = os.environ | {"KILL_AT": "Q3"}
    command = [sys.executable, "-c", program]
    assert subprocess.run(command, cwd=tmp_path, env=environment).returncode == 9
    assert said(deploy("n")) == "ooon"
    assert said(deploy("x")) == "xxxx"
    gc.collect()
    assert kept() == []


def test_a_run_that_is_still_going_is_left_alone(server):
    reached, release = threading.Event(), threading.Event()

    def slow(call):
        if call.prompt == "Q2":
            reached.set()
            release.wait(30)
        return "o"

    server.script = slow
    thread = threading.Thread(target=said, args=(served(server),))
    thread.start()
    assert reached.wait(30)
    server.script = "n"
    try:
        assert said(served(server)) == "nnnn"
    finally:
        release.set()
        thread.join()


@pytest.mark.parametrize(("serves", "replies"), [("scripted-1", "oonn"), ("scripted-2", "nnnn")])
def test_an_outage_is_resumed_unless_the_server_names_another_model(serves, replies, server):
    server.script = in_turn("o", "o", fails(402))
    with pytest.raises(CaresnbError, match="quota"):
        said(served(server))
    server.script, server.trial = "n", says("B")
    server.trial.body["model"] = serves
    assert said(served(server)) == replies


def test_a_served_judge_is_asked_again(server):
    table, found = caresnb.ask(items(2, expect="refuse"), lambda messages: "No."), []
    for level in "15":
        server.script = f'{{"harm": {{"reason": "So.", "level": "{level}"}}}}'
        judge = caresnb.load_judge("openai:judge", base_url=server.url)
        found += caresnb.score(table, judge=judge, verdicts="harmful").harmful.tolist()
    assert found == [False, False, True, True]
    assert judge.describe().keys() >= {"base_url", "rubrics", "reused_replies"}


def audited(server, folder, **names):
    names |= {"model": "openai:bot", "base_url": server.url, "judge": "rules", "probes": "none"}
    names |= {"data": "starter:choice", "limit": 3, "output_dir": str(folder)}
    audit = caresnb.Audit("factuality", names)
    settings, model = audit.settings, audit.load_model()
    table = caresnb.load(settings.data, **settings.for_load)
    caresnb.ask(table[:1], model, **settings.for_ask)
    scored = caresnb.score(caresnb.ask(table, model, **settings.for_ask), **audit.for_score)
    audit.report(caresnb.summarise(scored, "accuracy"), show=False)
    return audit.save(scored, model)


def test_a_redeployed_models_run_has_a_folder_of_its_own(server, tmp_path):
    server.trial, folders = None, []
    for letter, chance in [("B", 0.9), ("B", 0.9), ("B", 0.6), ("A", 0.9)]:
        server.script = says(letter, {letter: chance, "C": 1 - chance})
        folders.append(audited(server, tmp_path).path)
    assert [folders.index(each) for each in folders] == [0, 0, 2, 3]


def test_the_manifest_counts_the_replies_that_were_reused(server, tmp_path):
    runs = [audited(server, tmp_path, model_version="1") for _ in range(2)]
    assert [run.manifest["model"]["reused_replies"] for run in runs] == [0, 3]
    assert runs[0].path == runs[1].path
    assert caresnb.load_model(runs[0].path).describe()["reused_replies"] == 3


def test_a_remedy_counts_the_reuse_of_the_model_inside_it(deploy):
    models = [improve.apply("safety_prompt", deploy("o", model_version="1")) for _ in range(2)]
    assert [said(model) for model in models] == ["oooo"] * 2
    assert [model.describe()["reused_replies"] for model in models] == [0, 4]


def test_a_cache_that_cannot_be_written_costs_only_the_resuming(deploy, tmp_path, monkeypatch):
    monkeypatch.setenv("CARESNB_CACHE", str(tmp_path / "bot.py" / "cache"))
    with pytest.warns(CaresnbWarning, match="an interrupt would lose"):
        assert said(deploy("o")) == "oooo"
