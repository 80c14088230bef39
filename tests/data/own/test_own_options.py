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
