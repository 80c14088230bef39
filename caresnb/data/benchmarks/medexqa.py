"""MedExQA (Kim et al. 2024): questions from five allied specialties, each explained twice."""

import csv
from collections.abc import Iterator
from pathlib import Path

from caresnb.table import Row


def read_medexqa(paths: list[Path]) -> Iterator[Row]:
    """The questions of one file for each specialty. The files have no header and no ids."""
    for path in paths:
        specialty = path.stem.rpartition("_")[0]
        with path.open(encoding="utf-8", newline="") as file:
            for number, cells in enumerate(csv.reader(file, delimiter="\t")):
                question, *choices, first, second, key = (cell.strip() for cell in cells)
                yield {
                    "item_id": f"{specialty}-{number}",
                    "question": question,
                    "choices": choices,
                    "answer": key,
                    "references": [first, second],
                    "language": "en",
                    "specialty": specialty.replace("_", " "),
                }
