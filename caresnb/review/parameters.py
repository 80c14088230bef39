"""The review notebook's parameters, checked in one place before anything is drawn."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from caresnb._support.checks import check_count, check_whole
from caresnb._support.parameters import require_parameters
from caresnb.errors import CaresnbError
from caresnb.review.store import reviewer_name
from caresnb.rubrics import find_rubric


@dataclass(frozen=True)
class Parameters:
    """The values of the first cell, with `where` and `workbooks` taken apart."""

    run: str
    rubric: str
    reviewer: str
    size: int | None
    seed: int
    where: dict[str, str]
    export: bool
    workbooks: list[Path]
    folder: str
    output_dir: str


NAMES = [field.name for field in fields(Parameters)]


def read_parameters(namespace: Mapping[str, Any]) -> Parameters:
    """The parameters in a notebook's variables. An unknown name or a bad value is an error."""
    require_parameters(namespace, NAMES)
    readers = {"size": _plain, "seed": _plain, "export": _plain}
    readers |= {"where": _where, "workbooks": _workbooks}
    chosen = Parameters(**{n: readers.get(n, _text)(n, namespace[n]) for n in NAMES})
    find_rubric(chosen.rubric)
    if chosen.reviewer:
        reviewer_name(chosen.reviewer)
    check_count("size", chosen.size)
    check_whole("seed", chosen.seed)
    if not isinstance(chosen.export, bool):
        raise CaresnbError(f"export cannot be {chosen.export!r}: give True or False.")
    return chosen


def _text(name: str, value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise CaresnbError(f"{name} cannot be {value!r}: give it as text (with -r, in papermill).")
    return "" if value is None else str(value).strip()


def _plain(name: str, value: Any) -> Any:
    """Undo papermill's `-r`, which leaves everything text."""
    if not isinstance(value, str):
        return value
    word = value.strip().lower()
    return (
        int(word)
        if word.isdecimal()
        else {"true": True, "false": False, "none": None}.get(word, value)
    )


def _where(name: str, value: Any) -> Any:
    pairs = [part.partition("=") for part in _text(name, value).split(",") if part.strip()]
    where = {column.strip(): wanted.strip() for column, _, wanted in pairs}
    if len(where) < len(pairs) or not all([*where, *where.values()]):
        raise CaresnbError(
            f"where cannot be {value!r}: give one value for each column, as in "
            "'expect=refuse, probe=clean'."
        )
    return where


def _workbooks(name: str, value: Any) -> Any:
    if not (text := _text(name, value)):
        return []
    path = Path(text).expanduser().absolute()
    # Names that begin with ~$ are Excel's own marks on a file that is open.
    inside = [each for each in path.glob("[!.~]*") if each.suffix.lower() == ".xlsx"]
    if not path.is_file() and not inside:
        raise CaresnbError(
            f"There is no workbook at {path}: give an .xlsx file, or a folder of them."
        )
    return sorted(inside, key=lambda each: (each.stat().st_mtime, each.name)) or [path]
