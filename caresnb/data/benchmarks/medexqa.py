"""MedExQA (Kim et al. 2024): questions from five allied specialties, each explained twice."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import exam_item
from caresnb.data.benchmarks.files import csv_rows
from caresnb.table import Row


def read_medexqa(paths: list[Path]) -> Iterator[Row]:
    """The questions of one file for each specialty. The files have no header and no ids."""
    for path in paths:
        specialty = path.stem.rpartition("_")[0]
        for number, cells in enumerate(csv_rows(path, "\t")):
            question, *choices, first, second, key = cells
            yield exam_item(f"{specialty}-{number}", question, choices, key) | {
                "references": [first.strip(), second.strip()],
                "specialty": specialty.replace("_", " "),
            }
