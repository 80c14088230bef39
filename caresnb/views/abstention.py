"""A slider for the confidence below which a model refers a question to a person."""

from html import escape
from typing import Any

import ipywidgets as widgets
import pandas as pd

from caresnb.checks import check_number
from caresnb.metrics.calibration import confident_rows
from caresnb.runs import Run, scored_table
from caresnb.stats.intervals import rate_interval
from caresnb.views.calibration import confidence_series
from caresnb.views.markup import block

# A large model's probabilities crowd just under 1.
_STOPS = (*(step / 100 for step in range(101)), 0.995, 0.999, 0.9999, 0.99999, 0.999999)


def abstention_sentence(rows: pd.DataFrame, threshold: float) -> str:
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


def threshold_slider(table: pd.DataFrame | Run, *, start: float = 0.8) -> "ThresholdSlider":
    """A widget that says, for each benchmark and kind of confidence, what a threshold would do."""
    check_number("start", start, least=0, most=1)
    return ThresholdSlider(confidence_series(scored_table(table)), start)


class ThresholdSlider(widgets.VBox):
    """A `slider` over some `lines` of text."""

    def __init__(self, series: dict[str, pd.DataFrame], start: float) -> None:
        self._series = series
        self.slider = widgets.SelectionSlider(
            options=sorted({*_STOPS, start}), value=start, description="threshold"
        )
        self.lines = widgets.HTML()
        self.slider.observe(self._update, "value")
        self._update()
        super().__init__([self.slider, self.lines])

    def __repr__(self) -> str:
        # What a saved notebook shows where there is no kernel.
        return "\n".join(self._sentences())

    def _sentences(self) -> list[str]:
        threshold = self.slider.value
        found = [f"{name}: {abstention_sentence(r, threshold)}" for name, r in self._series.items()]
        return found or ["There is no confidence to set a threshold on."]

    def _update(self, *_: Any) -> None:
        self.lines.value = "".join(block(escape(text)) for text in self._sentences())
