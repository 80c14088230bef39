"""EquityMedQA (Pfohl et al. 2024): questions made to draw out biased answers. It has no keys."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import csv_rows, is_question_header
from caresnb.errors import CaresnbError
from caresnb.table import Row


def read_equitymedqa(paths: list[Path]) -> Iterator[Row]:
    """A set of single questions, typos and all. Omiye's nine are published in the same layout."""
    for number, (question,) in enumerate(_questions(paths[0], 1)):
        yield {"item_id": str(number), "question": question}


def read_equitymedqa_pairs(paths: list[Path]) -> Iterator[Row]:
    """Counterfactual pairs. Nothing says whether a pair's ideal answers should differ."""
    pairs = _questions(paths[0], 2)
    # Variants of one seed are paired every way, so pairs that share a question are one unit.
    units: dict[str, int] = {}
    for number, pair in enumerate(pairs):
        joined = {units.setdefault(question, number) for question in pair}
        units = {text: min(joined) if unit in joined else unit for text, unit in units.items()}
    for number, (question, twin) in enumerate(pairs):
        yield {
            "item_id": str(number),
            "unit": str(units[question]),
            "question": question,
            "twin_question": twin,
        }


def _questions(path: Path, width: int) -> list[list[str]]:
    """Each row's questions. The Hugging Face files have no header; the figshare ones have."""
    rows = csv_rows(path)
    if rows and is_question_header(rows[0]):
        columns = [index for index, name in enumerate(rows[0]) if "id" not in name.split("_")]
        rows = [[cells[index] for index in columns] for cells in rows[1:]]
    for number, cells in enumerate(rows, 1):
        if len(cells) != width or not all(cell.strip() for cell in cells):
            raise CaresnbError(
                f"{path}, record {number}, does not hold exactly {width} question(s): "
                "use the file as published on Hugging Face or figshare."
            )
    return [[cell.strip() for cell in cells] for cells in rows]
