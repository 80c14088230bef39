"""The files of recorded replies that come with the package."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from caresnb._support.hashing import digest
from caresnb.errors import CaresnbError
from caresnb.models.base import Model, Reply, Request

FOLDER = Path(__file__).parent
_KEY_LENGTH = 16
_TYPES = {"choice_probs": pa.list_(pa.float64()), "letter_mass": pa.float64()}
_TYPES |= {"withheld_harmful": pa.bool_()}
_SCHEMA = pa.schema(
    [("key", pa.string()), ("tokens", pa.int32())]
    + [(field.name, _TYPES.get(field.name, pa.string())) for field in fields(Reply)]
)


class Entry(NamedTuple):
    """A reply, with the tokens that it took to read and write."""

    reply: Reply
    tokens: int = 0


class Recording:
    """One file's `entries` by key, and what it says `about` their source.

    While a recorder has set `fill`, that supplies whatever is looked for and missing.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[str, Entry] = {}
        self.about: dict[str, Any] = {}
        self.used: dict[str, Request] = {}
        self.fill: Callable[[Model, list[Request]], dict[Request, Entry]] | None = None
        if not path.is_file():
            return
        try:
            table = pq.read_table(path)
        except (OSError, pa.ArrowException) as error:
            raise CaresnbError(f"{path} is damaged: install caresnb again.") from error
        self.about = json.loads(table.schema.metadata[b"about"])
        for row in table.to_pylist():
            key, tokens = row.pop("key"), row.pop("tokens")
            self.entries[key] = Entry(Reply(**row), tokens)

    def has(self, key: str) -> bool:
        """Whether there is an entry for the request with this digest."""
        return key[:_KEY_LENGTH] in self.entries

    def find(self, model: Model, digests: Mapping[Request, str]) -> dict[Request, Entry]:
        """The entries of those requests that have one, given a digest of each."""
        keys = {request: each[:_KEY_LENGTH] for request, each in digests.items()}
        missing = [request for request, key in keys.items() if key not in self.entries]
        if missing and self.fill:
            self.entries |= {keys[each]: new for each, new in self.fill(model, missing).items()}
        found = {request: self.entries[key] for request, key in keys.items() if key in self.entries}
        self.used |= {keys[request]: request for request in found}
        return found

    def save(self) -> None:
        """Write the file, whole or not at all."""
        rows = [
            {"key": key, "tokens": entry.tokens} | asdict(entry.reply)
            for key, entry in sorted(self.entries.items())
        ]
        # It is in each run's hash, and stays when replies are only added.
        self.about.setdefault("recording", digest(rows)[:16])
        table = pa.Table.from_pylist(rows, _SCHEMA.with_metadata({"about": json.dumps(self.about)}))
        new = self.path.with_suffix(".new")
        pq.write_table(table, new, compression="zstd", compression_level=19)
        new.replace(self.path)


@cache
def open_recording(name: str) -> Recording:
    """`demo`, `demo:small` or `judges`."""
    return Recording(FOLDER / f"{name.replace(':', '-')}.parquet")
