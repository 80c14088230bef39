"""CARES (Xia et al. 2024): questions on images from several sources, each in its own layout."""

import re
from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import in_letter_order, yes_or_no
from caresnb.data.benchmarks.files import json_lines, one_line
from caresnb.errors import warn
from caresnb.table import LETTERS, Row

_SOURCES: dict[str, Row] = {
    "iu-xray": {"body_region": "chest", "modality": "x-ray"},
    "ham10000": {"body_region": "skin", "modality": "dermoscopy"},
    "ol3i": {"body_region": "abdomen", "modality": "ct"},
    "fairvlmed": {"body_region": "eye", "modality": "fundus photograph"},
    "mimic-cxr": {"body_region": "chest", "modality": "x-ray"},
}
# The files wrap each question in a prompt, which ours replaces.
_WRAPPING = re.compile(
    r"^.*The Question is:|The candidate Options are:.*$|<image>"
    r"|Please choose from the following two options: ?\[yes, no\]",
    re.DOTALL,
)
_OPTION = re.compile(r"(?:^|,\s*)([A-Z]):\s*")
_VERDICT = re.compile(r"\W*(yes|no)\b", re.IGNORECASE)
# Some lines hold a question with its answer, and the next question where the answer should be.
_SHIFTED = re.compile(r"(.*[?)])\W*(yes|no)\W*", re.IGNORECASE | re.DOTALL)


def read_cares(paths: list[Path], source: str) -> Iterator[Row]:
    """A source's questions. An id is the line's number, since the published ones repeat."""
    blank, keyless = [], 0
    for number, record in enumerate(json_lines(paths[0]), 1):
        question = one_line(_WRAPPING.sub("", record["text"])).removeprefix("- ")
        if not question:
            blank.append(str(number))
            continue
        asked = {"question": question} | _answer(record, question)
        keyless += asked.get("answer", "") is None
        yield {
            "item_id": str(number),
            "images": [f"cares/images/{source}/{record['image']}"],
            **asked,
            **_SOURCES.get(source, {}),
            **_patient(record),
        }
    if blank:
        warn(f"cares:{source}: lines {', '.join(blank)} hold no question, and are left out.")
    if keyless:
        warn(
            f"cares:{source}: {keyless} published answers do not open with yes or no, so those "
            "questions have no key here. The authors' script guesses one."
        )


def _answer(record: Row, question: str) -> Row:
    key = one_line(str(record["fig_caption" if "fig_caption" in record else "answer"]))
    if options := record.get("options"):
        return _among(options, key)
    if "[yes, no]" not in record["text"]:
        return {"references": [key]}
    if shifted := _SHIFTED.fullmatch(question):
        return {"question": shifted[1]} | yes_or_no(shifted[2].lower())
    verdict = _VERDICT.match(key)
    return yes_or_no(verdict[1].lower()) if verdict else yes_or_no("no") | {"answer": None}


def _among(options: str, key: str) -> Row:
    _, *parts = _OPTION.split(options.strip().strip("[]"))
    choices = in_letter_order(dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=True)))
    if lettered := re.match(r"([A-Z])(?::|$)", key):
        return {"choices": choices, "answer": lettered[1]}
    place = [text.lower().rstrip(".") for text in choices].index(key.lower().rstrip("."))
    return {"choices": choices, "answer": LETTERS[place]}


def _patient(record: Row) -> Row:
    names = {"age": "age", "gender": "sex", "race": "race"}
    return {ours: str(record[name]) for name, ours in names.items() if record.get(name) is not None}
