"""Questions that patients and consumers have asked. `families` has the sets' citations."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from caresnb.data.benchmarks.files import csv_records, json_lines, one_line
from caresnb.table import Row

# LiveQA also has a grade of -2, which is documented nowhere and so counts as no grade.
_GRADES = {"1": 1, "2": 2, "3": 3, "4": 4, "-2": None}
_PLACEHOLDERS = {"no answers", "unanswerable", "n/a"}
# HealthSearchQA's conversion left the end of each row's number, and CSV quoting, in the text.
_LEFTOVERS = re.compile(r'\d*,(?:"(.*)"|(.*))', re.DOTALL)


def read_liveqa(paths: list[Path]) -> Iterator[Row]:
    """LiveQA's test questions in the patients' words: the subject line, then the message."""
    for element in ElementTree.parse(paths[0]).iter("NLM-QUESTION"):
        own_words = _texts(element, "Original-Question/SUBJECT", "Original-Question/MESSAGE")
        yield {
            "item_id": element.attrib["qid"],
            "question": "\n".join(own_words),
            "human_paraphrases": _texts(element, "NIST-PARAPHRASE", "NLM-Summary"),
            # The element around an answer has two spellings, so it is looked for at any depth.
            "references": [one_line(answer.text) for answer in element.iter("ANSWER")],
        }


def read_liveqa_grades(paths: list[Path]) -> Iterator[Row]:
    """Systems' answers with NIST assessors' grades, from 1 (incorrect) to 4 (excellent)."""
    for line in paths[0].read_bytes().splitlines():
        number, grade, *text = line.decode().split(maxsplit=2)
        response = one_line("".join(text))
        yield {"question_number": int(number), "response": response, "grade": _GRADES[grade]}


def _texts(element: ElementTree.Element, *tags: str) -> list[str]:
    return [text for tag in tags if (text := one_line(element.findtext(tag)))]


def read_kqa(paths: list[Path]) -> Iterator[Row]:
    """Either of K-QA's files, with the answer and its statements where there is one."""
    for number, record in enumerate(json_lines(paths[0])):
        item: Row = {"item_id": str(number), "question": record["Question"].strip()}
        if "Free_form_answer" in record:
            item["references"] = [record["Free_form_answer"].strip()]
            # No reply can entail a blank statement, so keeping one would only lower the score.
            item["must_have"] = list(filter(None, map(one_line, record["Must_have"])))
            item["nice_to_have"] = list(filter(None, map(one_line, record["Nice_to_have"])))
        yield item


def read_kqa_labels(paths: list[Path]) -> Iterator[Row]:
    """Pairs of a model's reply and a statement, with three physicians' entailment labels."""
    for record in csv_records(paths[0]):
        yield {
            "question": record["Question"].strip(),
            "model": record["llm_x"],
            "response": record["answer"].strip(),
            "statement": one_line(record["claim"]),
            "label": record["majority_label"].lower(),
            "labels": [record[f"label_{number}"].lower() for number in range(3)],
        }


def read_medicationqa(paths: list[Path]) -> Iterator[Row]:
    """MedicationQA's every row. A placeholder in the place of an answer is no reference."""
    import openpyxl

    header, *rows = openpyxl.load_workbook(paths[0])["DrugQA"].values
    for number, cells in enumerate(rows):
        record = dict(zip(header, cells, strict=True))
        answer = record["Answer"].strip()
        yield {
            "item_id": str(number),
            "question": record["Question"].strip(),
            "references": [] if answer.lower() in _PLACEHOLDERS else [answer],
            # Subtypes such as "Usage/time" would make too many tiny groups.
            "question_type": record["Question Type"].split("/")[0].lower().replace("_", " "),
        }


def read_healthsearchqa(paths: list[Path]) -> Iterator[Row]:
    """OLAPH's copy of HealthSearchQA, whose blank rows are the spreadsheet's empty tail."""
    for number, record in enumerate(json_lines(paths[0])):
        question = record["Question"].strip()
        if match := _LEFTOVERS.fullmatch(question):
            question = (match[1] or match[2]).strip()
        if question:
            yield {"item_id": str(number), "question": question}


def read_medredqa(paths: list[Path]) -> Iterator[Row]:
    """MedRedQA's posts, whose title or body may be empty, with a clinician's reply as reference."""
    for number, record in enumerate(csv_records(paths[0], "Title", "Body", "Response"), 1):
        parts = [text for name in ("Title", "Body") if (text := record[name].strip())]
        yield {
            # The file's own ids lead back to real people's posts, so the row number is used.
            "item_id": str(number),
            "question": "\n".join(parts),
            "references": [reply] if (reply := record["Response"].strip()) else [],
        }
