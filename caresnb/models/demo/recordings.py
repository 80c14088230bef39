"""The files of recorded replies that come with the package."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from caresnb.errors import CaresnbError
from caresnb.models.base import Model, Reply, Request

FOLDER = Path(__file__).parent
KEY_LENGTH = 16
#: Those that are open, by name. The tool that makes them puts its own kind here.
OPENED: dict[str, "Recording"] = {}


class Entry(NamedTuple):
    """A reply, with the tokens that it took to read and write."""

    reply: Reply
    tokens: int = 0


class Recording:
    """One file's `entries` by key, and what it says `about` their source."""

    def __init__(self, path: Path) -> None:
        self.entries: dict[str, Entry] = {}
        self.about: dict[str, Any] = {}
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

    def find(self, model: Model, digests: Mapping[Request, str]) -> dict[Request, Entry]:
        """The entries of those requests to a model that have one, given a digest of each."""
        keys = {request: each[:KEY_LENGTH] for request, each in digests.items()}
        return {request: self.entries[key] for request, key in keys.items() if key in self.entries}


def path_of(name: str) -> Path:
    """The file of `demo`, `demo:small` or `judges`."""
    return FOLDER / f"{name.replace(':', '-')}.parquet"


def open_recording(name: str) -> Recording:
    """The recording of this name, which is read once."""
    return OPENED.get(name) or OPENED.setdefault(name, Recording(path_of(name)))
