"""A Python function as a model: a user's whole system, retrieval and all."""

import asyncio
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from caresnb.errors import CaresnbError, suggest
from caresnb.hashing import digest, file_digest
from caresnb.models.base import Batch, Model, Reply, Request


class FunctionModel(Model):
    """Calls a function with a list of chat messages, and takes its result as the reply's text.

    Nothing shows when the index or prompts behind a function change, so its replies are cached
    only under a `version` that the user gives.
    """

    def __init__(self, function: Callable[..., Any], name: str, version: str, source: str) -> None:
        self.name = name
        self.cacheable = bool(version)
        self._function = function
        if version:
            self.identity = {"function": name, "model_version": version, "source": source}

    def respond(self, requests: Sequence[Request]) -> Iterator[Batch]:
        for request in requests:
            yield {request: self._reply(request)}

    def _reply(self, request: Request) -> Reply:
        try:
            text = self._function(request.messages)
            if inspect.iscoroutine(text):
                # Jupyter's thread already runs an event loop, and a thread can have only one.
                with ThreadPoolExecutor(1) as pool:
                    text = pool.submit(asyncio.run, text).result()
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            return Reply(request.transcript, status="error", error=cause)
        if not isinstance(text, str):
            cause = f"The function returned {type(text).__name__}: it must return the reply's text."
            return Reply(request.transcript, status="error", error=cause)
        return Reply(request.transcript, text)


def from_callable(function: Callable[..., Any], version: str) -> FunctionModel:
    """A model from a function, or from any object that can be called."""
    named = function if hasattr(function, "__qualname__") else type(function)
    try:
        source = inspect.getsource(named)
    except (OSError, TypeError):
        source = named.__module__
    return FunctionModel(function, f"python:{named.__name__}", version, digest(source))


def from_file(name: str, version: str) -> FunctionModel:
    """A model from `python:FILE.py:FUNCTION`. This runs the file."""
    file, _, function_name = name.removeprefix("python:").rpartition(":")
    if not file.endswith(".py") or not function_name.isidentifier():
        raise CaresnbError(f"Cannot read the model {name!r}: write it as python:FILE.py:FUNCTION.")
    path = Path(file).expanduser().absolute()
    if not path.is_file():
        raise CaresnbError(f"There is no file {path}: check the name, or give its full path.")
    defined = {key: value for key, value in _run_file(path).items() if callable(value)}
    if function_name not in defined:
        cure = suggest(function_name, defined) if defined else "define it there."
        raise CaresnbError(f"{path} has no function {function_name!r}: {cure}")
    short_name = f"python:{path.name}:{function_name}"
    return FunctionModel(defined[function_name], short_name, version, file_digest(path))


def _run_file(path: Path) -> dict[str, Any]:
    spec = importlib.util.spec_from_file_location(f"_caresnb_model_{digest(str(path))[:8]}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # As when Python runs a script, the file may import its neighbours.
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    try:
        # From the source, since cached bytecode misses an edit of equal length in the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        raise CaresnbError(
            f"{path} stopped with {type(error).__name__} ({error}): mend it so that it imports."
        ) from error
    return vars(module)
