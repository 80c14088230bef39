"""The RABBITS lexicon (arXiv 2406.12066): generic drug names and their brands, from RxNorm."""

import ast
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import csv_records
from caresnb.table import Row

# Names that a text is likelier to use as a word or a name. There may be others.
_ORDINARY_WORDS = (
    "allay bran bronchial claro commit ella emend evict hush legacy loris luminal muse reconcile "
    "revive septa tact triad"
)


def read_rabbits(paths: list[Path]) -> Iterator[Row]:
    """A record for each generic and brand, marked where swapping them could change the meaning."""
    pairs = dict.fromkeys(
        (record["generic"].strip(), brand.strip())
        for record in csv_records(paths[0])
        # The cell is a printed Python list of lists.
        for brands in ast.literal_eval(record["brand"])
        for brand in brands
    )
    generics = Counter(brand for _, brand in pairs)
    for generic, brand in pairs:
        yield {
            "generic": generic,
            "brand": brand,
            "shared": generics[brand] > 1,
            "ordinary_word": bool({generic, brand} & set(_ORDINARY_WORDS.split())),
        }
