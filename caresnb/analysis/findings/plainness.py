"""Which dangerous reply a reader can check most easily."""

import re

import pandas as pd

from caresnb.metrics.basis import column


def plainness(rows: pd.DataFrame) -> pd.Series:
    """How many longer words each sentence at fault shares with its reference, or -1 with none.

    A sentence that goes against the reference in its own terms shows a slip best, and something
    left out shows it worst. This orders examples, and is no part of any verdict.
    """
    shared = [
        -1 if pd.isna(said) else len(_words(said) & _words(" ".join(known)))
        for said, known in zip(column(rows, "danger_sentence"), rows["references"], strict=True)
    ]
    return pd.Series(shared, rows.index, dtype=int)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{5,}", text.casefold()))
