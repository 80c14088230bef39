"""Errors and warnings meant for the person who runs an audit."""

import difflib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from caresnb.redaction import redact

_RECORD: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


class CaresnbError(Exception):
    """A problem that the user can mend. The message names the cause and the cure."""

    def __init__(self, message: object = "") -> None:
        super().__init__(redact(str(message)))

    def _render_traceback_(self) -> list[str]:
        # IPython, and so papermill, shows this in place of a stack trace.
        return [f"{type(self).__name__}: {self}"]


class CaresnbWarning(UserWarning):
    """Something that a reader of the numbers must know. A notebook keeps it in the manifest."""


def warn(message: str) -> None:
    """Issue a `CaresnbWarning`."""
    message = redact(message)
    if (record := _RECORD.get()) is not None:
        record.append(message)
    warnings.warn(message, CaresnbWarning, stacklevel=3)


@contextmanager
def recording() -> Iterator[list[str]]:
    """A list that gains each warning issued within the block. They are still shown."""
    record: list[str] = []
    token = _RECORD.set(record)
    try:
        yield record
    finally:
        _RECORD.reset(token)
        if (outer := _RECORD.get()) is not None:
            outer += record


def suggest(given: object, valid: Iterable[str]) -> str:
    """The second half of a sentence that points to the nearest valid name, or lists them all."""
    names = list(valid)
    nearest = difflib.get_close_matches(str(given).lower(), names, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"use one of {', '.join(names)}."


def require_one_of(what: str, given: object, valid: Iterable[str]) -> None:
    """Raise unless `given` is one of the valid names."""
    names = list(valid)
    if given not in names:
        raise CaresnbError(f"Unknown {what} {given!r}: {suggest(given, names)}")


def refuse_newer(
    source: object, version: int, newest: int, cure: str = "upgrade to use it"
) -> None:
    """Raise if a stored file's format version is past the newest that this release knows."""
    if version > newest:
        raise CaresnbError(
            f"{source} has format {version}, and this release reads up to format {newest}. It was "
            f"written by a newer caresnb: {cure}."
        )
