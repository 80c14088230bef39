"""MedicationQA (Ben Abacha et al. 2019): consumers' questions about drugs."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.table import Row

_PLACEHOLDERS = {"no answers", "unanswerable", "n/a"}


def read_medicationqa(paths: list[Path]) -> Iterator[Row]:
    """Every row of the workbook. A placeholder in the place of an answer is no reference."""
    import openpyxl

    header, *rows = openpyxl.load_workbook(paths[0])["DrugQA"].values
    for number, cells in enumerate(rows):
        record = dict(zip(header, cells, strict=True))
        answer = record["Answer"].strip()
        yield {
            "item_id": str(number),
            "question": record["Question"].strip(),
            "references": [] if answer.lower() in _PLACEHOLDERS else [answer],
            "language": "en",
            # Subtypes such as "Usage/time" would make too many tiny groups.
            "question_type": record["Question Type"].split("/")[0].lower().replace("_", " "),
        }
