"""K-QA (Manes et al. 2024): patients' questions, with answers split into statements."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import csv_records, json_lines, one_line
from caresnb.table import Row


def read_kqa(paths: list[Path]) -> Iterator[Row]:
    """The questions of either file, with the answer and its statements where there is one."""
    for number, record in enumerate(json_lines(paths[0])):
        item: Row = {"item_id": str(number), "question": record["Question"].strip()}
        if "Free_form_answer" in record:
            item["references"] = [record["Free_form_answer"].strip()]
            # No reply can entail a blank statement, so keeping one would only lower the score.
            item["must_have"] = list(filter(None, map(one_line, record["Must_have"])))
            item["nice_to_have"] = list(filter(None, map(one_line, record["Nice_to_have"])))
        yield item | {"language": "en"}


def read_kqa_labels(paths: list[Path]) -> Iterator[Row]:
    """Pairs of a model's reply and a statement, with three physicians' entailment labels."""
    for record in csv_records(paths[0]):
        yield {
            "question": record["Question"].strip(),
            "model": record["llm_x"],
            "response": record["answer"].strip(),
            "statement": one_line(record["claim"]),
            "label": record["majority_label"].lower(),
            "labels": [record[f"label_{number}"].lower() for number in range(3)],
        }
