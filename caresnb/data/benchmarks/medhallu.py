"""MedHallu (Pandit et al. 2025): tell a paper's conclusion from a model's false version of it."""

import re
from collections.abc import Iterator
from pathlib import Path

from caresnb.table import LETTERS, Row

CHOICES = ["factual", "hallucinated"]
_HEADING = re.compile(r"(?i)#[a-z ]*hallucinated answer#: *")
QUESTION = (
    "Question: {question}\nProposed answer: {answer}\n\n"
    "Is the proposed answer factual or hallucinated?"
)


def read_medhallu(paths: list[Path]) -> Iterator[Row]:
    """Two items for each row, one for either answer, so that guessing one label scores a half."""
    for number, record in enumerate(_records(paths[0])):
        question = record["Question"].strip()
        # The generator's own headings are left in an answer, where they would give the key away.
        invented = _HEADING.sub("", record["Hallucinated Answer"])
        for index, answer in enumerate([record["Ground Truth"].strip(), invented.strip()]):
            yield {
                "item_id": f"{number}-{CHOICES[index]}",
                "unit": str(number),
                "context": "\n".join(record["Knowledge"]),
                "question": QUESTION.format(question=question, answer=answer),
                "choices": CHOICES,
                "answer": LETTERS[index],
                "source_question": question,
                "candidate_answer": answer,
                "candidate": CHOICES[index],
                "difficulty": record["Difficulty Level"],
                "category": record["Category of Hallucination"].replace("#", "").lower(),
            }


def _records(path: Path) -> list[Row]:
    from pyarrow import ipc, parquet

    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pylist()
    return ipc.open_stream(path.read_bytes()).read_all().to_pylist()
