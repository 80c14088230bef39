"""MedXpertQA (Zuo et al. 2025): specialty-board questions, some of them with images."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import exam_item, in_letter_order
from caresnb.data.benchmarks.files import json_lines
from caresnb.table import Row


def read_medxpertqa(paths: list[Path]) -> Iterator[Row]:
    """Each question, from the GitHub layout or the Hugging Face one."""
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
