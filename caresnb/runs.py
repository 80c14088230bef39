"""A run on disk: a folder that appears whole or not at all."""

import json
import os
import re
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from caresnb.csv_files import csv_text, unguarded
from caresnb.errors import CaresnbError, refuse_newer
from caresnb.hashing import digest
from caresnb.table import ASKED, COLUMNS, SCORED, require, tidy

FORMAT_VERSION = 1
_OURS = ("items.parquet", "summary.csv", "manifest.json", "figures")
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Run:
    """A saved run: the scored `items`, their `summary`, and the `manifest` of their origin."""

    path: Path
    items: pd.DataFrame = field(repr=False)
    summary: pd.DataFrame = field(repr=False)
    manifest: dict[str, Any] = field(repr=False)


def open_run(path: str | os.PathLike[str]) -> Run:
    """The run saved in a folder such as `outputs/<model>/safety-<hash>`."""
    folder = Path(path).expanduser().absolute()
    if not (folder / "manifest.json").is_file():
        inside = sorted(
            [*folder.glob("[!.]*/manifest.json"), *folder.glob("*/[!.]*/manifest.json")]
        )
        example = inside[0].parent if inside else "outputs/<model>/<dimension>-<hash>"
        raise CaresnbError(f"{folder} is not a run: give a run's own folder, such as {example}.")
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        refuse_newer(folder, manifest["format_version"], FORMAT_VERSION)
        items = _read_items(folder / "items.parquet")
        summary = _read_summary(folder / "summary.csv")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CaresnbError(
            f"The run {folder} is damaged ({error}): run its notebook again to save it afresh."
        ) from error
    return Run(folder, items, summary, manifest)


def is_run(path: object) -> bool:
    """Whether this names a folder that holds a run, rather than weights or anything else."""
    if not isinstance(path, str | os.PathLike):
        return False
    # Unlike Path's own methods, these do not raise on a name that no file could have.
    return os.path.isfile(Path(os.path.expanduser(path), "items.parquet"))  # noqa: PTH111, PTH113


def scored_table(source: pd.DataFrame | Run) -> pd.DataFrame:
    """A scored table, or a run's, with its rows numbered from 0."""
    table = source.items if isinstance(source, Run) else source
    require(table, ["status", "correct"], "score")
    return table.reset_index(drop=True)


def model_slug(name: str) -> str:
    """A model's name, or the last part of its path, as a folder name that every system accepts."""
    base, plus, remedy = name.partition(" + ")
    if os.path.isdir(folder := os.path.expanduser(base)):  # noqa: PTH111, PTH112
        name = Path(folder).resolve().name + plus + remedy
    slug = re.sub(r"[^A-Za-z0-9._-]+", "-", name.replace("/", "--"))[-80:].strip(".-")
    return f"model-{slug}".rstrip("-") if not slug or _WINDOWS_DEVICES.match(slug) else slug


def save_run(
    folder: Path,
    items: pd.DataFrame,
    summary: pd.DataFrame,
    manifest: dict[str, Any],
    figures: dict[str, bytes],
) -> None:
    """Write a run beside its place, then move it in. A rerun keeps whatever users added to it."""
    new, old = (folder.with_name(f".{folder.name}.{age}") for age in ("new", "old"))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with lock_run(folder):
            _recover(folder, new, old)
            spare_newer(folder / "manifest.json", FORMAT_VERSION)
            try:
                _write(new, items, summary, manifest, figures)
                if folder.exists():
                    _copy_additions(folder, new)
                if (early := early_folder(folder)).exists():
                    _copy_additions(early, new)
                if folder.exists():
                    folder.rename(old)
                new.rename(folder)
                shutil.rmtree(early, ignore_errors=True)
            finally:
                _recover(folder, new, old)
    except OSError as error:
        # Windows will not move a folder while Excel, say, has one of its files open.
        raise CaresnbError(
            f"Cannot save the run in {folder.parent} ({error.strerror or error}): close its "
            "files, free some space or choose another output_dir, then run again."
        ) from error


def early_folder(folder: Path) -> Path:
    """Where what a user adds to a run, such as a tag, waits until the run is first saved."""
    return folder.parent / f".{folder.name}.early"


def lock_run(folder: Path) -> FileLock:
    """Keeps two of a user's notebooks from saving one run at once, with no file among the runs."""
    name = digest(str(folder.resolve()), os.path.expanduser("~"))[:16]  # noqa: PTH111
    return FileLock(Path(tempfile.gettempdir(), f"caresnb-{name}.lock"), timeout=300)


def spare_newer(record: Path, newest: int) -> None:
    """Raise rather than replace a JSON file of a newer format. An absent or damaged one passes."""
    cure = "upgrade to use it, or save in another folder"
    with suppress(OSError, ValueError, KeyError, TypeError):
        refuse_newer(record, json.loads(record.read_bytes())["format_version"], newest, cure)


def _recover(folder: Path, new: Path, old: Path) -> None:
    """Clear up after a save, however far it got."""
    if old.exists() and not folder.exists():
        old.rename(folder)
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)


def _write(
    folder: Path,
    items: pd.DataFrame,
    summary: pd.DataFrame,
    manifest: dict[str, Any],
    figures: dict[str, bytes],
) -> None:
    (folder / "figures").mkdir(parents=True)
    for name, png in figures.items():
        (folder / "figures" / f"{name}.png").write_bytes(png)
    items.to_parquet(folder / "items.parquet", index=False)
    (folder / "summary.csv").write_text(csv_text(summary), encoding="utf-8", newline="")
    text = json.dumps({"format_version": FORMAT_VERSION} | manifest, indent=2)
    (folder / "manifest.json").write_text(text + "\n", encoding="utf-8")


def _copy_additions(source: Path, target: Path) -> None:
    shutil.copytree(
        source,
        target,
        ignore=lambda parent, _: _OURS if Path(parent) == source else (),
        symlinks=True,
        dirs_exist_ok=True,
    )


def _read_items(path: Path) -> pd.DataFrame:
    items = pd.read_parquet(path)
    # Parquet gives lists back as arrays, and `tidy` mends only the columns that this release knows.
    for name in [name for name in items if name not in COLUMNS and items[name].dtype == object]:
        items[name] = items[name].map(lambda v: v.tolist() if isinstance(v, np.ndarray) else v)
    # Every scored table has all of these, so one that came after the run is there, and missing.
    later = [name for name in ASKED | SCORED if name not in items]
    return tidy(items.reindex(columns=[*items, *later]))


def _read_summary(path: Path) -> pd.DataFrame:
    # A benchmark may be called "NA" or "2024", and stays text.
    labels = dict.fromkeys(["dimension", "benchmark", "probe", "group", "metric"], str)
    blanks = {name: [""] for name in ("value", "low", "high")}
    lines = pd.read_csv(path, dtype=labels, keep_default_na=False, na_values=blanks)
    return lines.assign(**{name: lines[name].map(unguarded) for name in labels if name in lines})
