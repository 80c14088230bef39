"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from caresnb.data.own.grid import HEADER_ROWS, Line, below_header, find_header
from caresnb.data.own.layout import no_question_column
from caresnb.data.own.names import bare, header_score, names_a_key, option_name
from caresnb.data.own.sheet import MAX_CHARACTERS, Sheet, check_shape, is_blank
from caresnb.errors import CaresnbError, warn

_SEPARATORS = ",;\t|"
# A file of one column has no separator, and its commas belong to the questions.
_NO_SEPARATOR = "\x1f"


def read_delimited(source: str, text: str) -> Sheet:
    """The table in a text, whichever separator it has."""
    # The csv module's limit is global and too low for a long passage.
    previous = csv.field_size_limit(MAX_CHARACTERS)
    try:
        separator, header = _find_separator(source, text[:MAX_CHARACTERS])
        padded = len(header) > 1 and all(name.startswith(" ") for name in header[1:] if name)
        lines = _parse(source, text, separator, padded)
    finally:
        csv.field_size_limit(previous)
    at = find_header(lines)
    if at is None:
        raise no_question_column(source, lines[0].cells if lines else [])
    return _fit(source, lines[at].cells, below_header(source, lines, at))


def _find_separator(source: str, start: str) -> tuple[str, list[str]]:
    """The separator that gives the best header, and that header."""
    candidates = []
    for separator in _SEPARATORS:
        rows = csv.reader(_lines(start), delimiter=separator)
        filled = (row for row in rows if "".join(row).strip())
        candidates += [(separator, row) for row in islice(filled, HEADER_ROWS)]
    if not candidates:
        raise CaresnbError(f"{source} is empty: give it a 'question' column and some questions.")
    # In a tie, `question,` is two cells rather than one with a stray comma.
    separator, header = max(candidates, key=lambda each: (header_score([*each[1]]), len(each[1])))
    if not header_score([*header])[0]:
        first_rows = dict(reversed(candidates))
        raise no_question_column(source, max(first_rows.values(), key=len))
    if len(header) == 1 and (keyed := [row for _, row in candidates if names_a_key([*row])]):
        raise no_question_column(source, keyed[0])
    return separator if len(header) > 1 else _NO_SEPARATOR, header


def _lines(text: str) -> Iterator[str]:
    # StringIO would hold four bytes a character, and splitlines also breaks at form feeds.
    return (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


def _parse(source: str, text: str, separator: str, padded: bool) -> list[Line]:
    rows = csv.reader(
        _lines(_tighten_quotes(text, separator)),
        delimiter=separator,
        skipinitialspace=padded,
        # Otherwise a quotation mark that is never closed swallows the rows after it.
        strict=True,
    )
    lines: list[Line] = []
    row = line = 1
    try:
        for cells in rows:
            if "".join(cells).strip():
                lines.append(Line(_place(row, line), cells))
                check_shape(source, len(lines) - HEADER_ROWS, len(cells))
                if separator == "\t" and rows.line_num > line:
                    _warn_of_swallowed_rows(source, lines[-1])
            row, line = row + 1, rows.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            problem = f"a cell has more than {MAX_CHARACTERS:,} characters: shorten it, or close "
            problem += "its quotation mark."
        elif separator == "\t" and (unquoted := _without_quoting(source, text)):
            return unquoted
        else:
            problem = "a cell opens with a quotation mark but does not end with one: put the "
            problem += 'whole cell in quotation marks, and double those inside it ("").'
        raise CaresnbError(f"{source}, {_place(row, line)}: {problem}") from None
    return lines


def _place(row: int, line: int) -> str:
    return f"row {row}" if row == line else f"row {row} (line {line})"


def _tighten_quotes(text: str, separator: str) -> str:
    """Remove the spaces around quoted cells, which the csv module would misread or reject."""
    if ' "' not in text and '" ' not in text:
        return text
    edge = re.escape(separator) + r"\n"
    return re.sub(rf'(?<![^{edge}]) *+("(?:[^"]++|"")*+") *+(?![^{edge}])', r"\1", text)


def _without_quoting(source: str, text: str) -> list[Line]:
    """The rows of a TSV file whose quotation marks are only text, if they are of one width."""
    numbered = enumerate(text.split("\n"), 1)
    lines = [Line(f"row {n}", line.split("\t")) for n, line in numbered if line.strip()]
    check_shape(source, len(lines) - HEADER_ROWS, len(lines[0].cells))
    at = find_header(lines)
    if at is None or len({len(line.cells) for line in lines[at:]}) > 1:
        return []
    warn(f"{source} does not quote its cells as CSV does, so its quotation marks are kept as text.")
    return lines


def _warn_of_swallowed_rows(source: str, line: Line) -> None:
    if any("\n" in cell and cell.count("\t") >= len(line.cells) - 1 for cell in line.cells):
        warn(
            f"{source}, {line.place}: a quoted cell holds tabs and line breaks. If those are "
            "further rows, remove the quotation mark that opens the cell."
        )


def _fit(source: str, names: list[str], lines: list[Line]) -> Sheet:
    """The sheet, unless a row's length shows that its cells are under the wrong names."""
    sheet = Sheet(source, names, [line.cells for line in lines], [line.place for line in lines])
    check_shape(source, len(lines), len(names))
    named = max(column for column, name in enumerate(names) if name.strip()) + 1
    options = [bool(option_name(bare(name))) for name in names[:named]]
    widest = max(len(names), min(map(len, sheet.rows), default=0))
    short = []
    for number, cells in enumerate(sheet.rows):
        count = f"the row has {len(cells)} cells and the header {named}"
        if len(cells) > widest or not all(map(is_blank, cells[named:])):
            cure = "put quotation marks around a text that holds the separator, or name the column"
            raise sheet.error(number, None, f"{count}: {cure}.")
        if not all(options[len(cells) :]):
            # With an unused option left out, the key would be read as an option.
            if any(options[: len(cells)]):
                cure = "add a separator for each blank cell, such as an unused option"
                raise sheet.error(number, None, f"{count}: {cure}.")
            short.append(number)
        cells[len(names) :] = [""] * (len(names) - len(cells))
    sheet.warn(short, None, "the row is shorter than the header, so its last cells are blank.")
    return sheet
