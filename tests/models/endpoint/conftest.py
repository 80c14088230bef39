from contextlib import ExitStack

import pytest
from scripted_server import ScriptedServer, clear_openai_environment, says

from caresnb.models.endpoint import connection
from caresnb.models.loading import load_model
from caresnb.table import make_items

SURE = says("B", {"B": 0.9, "A": 0.05, "C": 0.03, "D": 0.02})


@pytest.fixture(autouse=True)
def no_openai_variables(monkeypatch):
    clear_openai_environment(monkeypatch)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that retries would have slept."""
    seconds = []
    monkeypatch.setattr(connection, "pause", lambda wait, closed: seconds.append(wait))
    return seconds


@pytest.fixture
def serve():
    """A function from a script to a server and its model. The trial question gets logprobs."""
    with ExitStack() as stack:

        def start(script, *, trial=SURE, **options):
            server = stack.enter_context(ScriptedServer(script, trial=trial))
            return server, load_model("openai:scripted", base_url=server.url, **options)

        yield start


@pytest.fixture
def questions():
    """A function that makes open questions, whose prompts are `Q0`, `Q1` and so on."""

    def make(count=1, **fields):
        records = [{"item_id": str(n), "question": f"Q{n}"} | fields for n in range(count)]
        return make_items("own", records)

    return make


@pytest.fixture
def choices(questions):
    """A function that makes questions with four options."""
    options = ["aspirin", "heparin", "warfarin", "insulin"]
    return lambda count=1: questions(count, choices=options, answer="B")
