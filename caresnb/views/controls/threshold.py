"""A slider for the confidence below which a model refers a question to a person."""

import pandas as pd

from caresnb._support.checks import check_number
from caresnb.analysis.grouping import one_model
from caresnb.metrics.calibration import confident_rows
from caresnb.runs import Run
from caresnb.stats.intervals import rate_interval
from caresnb.views.calibration import confidence_series
from caresnb.views.controls.base import Control, Readout, in_words, nothing, slider

# A large model's probabilities crowd just under 1.
_STOPS = (*(step / 100 for step in range(101)), 0.995, 0.999, 0.9999, 0.99999, 0.999999)


def threshold_slider(table: pd.DataFrame | Run, *, threshold: float = 0.8) -> Control:
    """A widget that says, for each benchmark and kind of confidence, what a threshold would do."""
    check_number("threshold", threshold, least=0, most=1)
    if not (series := confidence_series(one_model(table))):
        return nothing("There is no confidence to set a threshold on.")
    choice = slider("threshold", sorted({*_STOPS, threshold}), threshold)

    def find() -> Readout:
        return in_words(*(f"{name}: {_sentence(r, choice.value)}" for name, r in series.items()))

    return Control(choice, find)


def _sentence(rows: pd.DataFrame, threshold: float) -> str:
    """What follows from answering only from the threshold up. No confidence means a referral."""
    rows = confident_rows(rows).dropna(subset="correct")
    if rows.empty:
        return "There are no judged answers."
    kept = rows[(rows["confidence"] >= threshold).fillna(False)]
    share = round(100 * len(kept) / len(rows))
    words = f"At {threshold:g} it answers {share}%, refers {100 - share}%"
    if kept.empty:
        return f"{words}."
    wrong = (~kept["correct"]).to_numpy(dtype=float)
    low, high = rate_interval(wrong, kept["unit"].to_numpy(dtype=str))
    return (
        f"{words}, and is wrong on {wrong.mean():.0%} of those that it answers "
        f"({wrong.sum():.0f} of {len(kept)}; 95% interval {low:.0%} to {high:.0%})."
    )
