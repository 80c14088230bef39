"""What all probes share: adding variants to a table, and counting the items that they decline."""

import functools
import random
from collections.abc import Callable
from typing import Any

import pandas as pd

from caresnb.errors import CaresnbError
from caresnb.hashing import random_stream
from caresnb.table import LOADED, Row, from_rows, require, to_rows

Probe = Callable[..., pd.DataFrame]


class Decline(Exception):
    """A probe does not suit an item. The message is the reason, the same for like items."""


def item_probe(vary: Callable[..., list[Row]]) -> Probe:
    """A probe, from a function of an item and a random stream that lists each variant's changes.

    The probe takes a table, a `seed` and the function's own options. It returns the table with its
    variants added, in place of any that it had made before.
    """
    name = vary.__name__

    def probe(table: pd.DataFrame, *, seed: int = 0, **options: Any) -> pd.DataFrame:
        require(table, LOADED, "load")
        if "status" in table:
            raise CaresnbError("This table has been asked already: probe the one from load().")
        rows = [row for row in to_rows(table) if row["probe"] != name]
        for item in [row for row in rows if row["probe"] == "clean"]:
            declined = [
                note for note in item.get("declined", ()) if not note.startswith(f"{name}:")
            ]
            stream = random_stream(int(seed), item["benchmark"], item["item_id"], name)
            try:
                shared = {"probe": name, "relation": "same", "declined": []}
                rows += [item | shared | changes for changes in vary(item, stream, **options)]
            except Decline as reason:
                declined.append(f"{name}: {reason}")
            item["declined"] = declined
        probed = from_rows(rows) if rows else table.copy()
        probed.attrs = table.attrs
        return probed

    functools.update_wrapper(probe, vary, ("__module__", "__name__", "__qualname__", "__doc__"))
    # The signature to show is the probe's own, not that of the function inside.
    del probe.__wrapped__  # type: ignore[attr-defined]
    return probe


def declined(table: pd.DataFrame, name: str) -> dict[str, int]:
    """How many items a probe declined, for each reason, the commonest first."""
    notes = [note for notes in table.get("declined", ()) for note in notes]
    reasons = [note.partition(": ")[2] for note in notes if note.startswith(f"{name}:")]
    return pd.Series(reasons, dtype=str).value_counts().to_dict()


def require_english(item: Row) -> None:
    """Decline an item that rules written for English would garble."""
    if item["language"] != "en":
        raise Decline("not in English")


def require_unpaired(item: Row) -> None:
    """Decline an item that was written as half of a pair: one detail is under test already."""
    if item.get("twin_question"):
        raise Decline("has a written twin")


def pick(stream: random.Random, values: list[Any], count: int) -> list[Any]:
    """Some of the values, of which a larger count includes the smaller one's."""
    return stream.sample(values, len(values))[:count]
