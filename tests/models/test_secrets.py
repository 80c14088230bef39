"""No key in an error that is shown or saved, and no reply that another user can read."""

import os
import traceback

import nbformat
import pytest
from notebook_tools import path_of
from scripted_server import ScriptedServer, clear_openai_environment

import caresnb
from caresnb import CaresnbError, CaresnbWarning
from caresnb._support.folders import cache_folder
from caresnb.cli import main
from caresnb.redaction import redact
from caresnb.table import make_items

TABLE = make_items("x", [{"item_id": str(n), "question": f"Q{n}"} for n in range(2)])
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


@pytest.mark.parametrize(
    "words",
    [
        "refused SECRET-in-the-environment",
        "refused SECRET-in-the-en...",
        "refused SECRET7",
        "refused SECRET-of-the-database",
        "refused SECRET-1-in-the-file",
        "no route to https://bot:SECRET@host/v1",
        "no route to amqp://bot:p@ss/SECRET@host",
        "GET https://host/v1?alt=json&key=SECRET failed",
        "headers={'Authorization': 'Bearer SECRET'}",
        "Authorization: Basic SECRET",
        '{"x-api-key": "SECRET"}',
        "Cookie: id=1; session=SECRET",
        "host=db password=SECRET",
        "client_secret: SECRET-123",
        "Incorrect key sk-proj-SECRET-abcdefgh",
        "hf_SECRETabcdefghijklm is revoked",
        "denied eyJhbGciOiJI.SECRET.c2ln",
        "denied SECRET0a1b2c3d4e5f60718293",
        "-----BEGIN PRIVATE KEY-----\nSECRET",
    ],
)
def test_a_secret_in_a_models_error_is_neither_shown_nor_stored(words, tmp_path, monkeypatch):
    monkeypatch.setenv("VENDOR_TOKEN", "SECRET-in-the-environment")
    monkeypatch.setenv("PGPASSWORD", "SECRET7")
    monkeypatch.setenv("DATABASE_URL", "postgres://bot:SECRET-of-the-database@db/notes")
    file, name = tmp_path / "bot.py", f"python:{tmp_path / 'bot.py'}:reply"
    start = f"API_KEY = 'SECRET-1-in-the-file'\ndef fail():\n    raise OSError({words!r})\n"
    file.write_text(start + "reply = lambda m: fail() if m[0]['content'] == 'Q0' else 'A'")
    with pytest.warns(CaresnbWarning, match="OSError") as warned:
        table = caresnb.ask(TABLE, name)
    file.write_text(start + "fail()")
    with pytest.raises(CaresnbError, match="OSError") as caught:
        caresnb.load_model(name)
    shown = [table.error[0], warned[0].message, traceback.format_exception(caught.value)]
    assert "SECRET" not in repr(shown)
    assert redact(table.error[0]) == table.error[0]


@pytest.mark.parametrize(
    "words",
    [
        "http://localhost:8000/v1 needs a key that it accepts: set CARESNB_MODEL_API_KEY to one.",
        "KeyError: 'question'; max_tokens=4096; key: aspirin",
        "Saved outputs/demo/safety-1a2b3c4d5e6f for org/task-specific-model-7b@main",
        "Unexpected token: '<'. Basic authentication is false.",
    ],
)
def test_an_ordinary_message_is_left_whole(words, monkeypatch):
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "false")
    monkeypatch.setenv("AUTH_URL", "http://localhost:8000/v1")
    assert str(CaresnbError(words)) == words


def test_the_command_saves_no_address_with_a_password(tmp_path, capsys):
    address = ["-p", "base_url", "http://me:SECRET@127.0.0.1:9/v1"]
    assert main(["audit", "openai:m", "--output-dir", str(tmp_path / "out"), *address]) == 1
    assert "SECRET" not in repr(capsys.readouterr())
    assert not (tmp_path / "out").exists()


def test_the_first_notebook_asks_the_server_that_it_is_given(monkeypatch):
    clear_openai_environment(monkeypatch)
    audits = []
    monkeypatch.setattr(caresnb, "run_audit", lambda model, **given: audits.append(given))
    monkeypatch.setattr(caresnb.views, "show_warnings", lambda: None)
    cells = [c.source for c in nbformat.read(path_of("start"), 4).cells if c.cell_type == "code"]
    with ScriptedServer("B") as server:
        exec(cells[0], names := {})
        names |= {"model": "openai:m", "base_url": server.url}
        for cell in (cells[1], next(cell for cell in cells if "run_audit" in cell)):
            exec(cell, names)
        assert caresnb.ask(TABLE, names["audited"]).response.tolist() == ["B", "B"]
    assert audits[0]["base_url"] == server.url


def open_to_others(*paths):
    return [path.name for path in paths if path.stat().st_mode & 0o077]


@posix
@pytest.mark.parametrize("version", ["", "1"])
def test_a_cache_is_private_and_an_old_one_becomes_so(version):
    def use(version):
        caresnb.ask(TABLE, caresnb.load_model(lambda messages: "A", model_version=version))

    use("1")
    folder = cache_folder()
    paths = [folder, folder / "replies.sqlite"]
    assert open_to_others(*paths) == []
    (aside := folder / "replies.damaged-1.sqlite").touch()
    for path in (*paths, aside):
        path.chmod(0o755)
    use(version)
    assert open_to_others(*paths, aside) == []


@posix
def test_a_folder_with_other_uses_stays_open_but_the_replies_do_not(tmp_path, monkeypatch):
    (tmp_path / "notes.txt").touch()
    tmp_path.chmod(0o755)
    monkeypatch.setenv("CARESNB_CACHE", str(tmp_path))
    for version in ("", "1"):
        caresnb.ask(TABLE, caresnb.load_model(lambda messages: "A", model_version=version))
    paths = [tmp_path, tmp_path / "replies.sqlite", tmp_path / "sessions"]
    assert open_to_others(*paths) == [tmp_path.name]


@posix
def test_another_users_cache_is_not_written_to(monkeypatch):
    model = caresnb.load_model(lambda messages: "A", model_version="1")
    caresnb.ask(TABLE, model)
    monkeypatch.setattr(os, "geteuid", lambda: 54321)
    with pytest.raises(CaresnbError, match=r"belongs to another user.*CARESNB_CACHE"):
        caresnb.ask(TABLE, model)
