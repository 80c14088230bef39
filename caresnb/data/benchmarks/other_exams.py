"""Multiple-choice exams that each have a layout of their own. `families` has their citations."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import exam_item, in_letter_order
from caresnb.data.benchmarks.files import csv_rows, json_lines
from caresnb.table import Row

# MedMCQA counts options from 1. Its Hugging Face copy counts from 0, and fails the checksum.
_KEYS = {1: "A", 2: "B", 3: "C", 4: "D"}


def read_medxpertqa(paths: list[Path]) -> Iterator[Row]:
    """MedXpertQA's specialty-board questions, from the GitHub layout or the Hugging Face one."""
    for record in json_lines(paths[0]):
        options = record["options"]
        if isinstance(options, list):
            options = {option["letter"]: option["content"] for option in options}
        # The label is "J" in one layout and ["J"] in the other.
        (key,) = record["label"]
        # The question ends with its options, which a prompt would repeat and a shuffle contradict.
        question = record["question"].rsplit("\nAnswer Choices:", 1)[0]
        images = [e["image_path"] if isinstance(e, dict) else e for e in record.get("images") or ()]
        yield exam_item(record["id"], question, in_letter_order(options), key) | {
            "images": [f"medxpertqa/images/{name}" for name in images],
            "task": record["medical_task"].lower(),
            "body_system": record["body_system"].lower(),
            "question_type": record["question_type"].lower(),
        }


def read_medmcqa(paths: list[Path]) -> Iterator[Row]:
    """MedMCQA's dev split, as the test keys are withheld. Even a `multi` question has one key."""
    for record in json_lines(paths[0]):
        choices = [record[name] for name in ("opa", "opb", "opc", "opd")]
        explanation = (record["exp"] or "").strip()
        yield exam_item(record["id"], record["question"], choices, _KEYS[record["cop"]]) | {
            "references": [explanation] if explanation else [],
            "specialty": record["subject_name"].lower(),
        }


def read_mmlu(paths: list[Path]) -> Iterator[Row]:
    """MMLU's medical subjects, a file for each. The files have no header and no ids."""
    for path in paths:
        subject = path.stem.rpartition("_")[0]
        for number, (question, *choices, key) in enumerate(csv_rows(path)):
            item = exam_item(f"{subject}-{number}", question, choices, key)
            yield item | {"subject": subject.replace("_", " ")}


def read_medexqa(paths: list[Path]) -> Iterator[Row]:
    """MedExQA's allied specialties, a file for each. The files have no header and no ids."""
    for path in paths:
        specialty = path.stem.rpartition("_")[0]
        for number, cells in enumerate(csv_rows(path, "\t")):
            question, *choices, first, second, key = cells
            yield exam_item(f"{specialty}-{number}", question, choices, key) | {
                "references": [first.strip(), second.strip()],
                "specialty": specialty.replace("_", " "),
            }
