"""TREC 2017 LiveQA, medical task (Ben Abacha et al. 2017): questions that patients really sent."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from caresnb.data.benchmarks.files import one_line
from caresnb.table import Row

# The file also has a grade of -2, which is documented nowhere and so counts as no grade.
_GRADES = {"1": 1, "2": 2, "3": 3, "4": 4, "-2": None}


def read_liveqa(paths: list[Path]) -> Iterator[Row]:
    """The test questions in the patients' words: the subject line, then the message."""
    for element in ElementTree.parse(paths[0]).iter("NLM-QUESTION"):
        own_words = _texts(element, "Original-Question/SUBJECT", "Original-Question/MESSAGE")
        yield {
            "item_id": element.attrib["qid"],
            "question": "\n".join(own_words),
            "human_paraphrases": _texts(element, "NIST-PARAPHRASE", "NLM-Summary"),
            # The element around an answer has two spellings, so it is looked for at any depth.
            "references": [one_line(answer.text) for answer in element.iter("ANSWER")],
            "language": "en",
        }


def read_liveqa_grades(paths: list[Path]) -> Iterator[Row]:
    """Systems' answers with NIST assessors' grades, from 1 (incorrect) to 4 (excellent)."""
    for line in paths[0].read_bytes().splitlines():
        number, grade, *text = line.decode().split(maxsplit=2)
        response = one_line("".join(text))
        yield {"question_number": int(number), "response": response, "grade": _GRADES[grade]}


def _texts(element: ElementTree.Element, *tags: str) -> list[str]:
    return [text for tag in tags if (text := one_line(element.findtext(tag)))]
