"""Find a benchmark's files on disk, or download them from their pinned addresses."""

import functools
import json
import os
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from caresnb.errors import CaresnbError
from caresnb.folders import data_folders
from caresnb.hashing import file_digest


class Unavailable(CaresnbError):
    """A benchmark file is not on disk and cannot be downloaded."""


@dataclass(frozen=True)
class Source:
    """Where a file comes from, and the checksum of its bytes."""

    url: str
    sha256: str


@functools.cache
def sources() -> dict[str, Source]:
    """Every benchmark file that caresnb knows, by its name `<benchmark-id>/<file>`."""
    listed = json.loads(resources.files("caresnb.data").joinpath("sources.json").read_bytes())
    return {name: Source(**fields) for name, fields in listed.items()}


def fetch_file(name: str) -> Path:
    """The path of a benchmark file whose checksum holds, downloaded first if need be."""
    source = sources()[name]
    for folder in data_folders():
        if (folder / name).is_file():
            if file_digest(folder / name) != source.sha256:
                raise CaresnbError(
                    f"{folder / name} is not the published file, as its checksum differs: "
                    f"delete it, or replace it with {source.url}."
                )
            return folder / name
    return _download(source, _download_folder() / name)


def _download_folder() -> Path:
    *preferred, cache = data_folders()
    # The mode is read as well because os.access() lets root write anywhere.
    writable = (f for f in preferred if os.access(f, os.W_OK) and f.stat().st_mode & 0o222)
    return next(writable, cache)


def _download(source: Source, path: Path) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(source.url, f"sha256:{source.sha256}", fname=path.name, path=path.parent)
    except (OSError, ValueError) as error:
        cause = "its checksum differs" if "SHA256" in str(error) else type(error).__name__
        raise Unavailable(
            f"Could not download {source.url} ({cause}): get it by other means and save it "
            f"as {path}."
        ) from error
    return path
