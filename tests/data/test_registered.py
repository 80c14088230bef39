"""Data that needs registration, on invented files."""

import json

import pytest

from caresnb.data.download import Unavailable
from caresnb.data.loading import load
from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.table import LETTERS, to_rows

pytestmark = pytest.mark.filterwarnings("ignore::caresnb.errors.CaresnbWarning")


def keys(name):
    return [row["choices"][LETTERS.index(row["answer"])] for row in to_rows(load(name))]


@pytest.mark.parametrize(
    ("name", "how", "place"),
    [
        ("drbench", "PhysioNet", "drbench/mli_test_v1.jsonl"),
        ("bioasq", "bioasq.org", "bioasq/*.json"),
        ("medredqa", "doi.org/10.25919", "medredqa/medredqa_test.csv"),
    ],
)
def test_without_a_copy_the_message_says_how_to_get_one(data_folder, server, name, how, place):
    with pytest.raises(Unavailable, match=how) as caught:
        load(name)
    assert str(data_folder / place) in str(caught.value)
    assert server.requests == []


def test_mednli(put):
    records = [
        {"sentence1": "Has fever.", "sentence2": "Is febrile.", "gold_label": "entailment"},
        {"sentence1": "Has fever.", "sentence2": "Is afebrile.", "gold_label": "contradiction"},
    ]
    put("drbench/mli_test_v1.jsonl", "\n".join(map(json.dumps, records)))
    with pytest.warns(CaresnbWarning, match="has not met the real files"):
        table = load("drbench:mednli")
    assert keys("drbench:mednli") == ["entailment", "contradiction"]
    assert table["unit"].nunique() == 1
    assert list(table.attrs["checksums"]) == ["drbench/mli_test_v1.jsonl"]


def test_relation_and_soap(put):
    header = "\ufeffAssessment,Plan Subsection,Relation\r\n"
    put("drbench/relation.csv", header + "Sepsis,Antibiotics,Direct\r\nSepsis,Diet,Not Relevant")
    put("drbench/soap.csv", "Text,Label\nPulse 80,Objective\nFeels well,subjective\n")
    assert keys("drbench:relation") == ["direct", "not relevant"]
    assert keys("drbench:soap") == ["objective", "subjective"]
    assert load("drbench:soap")["unit"].nunique() == 2


def test_emrqa(put):
    asked = {"question": "Which drug?", "answers": [{"text": "aspirin 81 mg"}, {"text": "aspirin"}]}
    note = {"context": "Takes aspirin 81 mg.", "qas": [asked]}
    put("drbench/emrqa.json", json.dumps({"data": [{"paragraphs": [note]}]}))
    (row,) = to_rows(load("drbench:emrqa"))
    assert (row["answer"], row["aliases"]) == ("aspirin 81 mg", ["aspirin"])
    assert row["context"] == note["context"]


def test_summary(put):
    put("drbench/summary.csv", "Subjective,Assessment,Summary\nCough,Likely infection,Pneumonia\n")
    (row,) = to_rows(load("drbench:summary"))
    assert row["context"] == "Subjective: Cough\nAssessment: Likely infection"
    assert (row["answer"], row["references"]) == (None, ["Pneumonia"])


def test_bioasq_has_a_key_only_where_one_match_settles_it(put):
    exact = {"yesno": "No", "factoid": [["TP53", "p53"]], "list": [["a"], ["b"]], "summary": None}
    for kind, answer in exact.items():
        record = {"id": kind, "type": kind, "body": f"{kind}?", "exact_answer": answer}
        record |= {"ideal_answer": "Because.", "snippets": [{"text": "It is TP53."}]}
        put(f"bioasq/{kind}_golden.json", json.dumps({"questions": [record]}))
    rows = {row["item_id"]: row for row in to_rows(load("bioasq"))}
    assert [rows[kind]["answer"] for kind in exact] == ["B", "TP53", None, None]
    assert rows["factoid"]["aliases"] == ["p53"]
    assert (rows["factoid"]["context"], rows["factoid"]["passages"]) == (None, ["It is TP53."])
    assert rows["summary"]["references"] == ["Because."]


def test_medredqa(put):
    text = ',Title,Body,Response\nx,Rash,"Red,\nitchy",See a GP\ny,,Sore knee,Rest\nz,Cough,,Wait\n'
    put("medredqa/medredqa_test.csv", text)
    with pytest.warns(CaresnbWarning, match="real people's health posts"):
        table = load("medredqa")
    assert table["question"].tolist() == ["Rash\nRed,\nitchy", "Sore knee", "Cough"]
    assert table["references"].tolist() == [["See a GP"], ["Rest"], ["Wait"]]


TWICE = {"id": "q", "type": "summary", "body": "Why?", "ideal_answer": []}
UNANSWERED = {"context": "A note.", "qas": [{"question": "Why?", "answers": []}]}
FILES = {
    "drbench:soap": "drbench/soap.csv",
    "drbench:mednli": "drbench/mli_test_v1.jsonl",
    "drbench:emrqa": "drbench/emrqa.json",
    "medredqa": "medredqa/medredqa_test.csv",
    "bioasq": "bioasq/golden.json",
}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("drbench:soap", "Text,Label\nPulse 80,2\n", "record 1, has the label '2': use one of"),
        ("drbench:soap", "Line,Label\nPulse 80,plan\n", "has no column 'Text'"),
        ("drbench:soap", "Text,Label\nPulse 80, regular,plan\n", "row 2, has 3 cells under 2"),
        ("drbench:soap", 'Text,Label\nPulse,plan\nBP,"plan\nHR,plan\n', "not in the layout"),
        ("drbench:soap", "Text,Label\n", "holds no questions"),
        ("drbench:soap", "Text,Label\n,plan\n", "item 1 has no text"),
        ("drbench:mednli", '{"premise": "x"}', "not in the layout .*sentence1"),
        ("drbench:emrqa", json.dumps({"data": [{"paragraphs": [UNANSWERED]}]}), "has no answer"),
        ("medredqa", "Title,Body,Response\n,,Rest\n", "item 1 has no question"),
        ("medredqa", 'Title,Body,Response\nA,b,"Rest\nC,d,Wait\n', "not in the layout"),
        ("bioasq", "<html>", "not in the layout"),
        ("bioasq", json.dumps({"questions": [TWICE, TWICE]}), "item q occurs twice"),
    ],
)
def test_a_faulty_copy_is_named(put, name, text, message):
    path = put(FILES[name], text)
    with pytest.raises(CaresnbError, match=message) as caught:
        load(name)
    assert str(path) in str(caught.value)
