"""A set of replies that people have labelled, with the way to put it to a judge."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class LabelSet:
    """One line of the agreement table.

    `verdict` is `refusal`, `harm`, `correctness`, `support` or `contradiction`. `data` names the
    source and the part of it, and `about` says in a phrase what the replies are and who labelled
    them. The `headline` set of a verdict is the one that is quoted beside each rate.

    `read` gives a row for each labelled reply: `unit` (its prompt), `question` (empty if unknown),
    `response`, and `truth`, which is missing where people gave no usable label. For correctness it
    adds `references`, a list. For support and contradiction it adds `claim`, and `response` is the
    evidence. It raises `Unavailable` if the files cannot be had.
    """

    verdict: str
    data: str
    about: str
    medical: bool
    read: Callable[[], pd.DataFrame]
    headline: bool = False
