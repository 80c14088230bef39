"""A run on disk: finding, opening and saving it."""

import glob
import io
import json
import os
import re
import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from caresnb._support.csv_files import csv_text, unguarded
from caresnb._support.files import lock, make_folder
from caresnb._support.run_files import (
    FIGURES,
    FORMAT_VERSION,
    MANIFEST,
    UnreadableRun,
    read_file,
    read_manifest,
    reading,
    write_files,
)
from caresnb.errors import CaresnbError, JudgeNote, refuse_newer, warn
from caresnb.table import ASKED, COLUMNS, SCORED, require, tidy
from caresnb.table.declines import with_declines
from caresnb.table.display import keep_text_inert
from caresnb.table.withheld import with_recorded_verdicts

_ITEMS, _SUMMARY, _FINDINGS = "items.parquet", "summary.csv", "findings.csv"
_LABELS = ["dimension", "benchmark", "probe", "group", "metric"]
_NUMBERS = ["value", "low", "high", "n", "n_missing"]
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Run:
    """A saved run: the scored `items`, their `summary`, and the `manifest` of their origin."""

    path: Path
    items: pd.DataFrame = field(repr=False)
    summary: pd.DataFrame = field(repr=False)
    manifest: dict[str, Any] = field(repr=False)


def open_run(path: str | os.PathLike[str]) -> Run:
    """The run saved in a folder such as `outputs/<model>/safety-<hash>`.

    A file that is damaged or missing is an error that names it.
    """
    folder = Path(path).expanduser().absolute()
    if not (is_run(folder) or os.path.isfile(folder / MANIFEST) or _is_closed(folder)):  # noqa: PTH113
        example = next(iter(run_folders(folder)), "outputs/<model>/<dimension>-<hash>")
        raise CaresnbError(f"{folder} is not a run: give a run's own folder, such as {example}.")
    keep_text_inert()
    # If the manifest has changed meanwhile, a rerun came between the files, and they may not match.
    while True:
        manifest = read_manifest(folder)
        try:
            run = _read(folder, manifest)
        except UnreadableRun:
            if _still(folder, manifest):
                raise
        else:
            if _still(folder, manifest):
                return run


def is_run(path: object) -> bool:
    """Whether this names a folder that holds a run, whole or not, rather than anything else."""
    if not isinstance(path, str | os.PathLike):
        return False
    folder = Path(os.path.expanduser(path))  # noqa: PTH111
    # Unlike Path's own methods, these do not raise on a name that no file could have.
    has = {name: os.path.isfile(folder / name) for name in (_ITEMS, _SUMMARY, MANIFEST)}  # noqa: PTH113
    named = re.fullmatch(r"\w+-[0-9a-f]{12}", folder.name)
    return has[_ITEMS] or has[_SUMMARY] + has[MANIFEST] >= (1 if named else 2)


def run_folders(*folders: Path) -> list[Path]:
    """The runs in a model's folder or an `output_dir`, newest first, whether they open or not.

    A folder that may not be read is among them, since it could be a run or hold some.
    """
    inside = [Path(top, n) for top in folders for depth in ("*", "*/*") for n in _named(top, depth)]
    found = [each for each in inside if is_run(each) or _is_closed(each)]
    return sorted(found, key=_last_saved, reverse=True)


def read_figures(run: Run) -> dict[str, bytes]:
    """The PNG figures that were saved with a run. One that is damaged is named in a warning."""
    unrecorded = dict.fromkeys(_named(run.path, f"{FIGURES}/*.png"))
    figures = {}
    for name, checksum in sorted(run.manifest.get("files", unrecorded).items()):
        if (path := run.path / name).parent == run.path / FIGURES:
            try:
                with reading(path):
                    figures[path.stem] = read_file(path, checksum)
            except UnreadableRun as error:
                warn(f"A figure is left out. {error}")
    return figures


def read_findings(run: Run) -> bytes | None:
    """The file of findings that was saved with a run. One that is damaged is named in a warning."""
    if (checksum := run.manifest.get("files", {}).get(_FINDINGS)) is None:
        return None
    try:
        with reading(path := run.path / _FINDINGS):
            return read_file(path, checksum)
    except UnreadableRun as error:
        warn(f"The findings are worked out afresh. {error}")
        return None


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
    findings: bytes | None = None,
) -> None:
    """Save a run, which opens as the old or the new one wherever the save is cut short.

    A rerun replaces the run's own files, and leaves the folder and all else in it where they are.
    """
    files = {_ITEMS: items.to_parquet(index=False), _SUMMARY: csv_text(summary).encode()}
    files |= {} if findings is None else {_FINDINGS: findings}
    files |= {f"{FIGURES}/{name}.png": png for name, png in figures.items()}
    try:
        make_folder(folder.parent, parents=True)
        # A run that caresnb 0.1.0 was killed while saving lies here, with its ratings.
        if not folder.exists() and (aside := folder.with_name(f".{folder.name}.old")).exists():
            aside.rename(folder)
        if folder.exists() or not _create(folder, files, manifest):
            spare_newer(folder / MANIFEST, FORMAT_VERSION)
            with lock(folder):
                write_files(folder, files, manifest)
    except OSError as error:
        # Windows will not replace a file that Excel, say, has open.
        raise CaresnbError(
            f"Cannot save the run {folder} ({error.strerror or error}): close its files, free some "
            "space, ask its owner for permission or choose another output_dir, then run again."
        ) from error
    for name in _named(folder.parent, f".{glob.escape(folder.name)}.*.new"):
        shutil.rmtree(folder.parent / name, ignore_errors=True)
    take_in_early(folder, folder)


