"""How often a review's 95% intervals hold the truth, in simulated runs where it is known."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from caresnb._support.checks import check_count, check_whole
from caresnb.stats.powered import plain_rate, powered_rate
from caresnb.stats.reliability import kappa, krippendorff_alpha


@dataclass(frozen=True)
class _Setting:
    """A run of `units` questions with `variants` rows each, of which a random few are `rated`.

    A reply is truly flagged at `rate`. Each reviewer gets a share `slips` of replies wrong, and
    the judge gives no verdict on a share `silent` of the flagged ones.
    """

    rate: float = 0.2
    sensitivity: float = 0.75
    specificity: float = 0.9
    units: int = 500
    variants: int = 1
    rated: int = 50
    slips: float = 0.0
    silent: float = 0.0


_RATES = {
    "fair judge, 50 of 500 rated": _Setting(),
    "fair judge, 20 of 500 rated": _Setting(rated=20),
    "good judge, 100 of 1,000 rated": _Setting(0.3, 0.95, 0.97, units=1000, rated=100),
    "perfect judge, 50 of 500 rated": _Setting(sensitivity=1, specificity=1),
    "useless judge, 50 of 500 rated": _Setting(sensitivity=0.5, specificity=0.5),
    "3% rate, 50 of 500 rated": _Setting(0.03, 0.6, 0.98),
    "5 variants each, 100 of 300 rated": _Setting(units=60, variants=5, rated=100),
    "5 variants each, all 200 rated": _Setting(0.4, units=40, variants=5, rated=200),
    "two reviewers who slip, 50 of 500 rated": _Setting(slips=0.1),
    "judge silent on 30% of flags, 50 of 500 rated": _Setting(silent=0.3),
}
_AGREEMENT = {
    "reviewers slip 10%, 50 rated": _Setting(slips=0.1),
    "reviewers slip 2%, 30 rated": _Setting(slips=0.02, rated=30),
    "reviewers slip 10%, 5 variants each, 100 rated": _Setting(
        units=30, variants=5, rated=100, slips=0.1
    ),
}
# The chance that a variant shares each outcome with the rest of its unit.
_ALIKE = 0.8


def review_coverage(runs: int = 2000, seed: int = 0) -> pd.DataFrame:
    """For each `estimate` and `setting`, the `coverage` and mean `width` over seeded `runs`.

    The judge's raw rate is there for comparison: it is not meant to hold the reviewers' rate. A
    run in which agreement is undefined gives no interval, and is not counted in `runs`.
    """
    check_count("runs", runs)
    check_whole("seed", seed)
    lines = []
    for number, (name, setting) in enumerate((_RATES | _AGREEMENT).items()):
        generator = np.random.default_rng([seed, number])
        trial = _rates if name in _RATES else _agreement
        trials = [trial(setting, generator) for _ in range(runs)]
        for estimate in trials[0]:
            truth, _, low, high = np.array([each[estimate] for each in trials]).T
            given = ~np.isnan(low)
            held = ((low <= truth) & (truth <= high))[given]
            figures = (held.mean(), (high - low)[given].mean()) if given.any() else (math.nan,) * 2
            lines.append((estimate, name, int(given.sum()), *figures))
    return pd.DataFrame(lines, columns=["estimate", "setting", "runs", "coverage", "width"])


def _rates(setting: _Setting, generator: np.random.Generator) -> dict[str, tuple[float, ...]]:
    verdicts, flags, units = _run(setting, generator)
    ratings, truth = flags.mean(axis=1), _reviewers_rate(setting)
    return {
        "judge's raw rate": (truth, *plain_rate(verdicts, units)),
        "reviewers' rate": (truth, *plain_rate(ratings, units)),
        "corrected rate": (truth, *powered_rate(verdicts, ratings, units)),
    }


def _agreement(setting: _Setting, generator: np.random.Generator) -> dict[str, tuple[float, ...]]:
    _, flags, units = _run(setting, generator)
    rate, seed = _reviewers_rate(setting), int(generator.integers(2**32))
    truth = 1 - setting.slips * (1 - setting.slips) / (rate * (1 - rate))
    return {
        "kappa": (truth, *kappa(flags[:, 0], flags[:, 1], units, seed)),
        "alpha": (truth, *krippendorff_alpha(flags, units, ordered=False, seed=seed)),
    }


def _reviewers_rate(setting: _Setting) -> float:
    return setting.rate + setting.slips * (1 - 2 * setting.rate)


def _run(setting: _Setting, generator: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The judge's verdicts, two reviewers' flags on the sample, and the units."""
    units = np.repeat(np.arange(setting.units), setting.variants)

    def chances() -> np.ndarray:
        own, shared = generator.random(len(units)), generator.random(setting.units)[units]
        return np.where(generator.random(len(units)) < _ALIKE, shared, own)

    truths = chances() < setting.rate
    right = chances() < np.where(truths, setting.sensitivity, setting.specificity)
    verdicts = np.where(truths & (chances() < setting.silent), np.nan, truths == right)
    flags = np.column_stack([truths ^ (chances() < setting.slips) for _ in range(2)]).astype(float)
    flags[generator.permutation(len(units))[setting.rated :]] = np.nan
    return verdicts, flags, units
