import json

import pytest

from caresnb.errors import CaresnbError

RECORDS = [{"question": "One?", "answer": "yes"}, {"Question": "Two?", "answer": None}]


@pytest.mark.parametrize(
    "document",
    [
        RECORDS,
        {"questions": RECORDS},
        {"1": RECORDS[0], "2": RECORDS[1]},
        {"question": ["One?", "Two?"], "answer": ["yes", None]},
        {"question": {"0": "One?", "1": "Two?"}, "answer": {"1": None, "0": "yes"}},
        {"columns": ["question", "answer"], "data": [["One?", "yes"], ["Two?", float("nan")]]},
        [RECORDS[0], {}, "Two?"],
    ],
    ids=str,
)
def test_each_shape_of_document(read, document):
    rows = read(json.dumps(document, indent=1), "mine.json")
    assert [(r["item_id"], r["question"], r["answer"]) for r in rows] == [
        ("1", "One?", "yes"),
        ("2", "Two?", None),
    ]


def test_numbers_keep_their_spelling_whatever_the_extension(read):
    (row,) = read('{"question": "Dose\u2028now?", "options": [1.50, 2, true]}', "mine.txt")
    assert (row["question"], row["choices"]) == ("Dose\u2028now?", ["1.50", "2", "True"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"question": "One?"}\n\n{"question": "Tw', "line 3, column 14: this is not valid JSON"),
        ('{"question": "One?", "question": "Two?"}', "the key 'question' twice"),
        ('{"question": "One?", "Question": "Two?"}', "differ only in case"),
        ('[{"question": "One?"}, ["Two?"]]', "record 2 is not an object"),
        ('[{"question": "One?"}, 5]', "record 2 is not an object"),
        ('[{"question": {"text": "One?"}}]', "column 'question'.*give one text"),
        ('[{"question": "Cut \\ud83d"}]', "half of a character"),
        ('{"a": [{"question": "One?"}], "b": [{"question": "Two?"}]}', "several lists"),
        ('{"question": ["One?", "Two?"], "answer": ["yes"]}', "column 'answer'.*do not match"),
        ("[]", "has no questions"),
        ("", "has no questions"),
    ],
)
def test_a_faulty_document_is_refused_with_its_place(read, content, message):
    with pytest.raises(CaresnbError, match=rf"mine\.json.*{message}"):
        read(content, "mine.json")
