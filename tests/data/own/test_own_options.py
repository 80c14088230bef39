import pytest

from caresnb.errors import CaresnbError, CaresnbWarning


@pytest.mark.parametrize(
    "options",
    [
        ["None", "1/2", "007"],
        ["A. None", "B. 1/2", "C. 007", None],
        {"C": "007", "a": "None", "B": "1/2"},
        {"1": "None", "2": "1/2", "3": "007"},
        {"label": ["A", "B", "C"], "text": ["None", "1/2", "007"]},
        [{"key": "B", "value": "1/2"}, {"key": "A", "value": "None"}, {"key": "C", "value": "007"}],
        '["None", "1/2", "007"]',
        "['None', '1/2', '007']",
        "['None' '1/2'\n '007']",
        "{'A': 'None', 'B': '1/2', 'C': '007'}",
        "None | 1/2 | 007",
        "None;1/2;007;",
        "None, 1/2, 007",
        "None\r\n1/2\r\n007",
        "a) None\nb) 1/2\nc) 007",
        "A. None B. 1/2 C. 007",
        "(A) None, (B) 1/2, (C) 007",
        "1. None; 2. 1/2; 3. 007",
    ],
    ids=str,
)
def test_options_in_one_cell(read_lines, options):
    (row,) = read_lines({"question": "Which?", "options": options, "answer": "007"})
    assert (row["choices"], row["answer"]) == (["None", "1/2", "007"], "C")


@pytest.mark.parametrize(
    ("options", "choices"),
    [
        ("A) B. cereus B) C. difficile", ["B. cereus", "C. difficile"]),
        ("A. fumigatus; B. cereus", ["A. fumigatus", "B. cereus"]),
        ("A. niger\nB. cereus", ["A. niger", "B. cereus"]),
        ("1,000 mg; rest, then fluids", ["1,000 mg", "rest, then fluids"]),
        ("1.5 mg | 2.5 mg", ["1.5 mg", "2.5 mg"]),
        ("Rest; fluids\nSurgery", ["Rest; fluids", "Surgery"]),
        ("[Na+] rises | falls with [K+]", ["[Na+] rises", "falls with [K+]"]),
    ],
)
def test_text_that_only_looks_like_a_label_or_separator_is_kept(read_lines, options, choices):
    assert read_lines({"question": "Which?", "options": options})[0]["choices"] == choices


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("Rest, then fluids, Surgery", "cannot tell the options apart"),
        ("1,000,2,000", "cannot tell the options apart"),
        ("A. B. cereus B. C. difficile", "out of order"),
        (["one"], "only one option"),
        (["one", None, "three"], "option B is blank"),
        ({"A": "one", "C": "three"}, "without a gap"),
        ([{"text": "one", "right": True}, {"text": "two"}], "other than a label and a text"),
        ([f"drug {n}" for n in range(27)], "at most 26"),
    ],
    ids=str,
)
def test_unclear_options_are_an_error(read_lines, options, message):
    with pytest.raises(CaresnbError, match=rf"mine\.jsonl, line 2, column 'options'.*{message}"):
        read_lines({"question": "First?"}, {"question": "Which?", "options": options})


def test_a_gap_in_the_option_columns_is_an_error(read):
    with pytest.raises(CaresnbError, match="row 2, column 'B': option B is blank"):
        read("question,A,B,C\nWhich?,one,,three\n")
    with pytest.raises(CaresnbError, match="'D' but none for option C"):
        read("question,A,B,D\nWhich?,one,two,four\n")


def test_option_columns_are_ordered_by_label(read):
    (row,) = read("B,N,question,A\ntwo,12,Which?,one\n")
    assert (row["choices"], row["n"]) == (["one", "two"], "12")


def test_twin_options_warn_and_cannot_be_named_by_text(read):
    with (
        pytest.warns(CaresnbWarning, match="two options are the same"),
        pytest.raises(CaresnbError, match="the text of several options"),
    ):
        read("question,A,B,C,answer\nWhich?,one,one,two,one\n")


@pytest.mark.parametrize("key", ["F", "B. b2", "f6", "(b)"])
def test_options_in_the_question_are_found_by_any_kind_of_key(read_lines, key):
    question = "Which?\nA. a1\nB. b2\nC. c3\nD. d4\nE. e5\nF. f6"
    (row,) = read_lines({"question": question, "answer": key})
    assert (row["question"], len(row["choices"])) == ("Which?", 6)
    assert row["answer"] == key.strip("(")[0].upper()


def test_lettered_lines_that_the_key_does_not_name_warn(read_lines):
    with pytest.warns(CaresnbWarning, match="key names none of them"):
        (row,) = read_lines({"question": "Which?\nA. one\nB. two", "answer": "neither"})
    assert row["kind"] == "open"


@pytest.mark.parametrize("header", ["Opton C", "Option C [spare]", "C (rarely used)"])
def test_a_last_option_is_not_lost_to_an_odd_header(read, header):
    with pytest.raises(CaresnbError, match="may be option C"):
        read(f"question,Option A,Option B,{header},answer\nWhich?,x,y,z,A")


def test_an_option_may_be_marked_as_optional(read):
    (row,) = read("question,A,B,C (if any),Topic,answer\nWhich?,x,y,z,heart,A")
    assert (row["choices"], row["topic"]) == (["x", "y", "z"], "heart")


@pytest.mark.parametrize("option", ["2-Jan", "Oct-20"])
def test_an_option_that_a_spreadsheet_spoilt_warns(read, option):
    with pytest.warns(CaresnbWarning, match="format the column as text"):
        read(f"question,A,B,answer\nWhich?,one,{option},A")
