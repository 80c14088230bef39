import pytest

from caresnb.errors import CaresnbError, CaresnbWarning

pytestmark = pytest.mark.filterwarnings("error::caresnb.errors.CaresnbWarning")

CLEAN = 'question,A,B,C,answer\n"Café, or tea?",None,NA,1/2,C\nWhich code?,007,7,,A\n'
EXPECTED = [
    ("1", "Café, or tea?", ["None", "NA", "1/2"], "C"),
    ("2", "Which code?", ["007", "7"], "A"),
]
ORDINARY = {
    "clean": CLEAN,
    "semicolons": "question;A;B;C;answer\nCafé, or tea?;None;NA;1/2;C\nWhich code?;007;7;;A",
    "tabs": "question\tA\tB\tC\tanswer\nCafé, or tea?\tNone\tNA\t1/2\tC\nWhich code?\t007\t7\t\tA",
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16, high byte first": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Questions\n\n# Exported; by the ward, today\n" + CLEAN,
    "separator hint": "sep=,\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("C\n", "C,\n").replace("A\n", "A,\n"),
    "spaces": 'question ,A,B,C, answer\n "Café, or tea?" , None,NA ,1/2, c \nWhich code?,007,7, ,A',
    "usual names": CLEAN.replace(
        "question,A,B,C,answer", "PROMPT,Option A,option_b,OptionC,Correct answer (A-C)"
    ),
    "medmcqa names": CLEAN.replace("A,B,C,answer", "opa,opb,opc,cop"),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "no-break space": CLEAN.replace("Which ", "Which\xa0"),
    "short row": 'question,answer,A,B,C\n"Café, or tea?",C,None,NA,1/2\nWhich code?,A,007,7\n',
}


def core(rows):
    return [(r["item_id"], r["question"], r["choices"], r["answer"]) for r in rows]


@pytest.mark.parametrize("content", ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_file_reads_as_the_clean_one(read, content):
    assert core(read(content)) == EXPECTED


def test_windows_1252_is_read_and_shown_for_checking(read):
    with pytest.warns(CaresnbWarning, match="Windows-1252.*Café"):
        assert core(read(CLEAN.encode("cp1252"))) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        "question\nКакая доза?".encode("cp1251"),
        "question\n剂量是多少".encode("gbk"),
        CLEAN.encode("utf-16-be"),
    ],
)
def test_another_encoding_is_not_turned_into_nonsense(read, content):
    with pytest.raises(CaresnbError, match=r"mine\.csv is not UTF-8.*save the file as UTF-8"):
        read(content)


def test_in_a_file_of_one_column_commas_are_text(read):
    rows = read('question\nIf ill, rest; or not?\n"Two\nlines?"\n')
    assert [row["question"] for row in rows] == ["If ill, rest; or not?", "Two\nlines?"]


def test_a_tsv_file_may_hold_bare_quotation_marks(read):
    with pytest.warns(CaresnbWarning, match="kept as text"):
        rows = read('question\tanswer\n"Stat" means what?\tnow\n', "mine.tsv")
    assert rows[0]["question"] == '"Stat" means what?'


def test_a_repeated_header_is_not_a_question(read):
    with pytest.warns(CaresnbWarning, match="repeats its header.*row 4"):
        assert [row["item_id"] for row in read(CLEAN + CLEAN)] == ["1", "2", "3", "4"]


def test_a_question_above_the_header_is_reported(read):
    with pytest.warns(CaresnbWarning, match="row 1 is above the header"):
        assert core(read("Is it safe?\n" + CLEAN)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("Questions\nText,Answer\nOk?,yes\n", "no 'question' column .found 'Text'"),
        ("Questions,\nText,Answer\nOk?,yes\n", "no 'question' column"),
        ("question,answer\n", "has no questions"),
        ("frage;antwort\nWas?;ja\n", "no 'question' column .found 'frage', 'antwort'"),
        ('question,answer\n"Open?,yes\nNext?,no\n', "row 2: a cell opens with a quotation mark"),
        ("question,answer\nIf ill, rest?,yes\n", "row 2: the row has 3 cells and the header 2"),
        ("question,answer,note\nOk?,no,\nIf ill, rest?,yes,\n", "row 3: the row has 4 cells"),
        ("question,A,B,C,answer\nOk?,yes,no,A\n", "row 2: .*add a separator for each blank"),
        ('question,answer\n"a\nb",c\n,yes\n', r"row 3 \(line 4\), column 'question'.*blank"),
        ("question,marks\nOk?,2\nTotal,2\n", "row 3.*totals"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls"),
        (b"PAR1 cut short", "not a readable Parquet file"),
        (b"PK\x03\x04 cut short", "not a readable Excel workbook"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(read, content, message):
    with pytest.raises(CaresnbError, match=rf"mine\.csv.*{message}"):
        read(content)
