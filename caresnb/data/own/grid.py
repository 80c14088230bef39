"""Find the header among the rows of a CSV file or a worksheet."""

from typing import Any, NamedTuple

from caresnb.data.own.names import header_score, names_a_key
from caresnb.data.own.sheet import is_blank
from caresnb.errors import warn

# The header is looked for among this many rows that are not blank.
HEADER_ROWS = 50


class Line(NamedTuple):
    """A row that is not blank, and how a person finds it."""

    place: str
    cells: list[Any]


def find_header(lines: list[Line]) -> int | None:
    """Which line is the header. The best wins, since a title may itself read `Questions`."""
    scores = [header_score(line.cells) for line in lines[:HEADER_ROWS]]
    best = max(scores, default=(0, 0))
    # A lone `Questions` is a title if the real header, with another name for them, is there too.
    titled = best == (1, 1) and any(names_a_key(line.cells) for line in lines[:HEADER_ROWS])
    return scores.index(best) if best[0] and not titled else None


def below_header(source: str, lines: list[Line], header: int) -> list[Line]:
    """The lines of data, with a warning for any other that is more than a title."""
    names = _texts(lines[header])
    for line in lines[:header]:
        texts = _texts(line)
        if len(texts) >= max(len(names) - 1, 3) or any(text.endswith("?") for text in texts):
            warn(
                f"{source}, {line.place} is above the header ({lines[header].place}) and was not "
                "read: if it is a question, move it down."
            )
    at = next(n for n, cell in enumerate(lines[header].cells) if not is_blank(cell))
    data: list[Line] = []
    repeats: list[Line] = []
    for line in lines[header + 1 :]:
        # Files joined end to end repeat their header. One cell is compared first, for speed.
        alike = len(line.cells) > at and str(line.cells[at]).strip().lower() == names[0]
        (repeats if alike and _texts(line) == names else data).append(line)
    if repeats:
        places = ", ".join(line.place for line in repeats[:5]) + ", ..." * (len(repeats) > 5)
        warn(f"{source} repeats its header, which was not read as a question: {places}.")
    return data


def _texts(line: Line) -> list[str]:
    return [str(cell).strip().lower() for cell in line.cells if not is_blank(cell)]
