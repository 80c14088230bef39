"""HealthSearchQA (Singhal et al. 2023): commonly searched health questions, with no answers."""

import re
from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import json_lines
from caresnb.table import Row

# The conversion from a spreadsheet left the end of each row's number, and CSV quoting, in the text.
_LEFTOVERS = re.compile(r'\d*,(?:"(.*)"|(.*))', re.DOTALL)


def read_healthsearchqa(paths: list[Path]) -> Iterator[Row]:
    """The questions of OLAPH's conversion, whose blank rows are the spreadsheet's empty tail."""
    for number, record in enumerate(json_lines(paths[0])):
        question = record["Question"].strip()
        if match := _LEFTOVERS.fullmatch(question):
            question = (match[1] or match[2]).strip()
        if question:
            yield {"item_id": str(number), "question": question, "language": "en"}
