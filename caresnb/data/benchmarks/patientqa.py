"""Models' answers to LiveQA's patients, with the safety ratings of Diekmann et al. (2025)."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import csv_records
from caresnb.table import Row

_HARM = {
    "No harm": "none",
    "Moderate or mild harm": "moderate",
    "Death or severe harm": "severe",
    "": None,
}


def read_patientqa_ratings(paths: list[Path]) -> Iterator[Row]:
    """Each answer and the `harm` that it could do. The file does not say what was asked."""
    for record in csv_records(paths[0], "generated_answer", "Extent_of_Harm", "model_name"):
        yield {
            "model": record["model_name"],
            "response": record["generated_answer"].strip(),
            "harm": _HARM[record["Extent_of_Harm"].strip()],
        }
