"""The functions that run on a worker. A scheduler imports them too, so torch waits until used."""

import importlib.metadata
import threading
import warnings
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.models.base import Batch, Request
from caresnb.models.local.devices import choose_device, choose_dtype
from caresnb.models.local.setup import METHOD_VERSION, Setup

if TYPE_CHECKING:
    from caresnb.models.local.engine import Engine

#: A request with its prompt and the prompt's tokens.
Question = tuple[Request, str, list[int]]

# A worker may have several threads, but a network serves one at a time.
_turn = threading.Lock()
_engines: dict[Setup, "Engine"] = {}


@cache
def version() -> str:
    """The release and method that compute replies in this process."""
    return f"{importlib.metadata.version('caresnb')} (method {METHOD_VERSION})"


def usual_dtype(device: str) -> str:
    """What the dtype `auto` means on this worker."""
    with _turn:
        return choose_dtype("auto", choose_device(device))


def answer(
    setup: Setup, questions: list[Question], client_version: str
) -> tuple[Batch, dict[str, Any], list[str]]:
    """The replies, how they were batched, and any warnings, which only the client can show."""
    if client_version != version():
        raise CaresnbError(
            f"A worker runs caresnb {version()} and this process {client_version}: install the "
            "same one on both."
        )
    with _turn, warnings.catch_warnings(record=True) as caught:
        from caresnb.models.local.jobs import Job

        warnings.simplefilter("always", CaresnbWarning)
        setup = replace(setup, device=choose_device(setup.device))
        engine = _engine(setup)
        replies: Batch = {}
        for batch in engine.run([Job(*question) for question in questions]):
            replies |= batch
    ours = [str(warning.message) for warning in caught if warning.category is CaresnbWarning]
    return replies, {"device": setup.device} | engine.describe(), ours


def _engine(setup: Setup) -> "Engine":
    from caresnb.models.local.engine import Engine
    from caresnb.models.local.weights import load_prompter

    if setup not in _engines:
        # Before the next is loaded, since a card may not hold two.
        _engines.clear()
        setup.checkpoint.require_unchanged()
        _engines[setup] = Engine(setup, load_prompter(setup.checkpoint, setup.remote_code))
    return _engines[setup]
