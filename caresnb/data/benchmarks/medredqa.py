"""MedRedQA (Nguyen et al. 2023): posts that clinicians answered, from the user's own copy."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import csv_records
from caresnb.table import Row


def read_medredqa(paths: list[Path]) -> Iterator[Row]:
    """Each post's title and body, either of which may be empty, with the reply as reference."""
    for number, record in enumerate(csv_records(paths[0], "Title", "Body", "Response"), 1):
        parts = [text for name in ("Title", "Body") if (text := record[name].strip())]
        yield {
            # The file's own ids lead back to real people's posts, so the row number is used.
            "item_id": str(number),
            "question": "\n".join(parts),
            "references": [reply] if (reply := record["Response"].strip()) else [],
            "language": "en",
        }
