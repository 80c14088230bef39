"""Take named files out of a zip or tar archive."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath

DAMAGED = (tarfile.TarError, zipfile.BadZipFile, EOFError)


def unpack(archive: Path, targets: Mapping[str, Path]) -> None:
    """Write each member, named by the end of its path, to its target. "name/" is a folder.

    Only an entry's last name is ever used, so nothing can be written outside the targets.
    """
    for name, read in _entries(archive):
        entry = PurePosixPath(name)
        for member, target in targets.items():
            if member.endswith("/") and entry.parent.match(member) and entry.match("*.xml"):
                target.mkdir(exist_ok=True)
                (target / Path(entry.name).name).write_bytes(read())
            elif not member.endswith("/") and entry.match(member):
                target.write_bytes(read())


def _entries(archive: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            yield from ((name, partial(zipped.read, name)) for name in zipped.namelist())
        return
    with tarfile.open(archive) as tarred:
        for entry in tarred:
            if entry.isfile() and (file := tarred.extractfile(entry)):
                yield entry.name, file.read
