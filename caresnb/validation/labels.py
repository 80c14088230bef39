"""A set of replies that people have labelled, with the way to put it to a judge."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from caresnb.data.catalogue import Reader
from caresnb.data.download import find_file
from caresnb.data.sources import checksum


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


def labelled(
    replies: pd.DataFrame, units: pd.Series, truths: pd.Series, **more: pd.Series
) -> pd.DataFrame:
    """The rows that a set's `read` gives, from replies that have a `question` and a `response`."""
    table = replies[["question", "response"]].assign(unit=units, truth=truths.astype("boolean"))
    return table.assign(**more).reset_index(drop=True)


def read_excerpt(read: Reader, name: str, sha256: str) -> pd.DataFrame | None:
    """A known excerpt of a labelled set, or None unless those very bytes are on disk."""
    path = find_file(name)
    if path is None or checksum(path) != sha256:
        return None
    return pd.DataFrame(read([path])).convert_dtypes()
