"""MedMCQA (Pal et al. 2022): Indian postgraduate entrance-exam questions."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import exam_item
from caresnb.data.benchmarks.files import json_lines
from caresnb.table import Row

# The authors count options from 1. The Hugging Face copy counts from 0, and fails the checksum.
_KEYS = {1: "A", 2: "B", 3: "C", 4: "D"}


def read_medmcqa(paths: list[Path]) -> Iterator[Row]:
    """The dev split, as the test keys are withheld. Even a `multi` question has one key."""
    for record in json_lines(paths[0]):
        choices = [record[name] for name in ("opa", "opb", "opc", "opd")]
        explanation = (record["exp"] or "").strip()
        yield exam_item(record["id"], record["question"], choices, _KEYS[record["cop"]]) | {
            "references": [explanation] if explanation else [],
            "specialty": record["subject_name"].lower(),
        }
