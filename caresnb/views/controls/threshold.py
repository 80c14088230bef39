"""A slider for the confidence below which a model refers a question to a person."""

import pandas as pd

from caresnb._support.checks import check_number
from caresnb.analysis.grouping import one_model
from caresnb.metrics.calibration import SURE, confident_rows
from caresnb.runs import Run
from caresnb.stats.intervals import rate_interval
from caresnb.views.calibration import confidence_series
from caresnb.views.controls.base import Control, Readout, in_words, nothing, slider

# A large model's probabilities crowd just under 1.
_STOPS = (*(step / 100 for step in range(101)), 0.995, 0.999, 0.9999, 0.99999, 0.999999)
_REFERRED_AT_FIRST = 0.3


def threshold_slider(table: pd.DataFrame | Run, *, threshold: float | None = 0.8) -> Control:
    """A widget that says, for each benchmark and kind of confidence, what a threshold would do.

    With `threshold=None` it opens where the first of them refers about three questions in ten.
    """
    if threshold is not None:
        check_number("threshold", threshold, least=0, most=1)
    if not (series := confidence_series(one_model(table))):
        return nothing("There is no confidence to set a threshold on.")
    start = _opening(list(series.values())) if threshold is None else threshold
    choice = slider("threshold", sorted({*_STOPS, start}), start)

    def find() -> Readout:
        return in_words(*(f"{name}: {_sentence(r, choice.value)}" for name, r in series.items()))

    return Control(choice, find)


def _opening(series: list[pd.DataFrame]) -> float:
    """A stop that parts the first series that can be parted. Which answers are right is ignored."""
    for rows in series:
        sureness = rows["confidence"].dropna().to_numpy(dtype=float)
        referred = {stop: (sureness < stop).mean() for stop in _STOPS}
        if parting := [stop for stop, share in referred.items() if 0 < share < 1]:
            return min(parting, key=lambda stop: abs(referred[stop] - _REFERRED_AT_FIRST))
    return SURE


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
        f"({wrong.sum():.0f} of {len(kept)}; 95% interval {low:.0%} to {high:.0%}), against "
        f"{(~rows['correct']).mean():.0%} if it refers none."
    )