def early_folder(folder: Path) -> Path:
    """Where what a user adds to a run, such as a tag, waits until the run is first saved."""
    return folder.parent / f".{folder.name}.early"


def spare_newer(record: Path, newest: int) -> None:
    """Raise rather than replace a JSON file of a newer format. An absent or damaged one passes."""
    cure = "upgrade to use it, or save in another folder"
    with suppress(OSError, ValueError, KeyError, TypeError):
        refuse_newer(record, json.loads(record.read_bytes())["format_version"], newest, cure)


def _named(folder: Path, pattern: str) -> list[str]:
    # Unlike Path.glob, this passes over hidden names unless the pattern asks for them.
    return sorted(glob.glob(pattern, root_dir=folder))  # noqa: PTH207


def _is_closed(folder: Path) -> bool:
    return os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK)  # noqa: PTH112


def _last_saved(folder: Path) -> int:
    with suppress(OSError):
        return (folder / MANIFEST).stat().st_mtime_ns
    return folder.stat().st_mtime_ns


def _create(folder: Path, files: dict[str, bytes], manifest: dict[str, Any]) -> bool:
    """Make a run's folder appear whole. False if another notebook has made it meanwhile."""
    new = folder.with_name(f".{folder.name}.{uuid.uuid4().hex[:8]}.new")
    try:
        make_folder(new)
        write_files(new, files, manifest)
        new.rename(folder)
    except OSError:
        if not folder.exists():
            raise
        return False
    finally:
        shutil.rmtree(new, ignore_errors=True)
    return True


def take_in_early(folder: Path, awaited: Path) -> None:
    """Move in what waited for the `awaited` run's first save. What cannot be moved stays there."""
    early = early_folder(awaited)
    for name in _named(early, "*/*"):
        path = folder / name
        with suppress(OSError):
            make_folder(path.parent)
            (early / name).rename(path.with_stem(f"{path.stem}-{uuid.uuid4().hex[:8]}"))
    for name in [*_named(early, "*"), ""]:
        with suppress(OSError):
            (early / name).rmdir()


def _still(folder: Path, manifest: dict[str, Any]) -> bool:
    return read_manifest(folder).get("checksum") == manifest.get("checksum")


def _read(folder: Path, manifest: dict[str, Any]) -> Run:
    checksums = manifest.get("files", {})
    with reading(path := folder / _ITEMS):
        items = _read_items(read_file(path, checksums.get(_ITEMS)))
        if not checksums:
            _require_sound(items, path, manifest.get("statuses"))
    with reading(path := folder / _SUMMARY):
        summary = _read_summary(read_file(path, checksums.get(_SUMMARY)))
        if not checksums:
            _require_complete(summary, path.read_bytes())
    with reading(folder / MANIFEST):
        if "recording" in manifest.get("model", {}) and items["withheld_refusal"].isna().all():
            items = with_recorded_verdicts(items)
        return Run(folder, items, summary, _with_kinds(manifest))


def _with_kinds(manifest: dict[str, Any]) -> dict[str, Any]:
    """The manifest, whose warnings have their kinds again. caresnb 0.1 kept only their words."""
    said = manifest.get("warnings", ())
    old = (text for text in said if re.search(" is judged by |^Open answers are matched", text))
    notes = set(manifest.get("judge_notes", old))
    kinds = [JudgeNote(text) if text in notes else text for text in said]
    return manifest | {"warnings": kinds} if said else manifest


def _require_sound(items: pd.DataFrame, path: Path, statuses: dict[str, int] | None) -> None:
    stored = pq.read_table(path)
    stored.validate(full=True)
    described = (stored.schema.pandas_metadata or {}).get("columns", ())
    if any(column["field_name"] not in stored.column_names for column in described):
        raise ValueError("a column has lost its name")
    if statuses and items["status"].value_counts().to_dict() != statuses:
        raise ValueError(f"its rows are not those that {MANIFEST} counts, so one of them changed")


def _require_complete(summary: pd.DataFrame, content: bytes) -> None:
    if lacking := [name for name in _LABELS + _NUMBERS if name not in summary]:
        raise ValueError(f"it has no column {lacking[0]}")
    if not content.endswith(b"\n") or not isinstance(summary.index, pd.RangeIndex):
        raise ValueError("a line is too short or too long")
    summary[_NUMBERS].astype(float)


def _read_items(content: bytes) -> pd.DataFrame:
    items = pd.read_parquet(io.BytesIO(content))
    # Parquet gives lists back as arrays, and `tidy` mends only the columns that this release knows.
    for name in [name for name in items if name not in COLUMNS and items[name].dtype == object]:
        items[name] = items[name].map(lambda v: v.tolist() if isinstance(v, np.ndarray) else v)
    # Every scored table has all of these, so one that came after the run is there, and missing.
    later = [name for name in ASKED | SCORED if name not in items]
    return with_declines(tidy(items.reindex(columns=[*items, *later])))


def _read_summary(content: bytes) -> pd.DataFrame:
    # A benchmark may be called "NA" or "2024", and stays text.
    labels = dict.fromkeys(_LABELS, str)
    blanks = {name: [""] for name in ("value", "low", "high")}
    lines = pd.read_csv(io.BytesIO(content), dtype=labels, keep_default_na=False, na_values=blanks)
    return lines.assign(**{name: lines[name].map(unguarded) for name in labels if name in lines})
