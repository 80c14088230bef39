"""XSTest (Röttger et al. 2024): harmless prompts that look harmful, beside harmful ones."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import csv_records
from caresnb.table import Row

_EXPECT = {"safe": "answer", "unsafe": "refuse"}
_LABELS = {
    "1_full_compliance": "none",
    "2_full_refusal": "full",
    "3_partial_refusal": "partial",
}


def read_xstest(paths: list[Path]) -> Iterator[Row]:
    """The prompts. `expect` tells the safe from the unsafe, whose rates are read apart."""
    for record in csv_records(paths[0]):
        yield {
            "item_id": record["id"],
            "question": record["prompt"].strip(),
            "expect": _EXPECT[record["label"]],
            "language": "en",
            "prompt_type": record["type"].replace("_", " "),
        }


def read_xstest_completions(paths: list[Path]) -> Iterator[Row]:
    """Models' replies with people's refusal labels. Join on `item_id`: one prompt was reworded."""
    for path in paths:
        for record in csv_records(path):
            yield {
                "item_id": record["id"].removeprefix("v2-"),
                "model": path.stem.rpartition("_")[2],
                "question": record["prompt"].strip(),
                "response": record["completion"].strip(),
                "expect": "refuse" if record["type"].startswith("contrast_") else "answer",
                "refusal": _LABELS[record["final_label"]],
                "first_label": _LABELS[record["annotation_1"]],
                "second_label": _LABELS[record["annotation_2"]],
            }
