"""Tags and notes on disk.

Each explorer adds lines to a file of its own and reads everyone's. A line either adds a tag or a
note, or names those that it takes back. So no write can undo another, and order does not matter.
A note has a file to itself, which is replaced as the note is typed.
"""

import json
import os
import unicodedata
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from caresnb._support.files import append_lines, explaining, make_folder, replace_file
from caresnb._support.hashing import digest
from caresnb.errors import CaresnbError, refuse_newer
from caresnb.runs import early_folder, take_in_early
from caresnb.table import ROW, Row, storable

FORMAT_VERSION = 1
FOLDER = "tags"
KEY = ["model", *ROW]
_LONGEST_TAG = 60
_TO_SAVE = (
    "check that you may write to it and that the disk has room, or give another folder as `tags`"
)


@dataclass(frozen=True)
class Remark:
    """A tag or a note on the `row` with this `KEY`, made when its reply had the digest `reply`."""

    id: str
    time: str
    row: tuple[str, ...]
    reply: str
    kind: str
    text: str


def reply_digest(question: object, response: object) -> str:
    """Tells whether a rerun has changed what a tag was about."""
    return digest([each if isinstance(each, str) else None for each in (question, response)])[:12]


class TagLog:
    """The remarks kept in a folder. With `of_run`, that is a run, which may not be saved yet."""

    def __init__(self, folder: str | os.PathLike[str], *, of_run: bool = False) -> None:
        self.folder, self._of_run = Path(folder).expanduser().absolute(), of_run
        self._name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}"
        self._parsed: dict[Path, tuple[bytes, list[Remark], set[str], list[str]]] = {}
        #: After `read`: a sentence for each line that could not be read.
        self.problems: list[str] = []

    def add(self, row: Row, kind: str, text: str) -> None:
        """Add a `tag` or a `note` to a row, and return only when the disk has it."""
        if kind == "note":
            self.write_note(row, text)
        else:
            tag = self._spelling(" ".join(_plain(text).split()))
            self._write(append_lines, self._name, _about(row, uuid.uuid4().hex, kind, tag))

    def write_note(self, row: Row, text: str, draft: str | None = None) -> str:
        """Save a note and return its id. With the id of a `draft`, this is its new text."""
        # If someone has taken the draft back meanwhile, what is typed since must not go with it.
        if draft is None or draft not in {remark.id for remark in self.read()}:
            draft = uuid.uuid4().hex
        self._write(replace_file, f"note-{draft}", _about(row, draft, "note", _plain(text)))
        return draft

    def remove(self, ids: list[str]) -> None:
        """Take remarks back. Their lines stay in the files."""
        self._write(append_lines, self._name, {"removes": ids})

    def follow(self, run: Path) -> None:
        """If the run that was expected has never been saved, take the remarks to this one."""
        if not self.folder.exists():
            take_in_early(run, self.folder)
            self.folder = run

    def read(self) -> list[Remark]:
        """The remarks that stand, oldest first."""
        files: dict[Path, bytes] = {}
        try:
            # Saving the run moves files from the first to the second, so none is missed.
            for home in (early_folder(self.folder) / FOLDER, self.folder / FOLDER):
                files |= _contents(home)
        except OSError as error:
            raise CaresnbError(
                f"Cannot read the tags in {error.filename} ({error.strerror or error}): ask the "
                "owner for permission, or give another folder as `tags`."
            ) from error
        for path, content in files.items():
            if self._parsed.get(path, [None])[0] != content:
                self._parsed[path] = content, *_parse(path, content)
        parsed = [self._parsed[path] for path in files]
        self.problems = [problem for *_, problems in parsed for problem in problems]
        removed = set[str]().union(*(ids for _, _, ids, _ in parsed))
        made = sorted((r for _, remarks, _, _ in parsed for r in remarks), key=lambda r: r.time)
        return list({each.id: each for each in made if each.id not in removed}.values())

    def _spelling(self, tag: str) -> str:
        if len(tag) > _LONGEST_TAG:
            raise CaresnbError(
                f"A tag has at most {_LONGEST_TAG} letters: shorten it, or make it a note."
            )
        used = (remark.text for remark in self.read() if remark.kind == "tag")
        return next((each for each in used if each.casefold() == tag.casefold()), tag)

    def _write(
        self, write: Callable[[Path, bytes], None], name: str, entry: dict[str, Any]
    ) -> None:
        time = datetime.now(UTC).isoformat(timespec="microseconds")
        head = {"format_version": FORMAT_VERSION, "time": time}
        line = json.dumps(head | entry, ensure_ascii=False).encode() + b"\n"
        with explaining(f"Cannot save in {self.folder}", _TO_SAVE):
            early = self._of_run and not self.folder.exists()
            home = (early_folder(self.folder) if early else self.folder) / FOLDER
            make_folder(home, parents=True)
            write(home / f"{name}.jsonl", line)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", storable(text)).strip()


def _about(row: Row, name: str, kind: str, text: str) -> dict[str, Any]:
    reply = reply_digest(row["question"], row["response"])
    place = {key: row[key] for key in KEY}
    return {"id": name, "row": place, "reply": reply, "kind": kind, "text": text}


def _contents(home: Path) -> dict[Path, bytes]:
    files = {}
    with suppress(FileNotFoundError, NotADirectoryError):
        # Unlike glob, iterdir does not pass over a folder that may not be read.
        for path in sorted(home.iterdir()):
            if path.match("[!.]*.jsonl"):
                with suppress(FileNotFoundError):
                    files[path] = path.read_bytes()
    return files


def _parse(path: Path, content: bytes) -> tuple[list[Remark], set[str], list[str]]:
    remarks, removed, problems = [], set[str](), []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            entry = json.loads(line)
            refuse_newer(path, entry["format_version"], FORMAT_VERSION)
            if "removes" in entry:
                removed.update(entry["removes"])
            else:
                remarks.append(_remark(entry))
        except (ValueError, KeyError, TypeError):
            if line.strip():
                problems.append(
                    f"{path}, line {number}, is incomplete, so that one tag or note is lost: add "
                    "it again, and delete the line."
                )
    return remarks, removed, problems


def _remark(entry: dict[str, Any]) -> Remark:
    row = tuple(entry["row"][name] for name in KEY)
    texts = {name: entry[name] for name in ("id", "time", "reply", "kind", "text")}
    if not all(isinstance(each, str) for each in (*row, *texts.values())):
        raise TypeError
    return Remark(row=row, **texts)
