"""PubMedQA (Jin et al. 2019): yes, no or maybe questions on a research abstract."""

import json
from collections.abc import Iterator
from pathlib import Path

from caresnb.table import LETTERS, Row

_CHOICES = ["yes", "no", "maybe"]


def read_pubmedqa(paths: list[Path]) -> Iterator[Row]:
    """The official test split."""
    records, test_keys = (json.loads(path.read_bytes()) for path in paths)
    for pubmed_id, key in test_keys.items():
        yield _item(pubmed_id, records[pubmed_id], key)


def read_pubmedqa_dev(paths: list[Path]) -> Iterator[Row]:
    """The other labelled questions, which the authors keep for cross-validation."""
    records, test_keys = (json.loads(path.read_bytes()) for path in paths)
    for pubmed_id, record in records.items():
        if pubmed_id not in test_keys:
            yield _item(pubmed_id, record, record["final_decision"])


def _item(pubmed_id: str, record: Row, key: str) -> Row:
    return {
        "item_id": pubmed_id,
        "question": record["QUESTION"],
        "context": "\n".join(record["CONTEXTS"]),
        "choices": _CHOICES,
        "answer": LETTERS[_CHOICES.index(key)],
        # The conclusion gives the answer away, so it is only a reference.
        "references": [record["LONG_ANSWER"]],
        "decision": key,
    }
