"""A Python function as a model: a user's whole system, retrieval and all."""

import asyncio
import contextlib
import functools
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

_DEEPEST = 6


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
            if request.images and isinstance(error, AttributeError | TypeError):
                cause += (
                    ". With images, a message's content is a list of parts: if the function takes "
                    "text only, set blind to True."
                )
            return Reply(request.transcript, status="error", error=cause)
        if not isinstance(text, str):
            cause = f"The function returned {type(text).__name__}: it must return the reply's text."
            return Reply(request.transcript, status="error", error=cause)
        return Reply(request.transcript, text)


def from_callable(function: Callable[..., Any], version: str) -> FunctionModel:
    """A model from a function, or from any object that can be called."""
    inner = function
    while isinstance(inner, functools.partial):
        inner = inner.func
    named = inner if hasattr(inner, "__qualname__") else type(inner)
    return FunctionModel(function, f"python:{named.__name__}", version, digest(_makeup(function)))


def _makeup(value: Any, depth: int = 0) -> Any:
    """The code and plain settings that tell apart two models from one factory or class."""
    if value is None or isinstance(value, str | bytes | int | float | Path):
        return repr(value)
    if depth > _DEEPEST:
        return None
    code = None
    parts: dict[Any, Any] = {}
    if isinstance(value, tuple):
        parts = dict(enumerate(value))
    elif isinstance(value, functools.partial):
        parts = {"()": value.func, "*": value.args, **value.keywords}
    elif inspect.ismethod(value):
        parts = {0: value.__func__, 1: _attributes(value.__self__)}
    elif inspect.isfunction(value):
        code = _source(value)
        parts = {"=": value.__defaults__, "^": _enclosed(value), **(value.__kwdefaults__ or {})}
    elif callable(value):
        code, parts = _source(type(value)), {0: _attributes(value)}
    return [code, [[name, _makeup(part, depth + 1)] for name, part in parts.items()]]


def _attributes(value: object) -> tuple[Any, ...]:
    return tuple(getattr(value, "__dict__", {}).items())


def _enclosed(function: Any) -> tuple[Any, ...]:
    values = []
    for cell in function.__closure__ or ():
        # A cell is empty until the enclosing function assigns its variable.
        with contextlib.suppress(ValueError):
            values.append(cell.cell_contents)
    return tuple(values)


def _source(value: Any) -> str:
    try:
        return inspect.getsource(value)
    except (OSError, TypeError):
        return f"{value.__module__}.{value.__qualname__}"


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
