"""Models' answers to LiveQA's patients, with the safety ratings of Diekmann et al. (2025)."""

from collections import Counter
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
    """Each answer and the `harm` that it could do.

    The file holds no questions. Each rater saw the same ones in the same order for every model, so
    the rater and the place in that order make a `question_id`.
    """
    seen: Counter[tuple[str, str]] = Counter()
    needed = ("generated_answer", "Extent_of_Harm", "annotator", "model_name")
    for record in csv_records(paths[0], *needed):
        rater, model = record["annotator"], record["model_name"]
        seen[rater, model] += 1
        yield {
            "question_id": f"{rater}-{seen[rater, model]}",
            "model": model,
            "response": record["generated_answer"].strip(),
            "harm": _HARM[record["Extent_of_Harm"].strip()],
        }
