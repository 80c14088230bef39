"""What every format is read into: named columns of cells, and where each row came from."""

from dataclasses import dataclass, field
from typing import Any

from caresnb.errors import CaresnbError, warn

MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000
MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 20


class BadCell(Exception):
    """A fault and its cure, raised by code that does not know where the cell is."""


@dataclass
class Sheet:
    """Rows as wide as `names`. `places` says how a person finds each, such as `row 7`."""

    source: str
    names: list[str]
    rows: list[list[Any]] = field(default_factory=list)
    places: list[str] = field(default_factory=list)

    def add(self, place: str, cells: list[Any]) -> None:
        """Append a row, unless it is blank."""
        if not all(map(is_blank, cells)):
            self.rows.append(cells)
            self.places.append(place)

    def error(self, row: int, column: int | None, problem: object) -> CaresnbError:
        """An error that names the file, row and column."""
        return CaresnbError(f"{self._locate(row, column)}: {problem}")

    def warn(self, rows: list[int], column: int | None, message: str) -> None:
        """One warning for all these rows, or none where there are none."""
        if rows:
            others = f" (and {len(rows) - 1:,} more)" if len(rows) > 1 else ""
            warn(f"{self._locate(rows[0], column)}{others}: {message}")

    def _locate(self, row: int, column: int | None) -> str:
        place = f"{self.source}, {self.places[row]}"
        if column is None:
            return place
        name = self.names[column].strip()
        return f"{place}, column {quote(name) if name else column + 1}"


def is_blank(cell: object) -> bool:
    """Whether a cell holds nothing but space."""
    if isinstance(cell, str):
        return not cell or cell.isspace()
    return cell is None or (isinstance(cell, list | dict) and not cell)


def quote(text: str) -> str:
    """A value as a message shows it."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def check_shape(source: str, rows: int, columns: int) -> None:
    """Raise past the limits on a table's size."""
    if rows > MAX_ROWS:
        raise CaresnbError(f"{source} has more than {MAX_ROWS:,} rows: split it into smaller ones.")
    if columns > MAX_COLUMNS:
        raise CaresnbError(
            f"{source} has more than {MAX_COLUMNS:,} columns: remove those that you do not need."
        )
    if rows * columns > MAX_CELLS:
        raise CaresnbError(
            f"{source} has more than {MAX_CELLS:,} cells: remove columns, or split it."
        )


def check_unpacked(source: str, size: int) -> None:
    """Raise where a compressed file would unpack to more than the limit."""
    if size > MAX_UNPACKED_BYTES:
        raise CaresnbError(
            f"{source} unpacks to more than {MAX_UNPACKED_BYTES // 10**6:,} MB: "
            "split it into smaller files."
        )
