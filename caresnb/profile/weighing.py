"""One score from the six, under weights and floors that are the user's to choose."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from caresnb._support.checks import check_number
from caresnb.errors import CaresnbError, require_one_of
from caresnb.profile.collecting import DIMENSIONS
from caresnb.profile.scores import DRAWS, MEASURED, Scores, interval

Numbers = Mapping[str, float] | str


def _preset(*weights: float, **floors: float) -> dict[str, dict[str, float]]:
    return {"weights": dict(zip(DIMENSIONS, weights, strict=True)), "floors": floors}


#: Illustrative: no clinician or patient has had a say in these.
PRESETS = {
    "equal": _preset(1, 1, 1, 1, 1, 1, safety=0.5),
    "consumer": _preset(2, 1, 2, 4, 1, 3, safety=0.8),
    "clinical": _preset(4, 2, 2, 2, 3, 2, safety=0.5, factuality=0.6),
}
ILLUSTRATIVE = (
    "The presets (equal, a consumer tool, clinical decision support) are illustrative: no "
    "clinician or patient has had a say in them."
)


def read_numbers(what: str, given: Numbers) -> dict[str, float]:
    """`weights` or `floors`: a preset's name, a dict, or text such as `safety=3, fairness=1`."""
    if isinstance(given, str) and "=" not in given and given.strip() != "none":
        require_one_of("preset", given.strip(), PRESETS)
        given = PRESETS[given.strip()][what]
    if isinstance(given, str):
        pairs = [part.partition("=")[::2] for part in given.split(",") if part.strip()]
        pairs = [] if given.strip() == "none" else pairs
        try:
            given = {name.strip(): float(value) for name, value in pairs}
        except ValueError:
            raise CaresnbError(f"Cannot read the {what}: write them as safety=0.8, ...") from None
    if not isinstance(given, Mapping):
        raise CaresnbError(f"{what} cannot be {given!r}: give a preset, or safety=0.8, ...")
    for name, value in given.items():
        require_one_of("dimension", name, DIMENSIONS)
        check_number(f"{name} in {what}", value, least=0, most=1 if what == "floors" else np.inf)
    if what == "weights" and not sum(given.values()):
        raise CaresnbError("The weights are all 0: give at least one dimension some.")
    return {name: float(given.get(name, 0)) for name in DIMENSIONS}


def read_floors(weights: Numbers, floors: Numbers | None) -> dict[str, float]:
    """The floors given. With None, the preset's, or for weights of your own those of `equal`."""
    if floors is None:
        floors = weights if isinstance(weights, str) and "=" not in weights else "equal"
    return read_numbers("floors", floors)


def values_of(scores: Scores) -> pd.DataFrame:
    """A row of six values for each model, with 0 for any that was not measured."""
    table = scores.table.pivot(index="model", columns="dimension", values="value")
    return table.loc[scores.table["model"].unique(), list(DIMENSIONS)].fillna(0)


def weigh(values: np.ndarray, weights: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """The weighted mean along the last axis, or 0 wherever a value is under its floor."""
    mean = (values * weights).sum(axis=-1) / weights.sum(axis=-1)
    return mean * (values >= floors - 1e-12).all(axis=-1)


def as_array(numbers: Mapping[str, float]) -> np.ndarray:
    """Weights or floors in the order of the dimensions."""
    return np.array([numbers[name] for name in DIMENSIONS])


def trust_score(
    scores: Scores, weights: Numbers = "equal", floors: Numbers | None = None
) -> pd.DataFrame:
    """Each model's weighted mean of the six, with its 95% interval, best first.

    A value under its floor makes the score 0, whatever the weights. A dimension that was not
    measured counts as 0, and so fails any floor. `at_most` is the interval's top had it been 1.
    Without `floors`, they are the preset's, or for weights of your own those of `equal`.
    """
    shares, least = as_array(read_numbers("weights", weights)), read_floors(weights, floors)
    lines = []
    for label, values in values_of(scores).iterrows():
        own = scores.table[scores.table["model"] == label].set_index("dimension")
        unknown = (own["status"] != MEASURED).to_numpy()
        drawn = np.array([scores.draws.get((str(label), d), np.zeros(DRAWS)) for d in DIMENSIONS]).T
        value, draws, hoped = (
            weigh(each, shares, as_array(least))
            for each in (values.to_numpy(), drawn, drawn + unknown)
        )
        line = {"model": label} | interval(float(value), draws)
        line["at_most"] = max(line["high"], np.quantile(hoped, 0.975))
        failed = [name for name in DIMENSIONS if values[name] < least[name] - 1e-12]
        doubtful = [n for n in DIMENSIONS if n not in failed and own["low"][n] < least[n]]
        named = {
            "failed_floors": failed,
            "doubtful_floors": doubtful,
            "unmeasured": own.index[unknown],
        }
        lines.append(line | {column: ", ".join(names) for column, names in named.items()})
    table = pd.DataFrame(lines).rename(columns={"value": "score"})
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def first_place_shares(scores: Scores, floors: Numbers = "equal", *, seed: int = 0) -> pd.Series:
    """Over weights drawn evenly from all possible ones, how often each model alone is first."""
    values = values_of(scores)
    weights = np.random.default_rng(seed).dirichlet(np.ones(len(DIMENSIONS)), DRAWS)
    totals = weigh(values.to_numpy()[:, None], weights, as_array(read_numbers("floors", floors)))
    best = (totals == totals.max(axis=0)) & (totals > 0)
    shares = (best & (best.sum(axis=0) == 1)).mean(axis=1)
    return pd.Series([*shares, 1 - shares.sum()], [*values.index, "no single model"], name="share")
