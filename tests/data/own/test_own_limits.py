import pandas as pd
import pytest

from caresnb.data.own import read_own, sheet
from caresnb.errors import CaresnbError


def test_a_huge_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(sheet.MAX_BYTES + 1)
    with pytest.raises(CaresnbError, match="larger than 500 MB"):
        read_own(path)


def test_too_many_rows_in_any_format(read, workbook, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ROWS", 3)
    frame = pd.DataFrame({"question": ["Why?"] * 4})
    excel = workbook([["question"], *frame.to_numpy().tolist()])
    lines = frame.to_json(orient="records", lines=True)
    for content in (frame.to_csv(), frame.to_json(), lines, frame.to_parquet(), excel):
        with pytest.raises(CaresnbError, match="more than 3 rows"):
            read(content)
    assert len(read(frame[:3].to_csv())) == 3


def test_a_workbook_that_unpacks_too_far(read, workbook, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(CaresnbError, match="unpacks to more than"):
        read(workbook([["question"], ["Why?"]]))


def test_too_many_columns(read):
    with pytest.raises(CaresnbError, match="more than 1,000 columns"):
        read("question" + ",x" * sheet.MAX_COLUMNS + "\nWhy?\n")


def test_the_longest_cell(read, read_lines):
    longest = "x" * sheet.MAX_CHARACTERS
    assert read(f"question\n{longest}\n")[0]["question"] == longest
    with pytest.raises(CaresnbError, match="row 2: a cell has more than 1,000,000"):
        read(f"question\n{longest}x\n")
    with pytest.raises(CaresnbError, match="'note': the cell has more than 1,000,000"):
        read_lines({"question": "Why?", "note": longest + "x"})


@pytest.mark.parametrize("depth", [sheet.MAX_DEPTH + 1, 100_000])
def test_deep_nesting(read, depth):
    with pytest.raises(CaresnbError, match="nested more than 20 deep"):
        read('{"question": "Why?", "note": ' + "[" * depth + "1" + "]" * depth + "}", "mine.json")
