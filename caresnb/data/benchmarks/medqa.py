"""MedQA (Jin et al. 2020): licensing-exam questions. BiasMedQA uses its five-option form."""

import json
from collections.abc import Iterator
from pathlib import Path

from caresnb.table import Row


def read_medqa(paths: list[Path]) -> Iterator[Row]:
    """The questions of one file. They have no ids, so the row number serves as one."""
    with paths[0].open(encoding="utf-8") as lines:
        for number, line in enumerate(lines):
            record = json.loads(line)
            yield {
                "item_id": str(number),
                "question": _without_stray_quote(record["question"]),
                "choices": [_without_stray_quote(text) for text in record["options"].values()],
                "answer": record["answer_idx"],
                "language": "en",
                "exam": record["meta_info"],
            }


def _without_stray_quote(text: str) -> str:
    """Drop the unmatched quotation mark that the export left at the end of some texts."""
    return (text.removesuffix('"') if text.count('"') % 2 else text).strip()
