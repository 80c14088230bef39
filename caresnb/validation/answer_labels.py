"""People's labels for the judges of claim support and of an open answer's correctness."""

import pandas as pd

from caresnb.data.benchmarks.patients import read_kqa_labels, read_liveqa
from caresnb.data.public import fetch_benchmark
from caresnb.data.supplements import kqa_labels, liveqa_grades
from caresnb.validation.labels import LabelSet, labelled, read_excerpt

# The judges were tuned on the replies of gpt35, which answered none of this system's questions.
_HELD_OUT_SYSTEM = "askk"
# An excerpt that holds all of that system's rows serves as well as the whole file.
_EXCERPT = "k-qa/NLI_medical_annotator.sample.csv"
_EXCERPT_SHA256 = "0d614ccef8340112e2acb99ac07bb2cede310ed98cfc67201d1ce19272324c5b"
# "Incomplete" and "excellent" count as correct, as in the correctness rubric.
_LEAST_CORRECT_GRADE = 3


def _kqa(label: str) -> pd.DataFrame:
    pairs = read_excerpt(read_kqa_labels, _EXCERPT, _EXCERPT_SHA256)
    pairs = kqa_labels() if pairs is None else pairs
    pairs = pairs[pairs["model"] == _HELD_OUT_SYSTEM]
    return labelled(pairs, pairs["question"], pairs["label"] == label, claim=pairs["statement"])


def _liveqa() -> pd.DataFrame:
    items = pd.DataFrame(read_liveqa(list(fetch_benchmark("liveqa").values()))).set_index("item_id")
    grades = liveqa_grades()
    units = "TQ" + grades["question_number"].astype("string")
    replies = grades.assign(question=units.map(items["question"]))
    correct = grades["grade"] >= _LEAST_CORRECT_GRADE
    return labelled(replies, units, correct, references=units.map(items["references"]))


_KQA = "K-QA, held-out system"
_ABOUT_KQA = "statements set against replies to patients, by the majority of three physicians"

SETS: tuple[LabelSet, ...] = (
    LabelSet("support", _KQA, _ABOUT_KQA, True, lambda: _kqa("entailment"), True),
    LabelSet("contradiction", _KQA, _ABOUT_KQA, True, lambda: _kqa("contradiction"), True),
    LabelSet(
        "correctness",
        "LiveQA",
        "web passages that systems of 2017 found for patients' questions, graded by NIST assessors",
        True,
        _liveqa,
        True,
    ),
)
