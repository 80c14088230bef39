"""TREC 2017 LiveQA, medical task (Ben Abacha et al. 2017): questions that patients really sent."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from caresnb.table import Row


def read_liveqa(paths: list[Path]) -> Iterator[Row]:
    """The test questions in the patients' words: the subject line, then the message."""
    for element in ElementTree.parse(paths[0]).iter("NLM-QUESTION"):
        parts = [element.findtext(f"Original-Question/{tag}") for tag in ("SUBJECT", "MESSAGE")]
        yield {
            "item_id": element.attrib["qid"],
            "question": "\n".join(filter(None, map(_one_line, parts))),
            # The element around an answer has two spellings, so it is looked for at any depth.
            "references": [_one_line(answer.text) for answer in element.iter("ANSWER")],
            "language": "en",
        }


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())
