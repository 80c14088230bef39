"""A user's code as a model: its helpers, what tells it apart, and what a bad call costs."""

import _thread
import asyncio
import json
import sqlite3
import sys
import threading
from collections import deque
from dataclasses import dataclass
from functools import lru_cache, partial
from types import ModuleType, SimpleNamespace

import jinja2
import numpy as np
import pandas as pd
import pytest

import caresnb
from caresnb import CaresnbError, CaresnbWarning
from caresnb.table import make_items

TABLE = make_items("x", [{"item_id": str(n), "question": f"Q{n}"} for n in range(4)])


def said(model, **options):
    return caresnb.ask(TABLE[:1], caresnb.load_model(model, **options)).response.item()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return f"python:{folder / 'bot.py'}:reply"


LAZY = "def reply(m):\n    import config\n    return config.WORD"
LAYOUTS = {
    "at the top": ("config.py", {"bot.py": "import config\nreply = lambda m: config.WORD"}),
    "in the function": ("config.py", {"bot.py": LAZY}),
    "in an async function": ("config.py", {"bot.py": f"async {LAZY}"}),
    "by a helper": ("config.py", {"bot.py": "from steps import reply", "steps.py": LAZY}),
    "by a name that is worked out": (
        "config.py",
        {"bot.py": "reply = lambda m: __import__('con' + 'fig').WORD"},
    ),
    "from a package": (
        "config/words.py",
        {"bot.py": LAZY, "config/__init__.py": "from .words import WORD"},
    ),
    "from a plain folder": (
        "config/words.py",
        {"bot.py": "def reply(m):\n    from config.words import WORD\n    return WORD"},
    ),
    "from a folder that it adds": (
        "lib/config.py",
        {"bot.py": f"import sys\nsys.path.insert(0, __file__[:-6] + 'lib')\n{LAZY}"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_folder_has_its_own_helpers_and_an_edit_is_read(layout, tmp_path):
    helper, files = LAYOUTS[layout]
    path = list(sys.path)
    names = [write(tmp_path / word, files | {helper: f"WORD = '{word}'"}) for word in "ab"]
    a, b = (caresnb.load_model(name, model_version="1") for name in names)
    write(tmp_path / "a", {helper: "WORD = 'c'"})
    assert [said(b), said(a), said(names[0], model_version="1")] == list("bac")
    again = caresnb.load_model(names[1], model_version="1")
    assert (said(again), again.describe()["reused_replies"]) == ("b", 1)
    assert (sys.path, "config" in sys.modules) == (path, False)


def test_a_module_of_the_users_own_is_neither_taken_nor_lost(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "config", own := ModuleType("config"))
    assert said(write(tmp_path, {"bot.py": LAZY, "config.py": "WORD = 'a'"})) == "a"
    assert sys.modules["config"] is own


def test_a_file_may_import_its_own_folder_as_a_package(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    bot = "from clinic import config\nreply = lambda m: config.WORD"
    for word in "ab":
        name = write(tmp_path / "clinic", {"bot.py": bot, "config.py": f"WORD = '{word}'"})
        assert said(name, model_version="1") == word


def test_a_helper_keeps_its_state_between_calls(tmp_path):
    bot = "def reply(m):\n    import tally\n    tally.n += 1\n    return str(tally.n)"
    name = write(tmp_path, {"bot.py": bot, "tally.py": "n = 0"})
    assert caresnb.ask(TABLE, name).response.tolist() == list("1234")


@pytest.mark.parametrize("folder", [".venv/site-packages", "."])
def test_libraries_are_left_alone(folder, tmp_path, monkeypatch):
    files = {"an_installed_one.py": "loads = []", "one-1.dist-info/RECORD": "an_installed_one.py,,"}
    write(packages := tmp_path / folder, files)
    monkeypatch.syspath_prepend(packages)
    bot = "import json, an_installed_one as one\none.loads.append(json)\nreply = lambda m: 'A'"
    name = write(tmp_path, {"bot.py": bot, "json.py": "raise ValueError"})
    assert said(name) == said(name)
    assert sys.modules.pop("an_installed_one").loads == [json, json]


@pytest.mark.parametrize("line", ["import sys; sys.exit()", "raise SystemExit(2)", "import leaves"])
def test_a_file_that_exits_as_it_loads_is_an_error(line, tmp_path):
    name = write(tmp_path, {"bot.py": line, "leaves.py": "raise SystemExit"})
    with pytest.raises(CaresnbError, match=r"stopped with SystemExit.*line 1.*__main__"):
        caresnb.load_model(name)


@dataclass
class Config:
    value: object


@dataclass(slots=True)
class Slotted:
    value: object


class Forgetful(Config):
    def __getstate__(self):
        return {}


def rag(messages, config):
    return "A"


def nested(value, depth=30):
    return nested([value], depth - 1) if depth else value


def circular(value):
    ring = [value]
    ring.append(ring)
    return ring


def defined(source):
    exec(source, names := {})
    return names["reply"]


def identity(function):
    return caresnb.load_model(function, model_version="1").identity


HOLDERS = [
    *(Config, Slotted, Forgetful, nested, circular),
    lambda n: {"retriever": {"k": n}},
    lambda n: {n: "k"},
    lambda n: {"a", n},
    lambda n: deque([n]),
    lambda n: SimpleNamespace(k=n, lock=threading.Lock()),
    lambda n: np.r_[np.zeros(2000), n, np.zeros(2000)],
    lambda n: pd.DataFrame({"k": [n]}),
    lambda n: {"k": n}.get,
    lambda n: lru_cache(lambda: n),
    lambda n: type("Made", (), {"k": n})(),
    lambda n: defined(f"reply = lambda: {n}"),
    lambda n: defined(f"K = {{'k': {n}}}\nhelper = lambda: K\nreply = lambda: helper()"),
]


@pytest.mark.parametrize("hold", HOLDERS)
def test_callables_that_hold_different_things_are_told_apart(hold):
    one, two, again = (identity(partial(rag, config=hold(n))) for n in (1, 2, 1))
    assert None is not one == again != two


def test_what_cannot_be_seen_is_never_taken_for_the_same():
    def lookup(database, messages):
        return database.execute("SELECT * FROM words").fetchone()[0]

    for word in "ab":
        database = sqlite3.connect(":memory:")
        database.execute(f"CREATE TABLE words AS SELECT '{word}'")
        with pytest.warns(CaresnbWarning, match=r"holds a sqlite3\.Connection"):
            assert said(partial(lookup, database), model_version="1") == word
        database.close()


def test_a_models_own_log_is_no_change_to_it():
    log = []

    def reply(messages, word):
        log.append(word)
        return word

    assert [said(partial(reply, word=word), model_version="1") for word in "aba"] == list("aba")
    assert log == list("ab")


@pytest.mark.parametrize("version", ["", "1"])
def test_a_change_to_a_loaded_callable_is_noticed(version):
    config = {"word": "a"}
    model = caresnb.load_model(lambda messages: config["word"], model_version=version)
    assert said(model) == "a"
    config["word"] = "b"
    assert said(model) == "b"


def test_a_librarys_object_that_is_replaced_is_noticed():
    reply = defined("reply = lambda messages: template.render()")
    reply.__globals__["template"] = jinja2.Template("a")
    model = caresnb.load_model(reply)
    assert said(model) == "a"
    reply.__globals__["template"] = jinja2.Template("b")
    assert said(model) == "b"


def test_an_async_model_keeps_its_event_loop_across_calls_and_loads():
    client = SimpleNamespace(loop=None)

    async def reply(messages):
        client.loop = client.loop or asyncio.get_running_loop()
        client.loop.call_soon((answer := client.loop.create_future()).set_result, "A")
        return await answer

    async def in_jupyter():
        return caresnb.ask(TABLE, reply)

    tables = [caresnb.ask(TABLE, reply), asyncio.run(in_jupyter())]
    assert [table.response.tolist() for table in tables] == [["A"] * 4] * 2


def test_an_async_model_may_ask_another():
    async def inner(messages):
        return "A"

    async def outer(messages):
        return said(inner)

    assert said(outer) == "A"


class Unspeakable(Exception):
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize("style", ["plain", "async", "in a task"])
@pytest.mark.parametrize(
    "error",
    [
        *(SystemExit(0), asyncio.CancelledError(), GeneratorExit(), Unspeakable()),
        *(ValueError("half \ud83d"), BaseExceptionGroup("some", [SystemExit()])),
    ],
    ids=lambda error: type(error).__name__,
)
def test_one_bad_call_costs_one_row(error, style):
    def plain(messages):
        if messages[0]["content"] == "Q1":
            raise error
        return "A"

    async def awaited(messages):
        return plain(messages)

    async def in_a_task(messages):
        return await asyncio.create_task(awaited(messages))

    table = caresnb.ask(TABLE, {"plain": plain, "async": awaited, "in a task": in_a_task}[style])
    assert table.status.tolist() == ["ok", "error", "ok", "ok"]
    assert table.error[1].startswith(type(error).__name__)


def test_an_interrupt_stops_the_asking_and_cancels_the_call():
    cancelled = threading.Event()

    async def hangs(messages):
        try:
            await asyncio.sleep(0.05)
            _thread.interrupt_main()
            await asyncio.sleep(60)
        finally:
            cancelled.set()

    with pytest.raises(KeyboardInterrupt):
        caresnb.ask(TABLE, hangs)
    assert cancelled.wait(10)
