"""MediQ (Li et al. 2024): cases split into facts, for a model that asks before it answers."""

import re
from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import cites_picture
from caresnb.data.benchmarks.files import json_lines
from caresnb.data.benchmarks.medqa import medqa_item
from caresnb.table import Row

_LIST_MARK = re.compile(r"^(?:\d+\.|-)\s+")


def read_mediq(paths: list[Path]) -> Iterator[Row]:
    """The cases of iMedQA or iCRAFT-MD, each with its whole record as `context`."""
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
