"""The review notebook's parameters, checked in one place before anything is drawn."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator, ValidationInfo

from caresnb._support.parameter_types import Limit, Switch, Text, Whole, as_text, checked_by
from caresnb.errors import CaresnbError
from caresnb.review.store import reviewer_name


def _where(value: Any, info: ValidationInfo) -> dict[str, str]:
    pairs = [part.partition("=") for part in as_text(value, info).split(",") if part.strip()]
    where = {column.strip(): wanted.strip() for column, _, wanted in pairs}
    if len(where) < len(pairs) or not all([*where, *where.values()]):
        raise CaresnbError(
            f"where cannot be {value!r}: give one value for each column, as in "
            "'expect=refuse, probe=clean'."
        )
    return where


def _workbooks(value: Any, info: ValidationInfo) -> list[Path]:
    if not (text := as_text(value, info)):
        return []
    path = Path(text).expanduser().absolute()
    # Names that begin with ~$ are Excel's own marks on a file that is open.
    inside = [each for each in path.glob("[!.~]*") if each.suffix.lower() == ".xlsx"]
    if not path.is_file() and not inside:
        raise CaresnbError(
            f"There is no workbook at {path}: give an .xlsx file, or a folder of them."
        )
    return sorted(inside, key=lambda each: (each.stat().st_mtime, each.name)) or [path]


@dataclass(frozen=True)
class Parameters:
    """The values of the first cell, with `where` and `workbooks` taken apart."""

    run: Text
    rubric: Text
    reviewer: Annotated[Text, checked_by(reviewer_name, if_given=True)]
    size: Limit
    seed: Whole
    where: Annotated[dict[str, str], PlainValidator(_where)]
    export: Switch
    workbooks: Annotated[list[Path], PlainValidator(_workbooks)]
    folder: Text
    output_dir: Text
