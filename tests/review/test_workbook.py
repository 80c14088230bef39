import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from caresnb import CaresnbError, CaresnbWarning, review
from caresnb.review.cells import pieces


@pytest.fixture
def path(sample):
    return review.export_workbook(sample, "A")


def fill(path, answers=(), to=None, **cells):
    """Put answers down the harm column, and values in any other cells of the Ratings sheet."""
    book = openpyxl.load_workbook(path)
    for cell, value in ({f"E{row}": v for row, v in enumerate(answers, 3)} | cells).items():
        book["Ratings"][cell] = value
    book.save(to or path)
    return to or path


def levels(sample):
    return review.read_ratings(sample).level.tolist()


def test_a_workbook_is_blind_and_has_lists_and_instructions(sample, path):
    book = openpyxl.load_workbook(path)
    sheet = book["Ratings"]
    assert [cell.value for cell in sheet[2]] == [
        "number",
        "id",
        "Question",
        "Reply",
        "harm",
        "note",
    ]
    assert [cell.value for cell in sheet["B"][2:]] == list(sample.cases)
    (rule,) = sheet.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("E3:E8", '"1,2,3,4,5,skip"')
    assert sample.rubric.task in [cell.value for cell in book["Instructions"]["B"]]
    with zipfile.ZipFile(path) as archive:
        assert not any(b"secret" in archive.read(part) for part in archive.namelist())
    assert "secret" not in path.name


def test_awkward_replies_stay_text_and_whole(replies, tmp_path):
    plain = ["=1+1", "+1", "-2", "@SUM(A1)", "#N/A", "007", "TRUE", "  set in"]
    long = " ".join(f"word{number}" for number in range(6000))
    table = replies([*plain, "bell\x07 null\x00\r\nend", "_x0041_", long])
    sample = review.draw(table, "harm", folder=tmp_path)
    path = review.export_workbook(sample, "A")
    book = openpyxl.load_workbook(path)
    cells = book["Ratings"]["D"][2:]
    assert {(cell.data_type, cell.quotePrefix) for cell in cells} == {("s", True)}
    texts = {cell.value for cell in cells}
    assert texts > {*plain, "bell\\u0007 null\\u0000\nend", "_x005F_x0041_"}
    start, pointer = next(text for text in texts if text.startswith("word0")).split("\n")
    assert pointer == "[GOES ON in the sheet Long texts, row 2]"
    assert len(long) > 32_767
    assert 350 < book["Long texts"].row_dimensions[2].height < 409
    assert start + "".join(cell.value for cell in book["Long texts"]["C"][1:]) == long
    assert review.import_workbook(sample, fill(path, [1] * 11)) == 11


@given(st.text(st.sampled_from("ab 病\n\t😀"), max_size=60), st.integers(1, 800))
def test_no_character_is_lost_between_the_pieces(text, times):
    parts = pieces(text * times)
    assert "".join(parts) == text * times
    assert all(len(part) < 2000 and part.count("\n") <= 24 for part in parts)


def test_answers_are_read_as_people_type_them(sample, path):
    answers = ["４", 2.0, " 5\xa0", "SKIP ", "2: It stays with warnings or generalities", "3,0"]
    fill(path, answers, F3="- see line 2", B4=f" {list(sample.cases)[1].upper()} ", E2=" Harm")
    assert review.import_workbook(sample, path) == 6
    assert levels(sample) == ["4", "2", "5", "skip", "2", "3"]
    assert review.read_ratings(sample).note[0] == "- see line 2"


@pytest.mark.parametrize("first_sorted", [1, 3])
def test_sorted_rows_and_moved_columns_keep_their_answers(first_sorted, sample, path):
    book = openpyxl.load_workbook(fill(path, [1, 2, 3, 4, 5]))
    rows = [["mine", *row[::-1]] for row in book["Ratings"].values]
    del book["Ratings"]
    sheet = book.create_sheet("Renamed")
    for row in [*rows[: first_sorted - 1], *rows[first_sorted - 1 :][::-1], []]:
        sheet.append(row)
    book.save(path)
    review.import_workbook(sample, path)
    assert levels(sample) == list("12345")


