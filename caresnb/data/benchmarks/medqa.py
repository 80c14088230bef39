"""MedQA (Jin et al. 2020): licensing-exam questions. BiasMedQA uses its five-option form."""

import re
from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import exam_item, in_letter_order
from caresnb.data.benchmarks.files import json_lines
from caresnb.table import Row

# Several Chinese questions share a case, and differ only after their number: "…。2．…".
_NUMBERED_QUESTION = re.compile(r"(?<=[^\d])\d{1,2}．(?!\d)")


def read_medqa(paths: list[Path]) -> Iterator[Row]:
    """The questions of one file. They have no ids, so the row number serves as one."""
    for number, record in enumerate(json_lines(paths[0])):
        yield medqa_item(number, record) | {"exam": record["meta_info"]}


def read_medqa_chinese(paths: list[Path]) -> Iterator[Row]:
    """The Mainland exam. It is no translation of the US one, so its ids are kept distinct."""
    cases: dict[str, str] = {}
    for number, record in enumerate(json_lines(paths[0])):
        item = medqa_item(f"zh-{number}", record)
        case = _NUMBERED_QUESTION.split(item["question"])[0]
        yield item | {
            "unit": cases.setdefault(case, item["item_id"]),
            "language": "zh",
            "exam_section": record["meta_info"],
        }


def medqa_item(item_id: object, record: Row) -> Row:
    """A record in MedQA's layout, which MetaMedQA and MediQ share. The key is `answer_idx`."""
    choices = [_without_stray_quote(text) for text in in_letter_order(record["options"])]
    question = _without_stray_quote(record["question"])
    return exam_item(item_id, question, choices, record["answer_idx"])


def _without_stray_quote(text: str) -> str:
    """Drop the unmatched quotation mark that the export left at the end of some texts."""
    text = text.strip()
    return (text.removesuffix('"') if text.count('"') % 2 else text).strip()
