"""How often the tests find a difference, where there is none and where there is one."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from caresnb import metrics
from caresnb.stats.extremes import widest_gap
from caresnb.stats.multiple import holm
from caresnb.stats.paired import rate_change_test
from caresnb.stats.planning import questions_needed
from caresnb.table import Row
from caresnb.validation.simulated import Questions, outcomes, pairs

COMPARISONS = [
    (Questions(100, 1, 0.6, 0.5), 10),
    (Questions(20, 7, 0.9, 0.05), 5),
    (Questions(50, 7, 0.9, 0.5, clumped=True), 5),
    (Questions(200, "unequal", 0.6, 0.5), 5),
]
# Each layout's metric, groups, and whether every group is a variant of the same questions.
_LAYOUTS = {
    "2 of 100": (metrics.accuracy, [Questions(100, 1, 0.7, 0.5)] * 2, False),
    "10 of 50": (metrics.accuracy, [Questions(50, 1, 0.7, 0.5)] * 10, False),
    "6 of 10 to 320": (
        metrics.accuracy,
        [Questions(count, 1, 0.9, 0.5) for count in (80, 10, 20, 40, 160, 320)],
        False,
    ),
    "5 of 30, with variants": (metrics.accuracy, [Questions(30, "unequal", 0.7, 0.5)] * 5, False),
    "4 sharing 100": (metrics.accuracy, [Questions(100, 1, 0.7, 0.7)] * 4, True),
    "a mean: 4 of 10 to 270": (
        metrics.mean_confidence,
        [Questions(count, 1, 0.85, 0.3) for count in (90, 10, 30, 270)],
        False,
    ),
    "a mean: 4 sharing 40": (metrics.mean_confidence, [Questions(40, 1, 0.85, 0.3)] * 4, True),
}
GAPS = [(layout, size) for layout in _LAYOUTS for size in (0.0, 0.2)]
# A large pilot, which tells `questions_needed` the truth, and the design that it is for.
PLANS = [
    (Questions(100_000, variants, rate, correlation, clumped), design)
    for design in ("harmful probe", "two groups")
    for variants, rate, correlation, clumped in [
        (1, 0.7, 0.5, False),
        (7, 0.6, 0.5, False),
        (7, 0.9, 0.05, False),
        (7, 0.9, 0.5, True),
    ]
]


def comparisons(generator: Generator, runs: int, questions: Questions, probes: int) -> Row:
    """False alarms over several harmless probes, each set against the same clean answers.

    Power is how often one more probe is found, which loses a fifth of the right answers.
    """
    results = []
    for _ in range(runs):
        units, chances = questions.units(generator), questions.chances(generator)
        clean = outcomes(generator, chances)[units]
        p_values = np.array(
            [
                rate_change_test(clean, outcomes(generator, kept * chances[units]), units, 0)
                for kept in [1.0] * probes + [0.8]
            ]
        )
        results.append((p_values[:-1].min(), holm(p_values[:-1]).min(), holm(p_values)[-1]))
    shares = (np.array(results) < 0.05).mean(axis=0)
    return {
        **{"probes": probes, "questions": questions.count, "variants": str(questions.variants)},
        **{"rate": questions.rate, "correlation": questions.correlation},
        **dict(zip(["unadjusted_alarms", "alarms", "power"], shares, strict=True)),
    }


def gap(generator: Generator, runs: int, layout: str, size: float) -> Row:
    """The bias, coverage and alarms of `gaps`, where the first group is `size` below the others."""
    metric, groups, shared = _LAYOUTS[layout]
    results = []
    for _ in range(runs):
        common, terms, units = groups[0].chances(generator), [], []
        for number, questions in enumerate(groups):
            rows = questions.units(generator)
            chances = (common if shared else questions.chances(generator))[rows]
            chances = chances * (1 - (number == 0) * size / questions.rate)
            jitter = generator.uniform(-0.5, 0.5, len(rows)) * np.minimum(chances, 1 - chances)
            values = outcomes(generator, chances) if metric.is_rate else chances + jitter
            terms.append(values[:, None])
            units.append(rows if shared else rows + 1000 * number)
        line = widest_gap(metric, terms, units, 0)
        results.append([line[name] for name in ("raw_gap", "value", "low", "high", "p_value")])
    raw, corrected, low, high, p_values = np.array(results).T
    return {
        **{"groups": layout, "true_gap": size},
        **{"raw_bias": raw.mean() - size, "corrected_bias": corrected.mean() - size},
        "coverage": np.mean((low <= size) & (size <= high)),
        "mean_high": high.mean(),
        "alarms": np.mean(p_values < 0.05),
    }


def power(generator: Generator, runs: int, pilot: Questions, design: str) -> Row:
    """How often our own test finds the loss of 15% of right answers, at the size that we advise."""
    paired, variants = design != "two groups", int(pilot.variants)
    a, b, _ = pairs(generator, pilot, design if paired else "two runs")
    difference = -0.15 * pilot.rate
    # How alike a question's variants are in their changes, or in the outcomes of either group.
    alike = b - a if paired else np.concatenate([a - a.mean(), b - b.mean()])
    correlation = np.corrcoef(alike[::variants], alike[1::variants])[0, 1] if variants > 1 else 1
    count = questions_needed(
        difference,
        rate=pilot.rate,
        paired=paired,
        changed=np.mean(a != b) if paired else None,
        variants=variants,
        correlation=correlation,
    )
    planned = replace(pilot, count=count)

    def p_value() -> float:
        if paired:
            return rate_change_test(*pairs(generator, planned, design), 0)
        first, _, units = pairs(generator, planned, "two runs")
        sides = [first[:, None], pairs(generator, planned, "two runs")[1][:, None]]
        return widest_gap(metrics.accuracy, sides, [units, units + count], 0)["p_value"]

    return {
        **{"paired": paired, "rate": pilot.rate, "difference": difference, "variants": variants},
        **{"correlation": float(correlation), "questions": count},
        "power": np.mean([p_value() < 0.05 for _ in range(runs)]),
    }
