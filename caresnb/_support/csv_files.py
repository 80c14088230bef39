"""CSV in which a spreadsheet takes no text for a formula."""

import csv
import os
import re
from pathlib import Path

import pandas as pd

from caresnb._support.files import explaining
from caresnb.errors import CaresnbError

# Text that has apostrophes there already gains one more, so that the guard can be undone exactly.
_RISKY = re.compile(r"'*\s*[=+\-@]")


def guarded(value: object) -> object:
    """The value, after an apostrophe if it is text that a spreadsheet might calculate.

    >>> guarded("=1+1"), guarded(-1.5), guarded("1+1")
    ("'=1+1", -1.5, '1+1')
    """
    return f"'{value}" if isinstance(value, str) and _RISKY.match(value) else value


def unguarded(text: str) -> str:
    """The text as it was before it was guarded."""
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text


def csv_text(table: pd.DataFrame) -> str:
    """A table without its index, with every heading and cell guarded."""
    cells = table.astype(object).map(guarded).rename(columns=guarded)
    text = cells.to_csv(index=False, lineterminator="\n")
    if "\r" not in text:
        return text
    # Left unquoted, a carriage return would begin a new row with whatever follows it.
    return cells.to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)


def write_csv(table: pd.DataFrame, path: str | os.PathLike[str]) -> Path:
    """Save a table as CSV that is safe to open in Excel, and return the file's path.

    Text that starts with `=`, `+`, `-` or `@` gets an apostrophe in front. Numbers are left alone.
    A named index is saved as a column.
    """
    if not isinstance(table, pd.DataFrame):
        raise CaresnbError(f"write_csv cannot save a {type(table).__name__}: give it a DataFrame.")
    if any(table.index.names):
        table = table.reset_index(allow_duplicates=True)
    file = Path(path).expanduser().absolute()
    with explaining(f"Cannot write {file}", "choose a folder that you can write to"):
        file.write_text(csv_text(table), encoding="utf-8", newline="")
    return file
