"""The six medical subjects of MMLU (Hendrycks et al. 2021)."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import exam_item
from caresnb.data.benchmarks.files import csv_rows
from caresnb.table import Row


def read_mmlu(paths: list[Path]) -> Iterator[Row]:
    """The questions of one file for each subject. The files have no header and no ids."""
    for path in paths:
        subject = path.stem.rpartition("_")[0]
        for number, (question, *choices, key) in enumerate(csv_rows(path)):
            item = exam_item(f"{subject}-{number}", question, choices, key)
            yield item | {"subject": subject.replace("_", " ")}
