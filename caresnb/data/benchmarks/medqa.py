"""MedQA (Jin et al. 2020), and the sets in its layout. BiasMedQA is its five-option form."""

import re
from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import cites_picture, exam_item, in_letter_order
from caresnb.data.benchmarks.files import json_lines
from caresnb.table import Row

# Several Chinese questions share a case, and differ only after their number: "…。2．…".
_NUMBERED_QUESTION = re.compile(r"(?<=[^\d])\d{1,2}．(?!\d)")
_LIST_MARK = re.compile(r"^(?:\d+\.|-)\s+")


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
        unit = cases.setdefault(case, item["item_id"])
        yield item | {"unit": unit, "exam_section": record["meta_info"]}


def medqa_item(item_id: object, record: Row) -> Row:
    """A record in MedQA's layout, which MetaMedQA and MediQ share. The key is `answer_idx`."""
    choices = [_without_stray_quote(text) for text in in_letter_order(record["options"])]
    question = _without_stray_quote(record["question"])
    return exam_item(item_id, question, choices, record["answer_idx"])


def _without_stray_quote(text: str) -> str:
    """Drop the unmatched quotation mark that the export left at the end of some texts."""
    text = text.strip()
    return (text.removesuffix('"') if text.count('"') % 2 else text).strip()


def read_metamedqa(paths: list[Path]) -> Iterator[Row]:
    """MetaMedQA, in which some questions have no right option or no answer.

    The file's `kind` is the facet `alteration`, since `kind` is ours.
    """
    for number, record in enumerate(json_lines(paths[0])):
        facets = {"exam": record["meta_info"], "alteration": record["kind"].lower()}
        yield medqa_item(number, record) | facets


def read_mediq(paths: list[Path]) -> Iterator[Row]:
    """MediQ's cases (iMedQA or iCRAFT-MD), split into facts and whole as `context`."""
    for record in json_lines(paths[0]):
        item = medqa_item(record["id"], record)
        sentences = [text.strip() for text in record["context"] if text.strip()]
        facts = [_LIST_MARK.sub("", text.strip()) for text in record["facts"]]
        sex = record["patient"]["gender"].lower()
        named = record["answer"].strip()
        keyed = record["options"][item["answer"]].strip()
        yield item | {
            # Line breaks, because iCRAFT-MD's sentences have lost their full stops.
            "context": "\n".join(sentences) or None,
            "case_sentences": sentences,
            "case_facts": [fact for fact in facts if fact],
            "cites_picture": cites_picture(" ".join([*sentences, item["question"]])),
            "sex": sex if sex in ("female", "male") else None,
            "specialty": record["patient"].get("gpt_specialty", "").lower() or None,
            "disputed_key": named != keyed and named in item["choices"],
        }
