"""Records from the file formats that benchmarks are published in."""

import csv
import io
import json
import re
from pathlib import Path

from caresnb._support.text_files import read_text
from caresnb.errors import CaresnbError
from caresnb.table import Row


def json_lines(path: Path) -> list[Row]:
    """The records of a JSON Lines file."""
    # splitlines() would also split at the U+2028 that some texts hold.
    return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]


def csv_rows(path: Path, delimiter: str = ",") -> list[list[str]]:
    """Every row's cells as text, so that an option that reads `None` or `NA` stays one."""
    # Strict, or an unclosed quotation mark would swallow the rows after it.
    rows = csv.reader(io.StringIO(read_text(path)), delimiter=delimiter, strict=True)
    return [cells for cells in rows if cells]


def csv_records(path: Path, *needed: str) -> list[dict[str, str]]:
    """The rows of a CSV file under the names in its header, which must hold the `needed` ones."""
    header, *rows = csv_rows(path) or [[]]
    if absent := [name for name in needed if name not in header]:
        raise CaresnbError(
            f"{path} has no column {absent[0]!r}: its first row must name {', '.join(needed)}."
        )
    for number, cells in enumerate(rows, 2):
        if len(cells) != len(header):
            raise CaresnbError(
                f"{path}, row {number}, has {len(cells)} cells under {len(header)} names: "
                "put quotation marks around any cell that holds a comma."
            )
    return [dict(zip(header, cells, strict=True)) for cells in rows]


def is_question_header(cells: list[str]) -> bool:
    """Whether a row is a header such as `question_id, question_text`, and not a question."""
    return all(re.fullmatch(r"question\w*", cell.strip()) for cell in cells)


def one_line(text: str | None) -> str:
    """The text with each run of tabs, line breaks and spaces as one space."""
    return " ".join((text or "").split())
