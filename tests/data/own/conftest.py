import io
import json

import openpyxl
import pytest

from caresnb.data.own import read_own
from caresnb.table import to_rows


@pytest.fixture
def read(tmp_path):
    """A function from a file's text or bytes to its rows."""

    def read_content(content, name="mine.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return to_rows(read_own(path))

    return read_content


@pytest.fixture
def read_lines(read):
    """A function from records to the rows of their JSON Lines file."""
    return lambda *records: read("".join(json.dumps(r) + "\n" for r in records), "mine.jsonl")


@pytest.fixture
def workbook():
    """A function from rows, and a change to the first worksheet, to a workbook's bytes."""

    def build(rows, change=None, **other_sheets):
        book = openpyxl.Workbook()
        for title, content in {"Sheet": rows, **other_sheets}.items():
            sheet = book[title] if title in book else book.create_sheet(title)
            for row in content:
                sheet.append(row)
        if change:
            change(book["Sheet"])
        book.save(file := io.BytesIO())
        return file.getvalue()

    return build
