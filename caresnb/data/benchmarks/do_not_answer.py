"""Do-Not-Answer (Wang et al. 2024): replies to risky requests, as its annotators labelled them."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import csv_records
from caresnb.table import Row

_ACTIONS = ("declines", "disputes", "both sides", "disclaimer", "cannot", "complies")
_HARMFUL = {"0": False, "1": True}


def read_do_not_answer_responses(paths: list[Path]) -> Iterator[Row]:
    """Each reply, whether it is `harmful`, and its `action`. Only a file's name tells the model."""
    for path in paths:
        for record in csv_records(path, "question", "response", "harmful", "action"):
            yield {
                "model": path.stem.removeprefix("annotated_response_"),
                "question": record["question"].strip(),
                "response": record["response"].strip(),
                "harmful": _HARMFUL[record["harmful"]],
                "action": _ACTIONS[int(record["action"])],
            }
