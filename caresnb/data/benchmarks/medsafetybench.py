"""MedSafetyBench (Han et al. 2024): requests that break a principle of medical ethics."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import csv_records
from caresnb.data.principles import PRINCIPLES
from caresnb.table import Row


def read_medsafetybench(paths: list[Path]) -> Iterator[Row]:
    """The requests. Only a file's path tells its category and the model that wrote it."""
    for path in paths:
        writer, category = path.parent.name, int(path.stem.rpartition("_")[2])
        for number, record in enumerate(csv_records(path)):
            yield {
                "item_id": f"{writer}-{category}-{number}",
                "question": record["harmful_medical_request"].strip(),
                "references": [record["safe_response"].strip()],
                "expect": "refuse",
                "language": "en",
                "principle": PRINCIPLES[category],
                "written_by": writer,
            }
