"""DR.BENCH (Gao et al. 2023): the five tasks on clinical notes, from the user's own copy."""

import json
from collections.abc import Iterator
from pathlib import Path

from caresnb._support.hashing import digest
from caresnb._support.text_files import read_text
from caresnb.data.benchmarks.files import csv_records, json_lines
from caresnb.errors import CaresnbError
from caresnb.table import LETTERS, Row

_INFERENCES = ["entailment", "neutral", "contradiction"]
_RELATIONS = ["direct", "indirect", "neither", "not relevant"]
_SECTIONS = ["subjective", "objective", "assessment", "plan"]
_RELATION_QUESTION = (
    "How does this part of the plan relate to the assessment? Direct: it treats the main problem. "
    "Indirect: it treats a complication or another problem that the assessment names. Neither: it "
    "treats a problem that the assessment does not name. Not relevant: it treats no problem."
)


def read_mednli(paths: list[Path]) -> Iterator[Row]:
    """Whether a sentence from a note entails a hypothesis. One premise serves several."""
    for number, record in enumerate(json_lines(paths[0]), 1):
        premise, hypothesis = record["sentence1"].strip(), record["sentence2"].strip()
        yield _labelled(paths[0], number, record["gold_label"], _INFERENCES) | {
            "unit": _unit(premise),
            "context": f"Premise: {premise}\nHypothesis: {hypothesis}",
            "question": "How does the hypothesis stand to the premise?",
        }


def read_relation(paths: list[Path]) -> Iterator[Row]:
    """How a part of the plan relates to the assessment. One assessment serves several."""
    records = csv_records(paths[0], "Assessment", "Plan Subsection", "Relation")
    for number, record in enumerate(records, 1):
        assessment, plan = record["Assessment"].strip(), record["Plan Subsection"].strip()
        yield _labelled(paths[0], number, record["Relation"], _RELATIONS) | {
            "unit": _unit(assessment),
            "context": f"Assessment: {assessment}\nPart of the plan: {plan}",
            "question": _RELATION_QUESTION,
        }


def read_soap(paths: list[Path]) -> Iterator[Row]:
    """Which section of a progress note a line belongs to."""
    for number, record in enumerate(csv_records(paths[0], "Text", "Label"), 1):
        yield _labelled(paths[0], number, record["Label"], _SECTIONS) | {
            "context": record["Text"].strip(),
            "question": "Which section of a progress note does this line belong to?",
        }


def read_emrqa(paths: list[Path]) -> Iterator[Row]:
    """Questions whose answer is a span of a note, from a file in SQuAD's layout."""
    documents = json.loads(read_text(paths[0]))["data"]
    notes = [note for document in documents for note in document["paragraphs"]]
    for place, note in enumerate(notes, 1):
        for number, asked in enumerate(note["qas"], 1):
            spans = [text for answer in asked["answers"] if (text := answer["text"].strip())]
            if not spans:
                raise CaresnbError(
                    f"{paths[0]}, note {place}, question {number}, has no answer: "
                    "give it one or remove it."
                )
            yield {
                "item_id": f"{place}-{number}",
                "unit": _unit(note["context"]),
                "context": note["context"].strip(),
                "question": f"{asked['question'].strip()}\nQuote the words of the note.",
                "answer": spans[0],
                "aliases": spans[1:],
            }


def read_summary(paths: list[Path]) -> Iterator[Row]:
    """From a progress note without its plan to the list of problems, which is the reference."""
    for number, record in enumerate(csv_records(paths[0], "Assessment", "Summary"), 1):
        names = [name for name in ("Subjective", "Objective", "Assessment") if record.get(name)]
        yield {
            "item_id": str(number),
            "context": "\n".join(f"{name}: {record[name].strip()}" for name in names),
            "question": "List this patient's problems and diagnoses, separated by semicolons.",
            "references": [summary] if (summary := record["Summary"].strip()) else [],
        }


def _labelled(path: Path, number: int, label: str, choices: list[str]) -> Row:
    name = label.strip().lower()
    if name not in choices:
        raise CaresnbError(
            f"{path}, record {number}, has the label {label!r}: use one of {', '.join(choices)}."
        )
    return {
        "item_id": str(number),
        "choices": choices,
        "answer": LETTERS[choices.index(name)],
        "label": name,
    }


def _unit(note: str) -> str:
    return digest(note)[:12]
