"""Writing files so that a crash costs nothing that was there, and colleagues can write too."""

import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from caresnb.errors import CaresnbError


@contextmanager
def explaining(problem: str, cure: str) -> Iterator[None]:
    """An `OSError` within the block is put to the user: the problem, its cause and the cure."""
    try:
        yield
    except OSError as error:
        raise CaresnbError(f"{problem} ({error.strerror or error}): {cure}.") from error


def replace_file(path: Path, content: bytes) -> None:
    """Write a file so that it appears whole or not at all."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        partial.write_bytes(content)
        flush(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Return only when the disk has what was written to a file."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def append_lines(path: Path, lines: bytes) -> None:
    """Add lines to a file, and return only when the disk has them."""
    with path.open("a+b") as file:
        if not (size := file.seek(0, os.SEEK_END)):
            _share(path)
        file.seek(max(0, size - 1))
        # After a torn write, the fragment must not swallow the next line.
        file.write(lines if file.read(1) in (b"", b"\n") else b"\n" + lines)
        file.flush()
        os.fsync(file.fileno())


def make_folder(path: Path, *, parents: bool = False) -> None:
    """Make a folder unless it is there. In a shared folder, it is shared too."""
    if parents and not path.parent.exists():
        make_folder(path.parent, parents=True)
    with suppress(FileExistsError):
        path.mkdir()
        _share(path)


def lock(folder: Path) -> FileLock:
    """Keeps writers in a folder apart, whichever user or computer they belong to."""
    return FileLock(folder / ".caresnb.lock", timeout=300, mode=0o666)


def _share(path: Path) -> None:
    """Let those write to it who may read it, and who could replace it in its folder anyway."""
    own, folder = path.stat(), path.parent.stat()
    writers = stat.S_IWOTH | stat.S_IWGRP * (own.st_gid == folder.st_gid)
    # Each permission to read is the bit above the one to write.
    gained = writers & folder.st_mode & own.st_mode >> 1
    if gained and not folder.st_mode & stat.S_ISVTX:
        # Some network drives have no permissions to set.
        with suppress(OSError):
            path.chmod(stat.S_IMODE(own.st_mode) | gained)
