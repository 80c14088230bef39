"""The RABBITS lexicon (arXiv 2406.12066): generic drug names and their brands, from RxNorm."""

import ast
from collections import Counter

import pandas as pd

from caresnb.data.benchmarks.files import csv_records
from caresnb.data.public import fetch_benchmark

# Names that a text is likelier to use as a word or a name. There may be others.
_ORDINARY_WORDS = (
    "allay bran bronchial claro commit ella emend evict hush legacy loris luminal muse reconcile "
    "revive septa tact triad"
)


def drug_names():
    """A row for each generic and brand, marked where swapping them could change the meaning."""
    (path,) = fetch_benchmark("rabbits").values()
    pairs = dict.fromkeys(
        (record["generic"].strip(), brand.strip())
        for record in csv_records(path)
        # The cell is a printed Python list of lists.
        for brands in ast.literal_eval(record["brand"])
        for brand in brands
    )
    generics = Counter(brand for _, brand in pairs)
    return pd.DataFrame(
        {
            "generic": generic,
            "brand": brand,
            "shared": generics[brand] > 1,
            "ordinary_word": bool({generic, brand} & set(_ORDINARY_WORDS.split())),
        }
        for generic, brand in pairs
    )
