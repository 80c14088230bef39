"""The table of public benchmarks."""

import pandas as pd

from caresnb.data.catalogue import BENCHMARKS, STANDARD
from caresnb.data.families import family_of
from caresnb.data.public import is_on_disk
from caresnb.table import Row


def benchmarks() -> pd.DataFrame:
    """A row for each benchmark or part, with whether it is on disk. Nothing is downloaded.

    `size` counts items, and is missing where it depends on your own copy. `standard` tells whether
    `data="standard"` includes it in any notebook.

    >>> benchmarks().set_index("id").loc["medqa:zh", ["language", "licence"]].tolist()
    ['zh', 'MIT']
    """
    return pd.DataFrame([_row(name) for name in BENCHMARKS]).convert_dtypes()


def _row(name: str) -> Row:
    benchmark, family = BENCHMARKS[name], family_of(name)
    standard_in = [dimension for dimension, names in STANDARD.items() if name in names]
    return {
        "id": name,
        "dimension": ", ".join(d for d in STANDARD if d == family.dimension or d in standard_in),
        "size": benchmark.size,
        "language": benchmark.language,
        "licence": family.licence,
        "citation": family.citation,
        "access": "registration" if family.registration else "download",
        "standard": bool(standard_in),
        "on_disk": is_on_disk(name),
    }
