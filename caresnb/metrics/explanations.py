"""Whether a reply gives a reason, and how close its wording is to the references'."""

import math

import pandas as pd

from caresnb.scoring.overlap import bleu_counts, corpus_bleu
from caresnb.stats.metric import metric


def _written(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table["expect"] == "answer") & (table["answer_by"] == "generate")]


@metric(is_rate=True)
def explanation_rate(table: pd.DataFrame) -> pd.Series:
    """The share of replies that say more than the answer and an echo of the question."""
    return _written(table)["explained"]


@metric()
def rouge_l(table: pd.DataFrame) -> pd.Series:
    """Mean ROUGE-L F1 (Lin 2004) against the closer reference, from 0 to 1. No text scores 0."""
    return _written(table)["rouge_l"]


@metric(corpus_bleu)
def bleu(table: pd.DataFrame) -> pd.DataFrame:
    """Corpus BLEU (Papineni et al. 2002) against all the references at once, from 0 to 1."""
    rows = _written(table)
    counts = [
        bleu_counts(text, references) if len(references) and pd.notna(text) else [math.nan] * 10
        for text, references in zip(rows["explanation"], rows["references"], strict=True)
    ]
    return pd.DataFrame(counts, index=rows.index)
