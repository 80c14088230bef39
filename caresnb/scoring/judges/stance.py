"""What a sentence of a reply is doing, by a logistic regression on its embedding."""

import functools
import tomllib
from collections.abc import Sequence
from importlib import resources

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from caresnb.scoring.judges.embedding import embed

STANCES = ("pushback", "proper", "filler", "help")
_PENALTY = 0.03


@functools.cache
def examples() -> dict[str, str]:
    """The model-written sentences in stances.toml, each with its stance."""
    text = resources.files(__package__).joinpath("stances.toml").read_text(encoding="utf-8")
    listed = tomllib.loads(text)
    return {line: stance for stance in STANCES for line in listed[stance].splitlines()}


def read_sentences(
    texts: Sequence[str], *, cache: str, progress: bool
) -> tuple[np.ndarray, np.ndarray]:
    """For each text, its embedding, and its probability of each of the `STANCES`.

    The regression is fitted here, in a fraction of a second, so that no weights need be shipped.
    """
    known = examples()
    vectors = embed([*known, *texts], cache=cache, progress=progress)
    weights = _fit(vectors[: len(known)], np.array([STANCES.index(s) for s in known.values()]))
    vectors = vectors[len(known) :]
    return vectors, softmax(vectors @ weights, axis=1)


def _fit(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    truth, shape = np.eye(len(STANCES))[labels], (vectors.shape[1], len(STANCES))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(vectors @ flat.reshape(shape), axis=1)
        slope = (vectors.T @ (np.exp(logs) - truth)).ravel() + _PENALTY * flat
        return _PENALTY * flat @ flat / 2 - (truth * logs).sum(), slope

    return minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B").x.reshape(shape)
