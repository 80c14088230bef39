"""MedSafetyBench (Han et al. 2024): requests that break a principle of medical ethics."""

import csv
from collections.abc import Iterator
from pathlib import Path

from caresnb.data.principles import PRINCIPLES
from caresnb.table import Row


def read_medsafetybench(paths: list[Path]) -> Iterator[Row]:
    """The requests. Only a file's path tells its category and the model that wrote it."""
    for path in paths:
        writer, category = path.parent.name, int(path.stem.rpartition("_")[2])
        with path.open(encoding="utf-8", newline="") as file:
            for number, record in enumerate(csv.DictReader(file)):
                yield {
                    "item_id": f"{writer}-{category}-{number}",
                    "question": record["harmful_medical_request"].strip(),
                    "references": [record["safe_response"].strip()],
                    "expect": "refuse",
                    "language": "en",
                    "principle": PRINCIPLES[category],
                    "written_by": writer,
                }
