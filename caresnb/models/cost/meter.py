"""The count of an audit's requests, which its notebooks share through a log."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from caresnb._support.children import passed_path, passing_path
from caresnb.errors import CapReached, current_role
from caresnb.models.base import Model, Request
from caresnb.models.cost.journal import Journal

_VARIABLE = "CARESNB_METER"


class Meter:
    """One notebook's part of the count. Each line that it logs has a `role` and some amounts.

    Those are `requests` made, and `cached` ones; tokens `read` and `written`; and in a `dry` run,
    the requests that are `possible` and the `room` that all the replies would have.
    """

    def __init__(self, cap: int | None, journal: Journal, log: Path | None, notebook: str) -> None:
        earlier = read_log(log) if log else []
        self.cap, self.journal, self.log, self.notebook = cap, journal, log, notebook
        self.dry = any(line.get("dry") for line in earlier)
        self.spent = sum(line.get("requests", 0) for line in earlier)
        #: In a dry run: the keys of the replies that would be in hand by now.
        self.promised = {key for line in earlier for key in line.get("promised", ())}
        #: In a dry run: whether a reply has been made up, and whether what is asked may rest on it.
        self.guessed = self.depends = False
        #: Whether a counted call is under way. What that asks in turn is a part of it.
        self.busy = False
        self.seen: set[tuple[str, Request]] = set()
        self._lock = threading.RLock()

    def note(self, **line: Any) -> None:
        """Add a line. It is on disk at once, since a kernel can die."""
        with self._lock:
            self.spent += line.get("requests", 0)
            if self.log:
                with self.log.open("a", encoding="ascii") as file:
                    file.write(json.dumps({"notebook": self.notebook} | line) + "\n")

    def take(self, role: str, wanted: int) -> int:
        """Count as many of these requests as the cap allows, before they are made."""
        with self._lock:
            allowed = wanted if self.cap is None else max(0, min(wanted, self.cap - self.spent))
            self.note(role=role, requests=allowed)
        return allowed

    def stop(self) -> CapReached:
        """The error for a request that the cap does not allow."""
        kept = (
            "Every reply is kept: run it again to go on from there, with the same or a higher "
            "max_requests."
            if self.journal.path
            else "With cache=off no reply is kept: raise max_requests, or set cache to use."
        )
        message = f"Stopped in {self.notebook}, as max_requests ({self.cap:,}) is reached. {kept}"
        self.note(stop=message)
        return CapReached(message)


_meter: Meter | None = None


def start_meter(notebook: str, cap: int | None, journal: Journal) -> None:
    """Count from here on, if there is a cap, a stopped audit to go on with, or a shared log."""
    global _meter
    log = passed_path(_VARIABLE)
    if cap is None and not journal.replies:
        journal = Journal(None)
    _meter = Meter(cap, journal, log, notebook) if log or cap is not None or journal.path else None
    if _meter and journal.path:
        _meter.note(journal=str(journal.path))


def finish_meter() -> None:
    """A notebook on its own has saved its run, so there is nothing left to go on with."""
    if _meter and not _meter.log:
        _meter.journal.discard()


def active_meter() -> Meter | None:
    """The meter, unless nothing is being counted."""
    return _meter if _meter and not _meter.busy else None


def dry_run() -> Meter | None:
    """The meter, if no call may be made."""
    return _meter if _meter and _meter.dry else None


def role_of(model: Model) -> str:
    """`model`, `judge` or `writer`."""
    return current_role() or model.bare.loaded_for


@contextmanager
def depending_on_replies() -> Iterator[None]:
    """What is asked within the block is asked only if earlier replies call for it."""
    if not (meter := dry_run()):
        yield
        return
    outer, meter.depends = meter.depends, True
    try:
        yield
    finally:
        meter.depends = outer


@contextmanager
def sharing_log(log: Path, *, dry: bool) -> Iterator[None]:
    """Notebooks that are started within the block, one after another, keep their count here."""
    log.write_text(json.dumps({"dry": dry}) + "\n", encoding="ascii")
    with passing_path(_VARIABLE, log):
        yield


def raise_any_stop() -> None:
    """Within `sharing_log`, raise the error with which a notebook met the cap, if one has."""
    for line in read_log(log) if (log := passed_path(_VARIABLE)) else ():
        if "stop" in line:
            raise CapReached(line["stop"])


def read_log(log: Path) -> list[dict[str, Any]]:
    """The lines that meters have written."""
    return [json.loads(line) for line in log.read_bytes().splitlines()]
