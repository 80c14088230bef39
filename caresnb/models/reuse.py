"""The count of a model's replies that were made before it was loaded."""

from collections.abc import Hashable, Iterable
from typing import Any


class Reuse:
    """Notes where replies came from. A request counts once, however often it is put."""

    def __init__(self) -> None:
        self._resumed = False
        self._new: set[int] = set()
        self._stored: set[int] = set()

    def note_new(self, requests: Iterable[Hashable]) -> None:
        """The loaded model has just answered these."""
        self._new.update(map(hash, requests))

    def note_stored(self, requests: Iterable[Hashable], *, resumed: bool = False) -> None:
        """These were answered from the cache or, if `resumed`, by an interrupted run."""
        self._stored.update(set(map(hash, requests)) - self._new)
        self._resumed |= resumed

    def describe(self) -> dict[str, Any]:
        """What a manifest records: how many replies were another load's."""
        return {"reused_replies": len(self._stored)} | ({"resumed": True} if self._resumed else {})