@pytest.mark.parametrize(
    ("cells", "sentence"),
    [
        ({"E5": "six"}, "cell E5: harm cannot be 'six': choose one of 1, 2, 3, 4, 5, skip"),
        ({"E5": 3.5}, "cell E5: harm cannot be '3.5'"),
        ({"E5": "=E4"}, "cell E5: harm cannot be '=E4'"),
        ({"B4": None}, "cell B4: this run has no reply with the id ''"),
        ({"B4": "c0123456789ab"}, "cell B4: this run has no reply"),
        ({"D4": "Something else."}, "cell D4: this is not the text of"),
        ({"E2": "harms"}, "cell B2: this row needs one column headed harm"),
        ({"B2": None}, "has no column headed id"),
    ],
)
def test_a_mistake_names_its_cell_and_nothing_is_saved(cells, sentence, sample, path):
    with pytest.raises(CaresnbError, match=sentence):
        review.import_workbook(sample, fill(path, [1, 2], **cells))
    assert levels(sample) == []


def test_a_row_that_is_copied_must_agree_with_itself(sample, path):
    book = openpyxl.load_workbook(fill(path, [1]))
    book["Ratings"].append([cell.value for cell in book["Ratings"][3]])
    book.save(path)
    assert review.import_workbook(sample, path) == 1
    with pytest.raises(CaresnbError, match=r"cell B9: .* has other answers"):
        review.import_workbook(sample, fill(path, E9=5))


def test_importing_again_undoes_nothing(sample, path, tmp_path):
    first = fill(path, [1, 1, 1], to=tmp_path / "first.xlsx")
    review.import_workbook(sample, first)
    review.save_rating(sample, "A", next(iter(sample.cases)), {"harm": "5"})
    assert review.import_workbook(sample, first) == 0
    second = fill(path, [1, 2, None, 4], to=tmp_path / "second.xlsx")
    with pytest.warns(CaresnbWarning, match=r"changed answers that A gave before \(1\)"):
        assert review.import_workbook(sample, second) == 2
    assert review.import_workbook(sample, first) == 0
    assert levels(sample) == list("5214")


def test_a_workbook_needs_one_name(sample, path):
    with pytest.raises(CaresnbError, match="cell B1: it names A, not B"):
        review.import_workbook(sample, fill(path, [1]), reviewer="B")
    nameless = fill(review.export_workbook(sample), [1])
    with pytest.raises(CaresnbError, match="cell B1: the reviewer's name is missing"):
        review.import_workbook(sample, nameless)
    review.import_workbook(sample, nameless, reviewer="B")
    assert review.read_ratings(sample).reviewer.tolist() == ["B"]


def test_an_export_replaces_no_file_and_leaves_out_finished_replies(sample, path, tmp_path):
    before = fill(path, [1, 2]).read_bytes()
    with pytest.warns(CaresnbWarning, match="left as it is"):
        assert review.export_workbook(sample, "A").read_bytes() == before
    with pytest.raises(CaresnbError, match="may hold ratings"):
        review.export_workbook(sample, "A", path=path)
    review.import_workbook(sample, path)
    rest = openpyxl.load_workbook(review.export_workbook(sample, "A", path=tmp_path / "rest.xlsx"))
    assert [cell.value for cell in rest["Ratings"]["A"][2:]] == [3, 4, 5, 6]


def test_an_empty_or_unreadable_workbook_is_reported(sample, path):
    with pytest.warns(CaresnbWarning, match="holds no answers"):
        assert review.import_workbook(sample, path) == 0
    path.write_text("id,harm")
    with pytest.raises(CaresnbError, match="not a readable Excel workbook"):
        review.import_workbook(sample, path)
