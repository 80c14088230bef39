"""A run's own files, which are replaced as one and checked whenever they are read.

A save writes each file under a hidden name beside its place. Replacing the manifest, which holds
their checksums, is the one step from the old run to the new. The files then take their names, and
until they have, a reader finds them by their checksums.
"""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from caresnb._support.files import flush, make_folder
from caresnb._support.hashing import digest, file_digest
from caresnb.errors import CaresnbError, refuse_newer

FORMAT_VERSION = 1
MANIFEST, FIGURES = "manifest.json", "figures"
_CHANGED = "it has changed since it was saved"


class UnreadableRun(CaresnbError):
    """A run cannot be opened because of the file at `path`."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong within is put down to this file, as damage can raise anything."""
    try:
        yield
    except CaresnbError as error:
        raise UnreadableRun(str(error), path) from None
    except PermissionError as error:
        cure = "ask its owner for permission"
        raise UnreadableRun(f"Cannot read {path} ({error.strerror}): {cure}.", path) from error
    except Exception as error:
        causes = {FileNotFoundError: "it is missing", KeyError: f"it lacks {error}"}
        cause = next((text for kind, text in causes.items() if isinstance(error, kind)), error)
        cure = "put back a good copy, or run its notebook again, which keeps tags and ratings"
        raise UnreadableRun(f"{path} is damaged ({cause}): {cure}.", path) from error


def read_manifest(folder: Path) -> dict[str, Any]:
    """A run's manifest, checked against its own checksum if it was saved with one."""
    with reading(path := folder / MANIFEST):
        manifest = json.loads(path.read_bytes())
        refuse_newer(path, manifest["format_version"], FORMAT_VERSION)
        # Either field shows that both were written, so damage to one name cannot end the checks.
        sealed = "files" in manifest or "checksum" in manifest
        if sealed and manifest.get("checksum") != _checksum(manifest):
            raise ValueError(_CHANGED)
        return manifest


def read_file(path: Path, checksum: str | None) -> bytes:
    """The bytes of a run's file, which must have the `checksum` if one was recorded."""
    if checksum is not None:
        with suppress(OSError):
            if sha256(content := _staged(path).read_bytes()).hexdigest() == checksum:
                return content
    content = path.read_bytes()
    if checksum not in (None, sha256(content).hexdigest()):
        raise ValueError(_CHANGED)
    return content


def write_files(folder: Path, files: Mapping[str, bytes], manifest: dict[str, Any]) -> None:
    """Put these files and their manifest in place of the last save's. Nothing else is touched."""
    _settle(folder)
    earlier = _recorded(folder)
    checksums = {name: sha256(content).hexdigest() for name, content in files.items()}
    record = {"format_version": FORMAT_VERSION} | manifest | {"files": checksums}
    record["checksum"] = _checksum(json.loads(json.dumps(record)))
    try:
        make_folder(folder / FIGURES)
        for name, content in files.items():
            _staged(folder / name).write_bytes(content)
        _staged(folder / MANIFEST).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        for name in [*files, MANIFEST]:
            flush(_staged(folder / name))
            # Whoever could read the run still can, whatever this user's umask.
            with suppress(OSError):
                shutil.copymode(folder / name, _staged(folder / name))
        _staged(folder / MANIFEST).replace(folder / MANIFEST)
    finally:
        _settle(folder)
    for path in folder.glob(f"{FIGURES}/*.png"):
        # A figure that this run no longer has goes, if it is provably the last save's own.
        name = f"{FIGURES}/{path.name}"
        if name in earlier.keys() - checksums.keys() and file_digest(path) == earlier[name]:
            path.unlink()


def _checksum(manifest: dict[str, Any]) -> str:
    return digest({name: value for name, value in manifest.items() if name != "checksum"})


def _staged(path: Path) -> Path:
    return path.with_name(f".{path.name}.saving")


def _recorded(folder: Path) -> dict[str, str]:
    try:
        return read_manifest(folder).get("files", {})
    except UnreadableRun:
        return {}


def _settle(folder: Path) -> None:
    """Finish a save that got as far as its manifest, and clear away one that did not."""
    recorded = _recorded(folder)
    for staged in [*folder.glob(".*.saving"), *folder.glob(f"{FIGURES}/.*.saving")]:
        path = staged.with_name(staged.stem[1:])
        checksum = recorded.get(path.relative_to(folder).as_posix())
        if checksum and checksum == file_digest(staged):
            staged.replace(path)
        else:
            staged.unlink()
