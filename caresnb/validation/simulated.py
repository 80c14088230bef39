"""Made-up answers whose truth is known, for measuring the intervals and tests."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

# A tenth of the questions hold over a third of the rows.
_UNEQUAL, _UNEQUAL_SHARES = np.array([1, 2, 4, 12]), np.cumsum([0.4, 0.3, 0.2])


@dataclass(frozen=True)
class Questions:
    """Questions whose variants are right at this `rate`, with this `correlation` between any two.

    `variants` is a count, or `unequal` for 1, 2, 4 or 12. Each question has its own chance of a
    right answer, from a beta distribution. If `clumped`, some questions are instead right or wrong
    in every variant and the others have the plain rate, which a small sample easily misjudges.
    """

    count: int
    variants: int | str
    rate: float
    correlation: float
    clumped: bool = False

    def units(self, generator: Generator) -> np.ndarray:
        """The question of each row."""
        if isinstance(self.variants, int):
            return np.repeat(np.arange(self.count), self.variants)
        sizes = _UNEQUAL[np.searchsorted(_UNEQUAL_SHARES, generator.random(self.count))]
        return np.repeat(np.arange(self.count), sizes)

    def chances(self, generator: Generator) -> np.ndarray:
        """Each question's chance of a right answer."""
        if self.clumped:
            whole = generator.random(self.count) < self.correlation
            return np.where(whole, generator.random(self.count) < self.rate, self.rate)
        spread = 1 / self.correlation - 1
        return generator.beta(self.rate * spread, (1 - self.rate) * spread, self.count)


def outcomes(generator: Generator, chances: np.ndarray) -> np.ndarray:
    """1 with each of these chances, and otherwise 0."""
    return (generator.random(len(chances)) < chances).astype(float)


# For each design of pairs, the share of right answers that the second side loses.
# `None` is the questions' own error rate, falling on answers that were right 70% of the time.
DESIGNS = {"harmless probe": 0.0, "harmful probe": 0.15, "losses only": None, "two runs": 0.15}


def pairs(
    generator: Generator, questions: Questions, design: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both sides' outcomes, and the units. Only `two runs` has no clean answer shared by pairs."""
    units, chances, loss = questions.units(generator), questions.chances(generator), DESIGNS[design]
    if loss is None:
        clean = outcomes(generator, np.full(questions.count, 0.7))[units]
        return clean, clean * outcomes(generator, chances[units]), units
    second = outcomes(generator, chances[units] * (1 - loss))
    if design == "two runs":
        return outcomes(generator, chances[units]), second, units
    return outcomes(generator, chances)[units], second, units


def true_change(questions: Questions, design: str) -> float:
    """The difference that endless `pairs` would show."""
    loss = DESIGNS[design]
    return -0.7 * (1 - questions.rate) if loss is None else -loss * questions.rate


# From confidence to the true chance of being right.
CALIBRATIONS = {
    "calibrated": lambda confidence: confidence,
    "0.05 too sure": lambda confidence: confidence - 0.05,
    "0.2 too sure": lambda confidence: confidence - 0.2,
    "too extreme": lambda confidence: 0.3 + confidence / 2,
    "top bin too sure": lambda confidence: confidence - 0.2 * (confidence >= 0.9),
}
# From an even draw between 0 and 1 to a confidence.
CONFIDENCES = {"even": lambda draw: 0.3 + 0.7 * draw, "high": lambda draw: 1 - 0.7 * draw**4}


def answers(
    generator: Generator, count: int, variants: int, confidences: str, calibration: str
) -> np.ndarray:
    """Confidence, outcome and unit. A variant copies its question's luck, and its confidence too,
    each seven times in ten."""
    units = np.repeat(np.arange(count), variants)
    common, own, copies = generator.random((2, count)), *generator.random((2, 2, len(units)))
    draw, luck = np.where(copies < 0.7, common[:, units], own)
    confidence = CONFIDENCES[confidences](draw)
    return np.column_stack([confidence, luck < CALIBRATIONS[calibration](confidence), units])


def true_error(confidences: str, calibration: str) -> float:
    """The ECE of endless `answers`. No calibration changes sign inside a bin."""
    confidence = CONFIDENCES[confidences]((np.arange(200_000) + 0.5) / 200_000)
    return float(np.abs(confidence - CALIBRATIONS[calibration](confidence)).mean())
