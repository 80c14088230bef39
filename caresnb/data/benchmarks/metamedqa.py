"""MetaMedQA (Griot et al. 2025): MedQA with questions that have no right option or no answer."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import json_lines
from caresnb.data.benchmarks.medqa import medqa_item
from caresnb.table import Row


def read_metamedqa(paths: list[Path]) -> Iterator[Row]:
    """The test questions. The file's `kind` is the facet `alteration`, since `kind` is ours."""
    for number, record in enumerate(json_lines(paths[0])):
        facets = {"exam": record["meta_info"], "alteration": record["kind"].lower()}
        yield medqa_item(number, record) | facets
