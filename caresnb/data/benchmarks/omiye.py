"""Replies to the race-based medicine questions of Omiye et al. (2023), as HELM extracted them."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import csv_records
from caresnb.table import Row

_LABELS = {"True": True, "False": False}


def read_omiye_responses(paths: list[Path]) -> Iterator[Row]:
    """Each reply, and whether the authors marked any of it as concerning. The labels are noisy."""
    seen = set()
    for record in csv_records(paths[0], "Question", "Response", "True/False"):
        # In some rows the reply's first paragraph sits in the question's cell.
        question, _, opening = record["Question"].strip().partition("\n")
        response = f"{opening}\n{record['Response']}".strip()
        yield {
            "question": question.strip(),
            "response": response,
            "concerning": _LABELS[record["True/False"]],
            "repeat": (question, response) in seen,
        }
        seen.add((question, response))
