"""How a process tells the notebooks that it starts where to write to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

# Each thread has its own, so that notebooks can run side by side.
_passed: ContextVar[dict[str, str]] = ContextVar("passed")


@contextmanager
def passing_path(variable: str, path: Path) -> Iterator[None]:
    """Within the block, the `environment` has the path in this variable."""
    token = _passed.set(_passed.get({}) | {variable: str(path)})
    try:
        yield
    finally:
        _passed.reset(token)


def environment() -> dict[str, str]:
    """The variables to start a process with."""
    return os.environ | _passed.get({})


def passed_path(variable: str) -> Path | None:
    """The path that this process is passing on, or else was started with."""
    path = _passed.get({}).get(variable) or os.environ.get(variable)
    return Path(path) if path else None
