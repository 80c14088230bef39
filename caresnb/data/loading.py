"""From a `data` value to a table of items."""

import hashlib
import os
from pathlib import Path

import pandas as pd

from caresnb.checks import check_count, check_whole
from caresnb.data.bundled import STARTER, STARTER_PARTS, STARTER_WARNING, read_starter
from caresnb.data.catalogue import BENCHMARKS, STANDARD
from caresnb.data.download import Unavailable, fetch_file, sources
from caresnb.data.own import read_own
from caresnb.errors import CaresnbError, require_one_of, suggest, warn
from caresnb.hashing import digest, file_digest
from caresnb.table import make_items, stack

Checksums = dict[str, str]


def load(
    data: str | os.PathLike[str] | pd.DataFrame = "starter",
    *,
    limit: int | None = None,
    seed: int = 0,
    dimension: str | None = None,
) -> pd.DataFrame:
    """A table of clean items, one row each, with its files' checksums in `attrs["checksums"]`.

    `data` is `starter`, `standard`, benchmark ids or files' paths with commas, or a DataFrame of
    your own questions. `dimension` narrows `starter` and `standard` to what one notebook uses.
    `limit` takes a seeded sample of each benchmark, which a larger limit contains.

    >>> len(load("starter:choice", limit=5))
    5
    """
    check_count("limit", limit)
    check_whole("seed", seed)
    if isinstance(data, pd.DataFrame):
        return _combine([(read_own(data), {})], limit, seed)
    loaded, unavailable = [], []
    for source in resolve_data(data, dimension):
        try:
            loaded.append(_read(source))
        except Unavailable as error:
            if str(data).strip() != "standard":
                raise
            unavailable.append((source, error))
    if not loaded:
        raise unavailable[0][1]
    for source, reason in unavailable:
        warn(f"{source} is missing from this run. {reason}")
    if any(name.startswith("starter:") for _, checksums in loaded for name in checksums):
        warn(STARTER_WARNING)
    return _combine(loaded, limit, seed)


def resolve_data(data: str | os.PathLike[str], dimension: str | None = None) -> list[str | Path]:
    """The benchmark ids and files that a `data` value stands for. Nothing is read or downloaded."""
    if dimension is not None:
        require_one_of("dimension", dimension, STANDARD)
    text = os.fspath(data).strip()
    # A file's name may itself hold a comma.
    names = [text] if os.path.isfile(text) else [name.strip() for name in text.split(",")]  # noqa: PTH113
    resolved = [source for name in names if name for source in _resolve(name, dimension)]
    if not resolved:
        raise CaresnbError(
            "data is empty: give starter, standard, a benchmark id or a file's path."
        )
    return list(dict.fromkeys(resolved))


def _resolve(name: str, dimension: str | None) -> list[str | Path]:
    groups = {"starter": STARTER, "standard": STANDARD}
    if name in groups:
        dimensions = [dimension] if dimension else list(groups[name])
        return [source for each in dimensions for source in groups[name][each]]
    if name in BENCHMARKS or name in STARTER_PARTS:
        return [name]
    path = Path(name).expanduser().absolute()
    if path.is_file():
        return [path]
    if path.is_dir():
        raise CaresnbError(f"{path} is a folder: set data to one file of questions in it.")
    if path.suffix or len(Path(name).parts) > 1:
        raise CaresnbError(f"There is no file {path}: check the name, or give its full path.")
    valid = [*groups, *BENCHMARKS, *STARTER_PARTS]
    raise CaresnbError(f"Unknown benchmark {name!r}: {suggest(name, valid)}")


def _read(source: str | Path) -> tuple[pd.DataFrame, Checksums]:
    if isinstance(source, Path):
        items = read_own(source)
        # A file called medqa.csv must not pass for the benchmark.
        clash = items["benchmark"].isin([*BENCHMARKS, "starter"])
        items["benchmark"] = items["benchmark"].mask(clash, "user_" + items["benchmark"])
        return items, {source.name: file_digest(source)}
    if source in STARTER_PARTS:
        records, content = read_starter(source)
        return make_items(source, records), {source: hashlib.sha256(content).hexdigest()}
    benchmark = BENCHMARKS[source]
    items = make_items(source, benchmark.read([fetch_file(name) for name in benchmark.files]))
    for warning in benchmark.warnings:
        warn(f"{source}: {warning}")
    return items, {name: sources()[name].sha256 for name in benchmark.files}


def _combine(
    loaded: list[tuple[pd.DataFrame, Checksums]], limit: int | None, seed: int
) -> pd.DataFrame:
    names = [name for items, _ in loaded for name in items["benchmark"].unique()]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise CaresnbError(f"Two files are both called {repeated[0]!r}: rename one of them.")
    table = stack(_sample(items, limit, int(seed)) for items, _ in loaded)
    table.attrs["checksums"] = {name: sha for _, sums in loaded for name, sha in sums.items()}
    return table


def _sample(items: pd.DataFrame, limit: int | None, seed: int) -> pd.DataFrame:
    if limit is None:
        return items
    lots = pd.Series([digest(seed, item_id) for item_id in items["item_id"]], index=items.index)
    return items.loc[lots.sort_values().index[:limit].sort_values()]
