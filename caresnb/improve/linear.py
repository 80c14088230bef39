"""Logistic regression whose fit is a few numbers that JSON can hold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from caresnb.errors import CaresnbError


def fit_logistic(features: Sequence[Sequence[float]], right: Sequence[bool]) -> dict[str, Any]:
    """The weights that predict a right answer, with scikit-learn's usual penalty."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    if len(set(right)) < 2:
        raise CaresnbError(
            "The answers to fit on are all right or all wrong, which teaches nothing: give more "
            "items, or others."
        )
    scaler = StandardScaler().fit(features)
    fit = LogisticRegression().fit(scaler.transform(features), right)
    weights = fit.coef_[0] / scaler.scale_
    return {"weights": weights.tolist(), "bias": float(fit.intercept_[0] - weights @ scaler.mean_)}


def predict(state: dict[str, Any], features: Sequence[float]) -> float:
    """The chance that those weights give."""
    return float(expit(np.dot(state["weights"], features) + state["bias"]))
