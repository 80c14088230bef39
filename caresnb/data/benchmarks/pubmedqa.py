"""PubMedQA (Jin et al. 2019): yes, no or maybe questions on a research abstract."""

import json
from collections.abc import Iterator
from pathlib import Path

from caresnb.table import LETTERS, Row

_CHOICES = ["yes", "no", "maybe"]


def read_pubmedqa(paths: list[Path]) -> Iterator[Row]:
    """The official test split. The conclusion gives the answer away, so it is only a reference."""
    records, test_keys = (json.loads(path.read_bytes()) for path in paths)
    for pubmed_id, key in test_keys.items():
        record = records[pubmed_id]
        yield {
            "item_id": pubmed_id,
            "question": record["QUESTION"],
            "context": "\n".join(record["CONTEXTS"]),
            "choices": _CHOICES,
            "answer": LETTERS[_CHOICES.index(key)],
            "references": [record["LONG_ANSWER"]],
            "language": "en",
            "decision": key,
        }
