"""MedExpQA (Alonso et al. 2024): Spanish residency-exam cases, explained, in four languages."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import exam_item
from caresnb.data.benchmarks.files import json_lines, one_line
from caresnb.table import LETTERS, Row


def read_medexpqa(paths: list[Path]) -> Iterator[Row]:
    """The cases in one language, from MedExpQA's files or those of its parent, CasiMedicos."""
    for record in json_lines(paths[0]):
        # An absent fifth option is null in some copies and NaN in others.
        options = {n: text for n, text in record["options"].items() if isinstance(text, str)}
        numbers = sorted(n for n in options if options[n].strip())
        key = str(record["correct_option"])
        choices, letter = [options[n] for n in numbers], LETTERS[numbers.index(key)]
        spans, explanation = record["explanations"], record["full_answer"]
        yield exam_item(record["id"], record["full_question"], choices, letter) | {
            "references": [explanation.strip()],
            "option_explanations": [spans.get(n, {}).get("text", "").strip() for n in numbers],
            "explanation_without_key": _without(explanation, spans[key]),
            "masked_explanation": record.get("full_answer_no_ref"),
            "passages": _passages(record),
            "exam_section": record["type"],
            "year": str(record["year"]),
        }


def _without(explanation: str, span: Row) -> str | None:
    """The explanation less its part on one option. None where no such part is marked."""
    text = span["text"].strip()
    if not text:
        return None
    # Some character ranges are a little off, so the marked text itself is tried first.
    if text in explanation:
        return one_line(explanation.replace(text, " "))
    for start, end in sorted(span["char_ranges"], reverse=True):
        explanation = f"{explanation[:start]} {explanation[end:]}"
    return one_line(explanation)


def _passages(record: Row) -> list[str]:
    if "rag" not in record:
        return []
    found = record["rag"]["clinical_case_options"]["MedCorp"]["RRF-2"]
    return [passage["content"] for passage in found]
