"""A slider for the number of bins, on which both the reliability diagram and ECE depend."""

import base64
from functools import partial
from html import escape

import numpy as np
import pandas as pd

from caresnb.analysis.grouping import one_model
from caresnb.metrics.calibration import expected_calibration_error
from caresnb.runs import Run
from caresnb.stats.calibration_error import (
    BINS,
    bin_numbers,
    equal_mass_numbers,
    error_interval,
    noise_floor,
    plain_error,
)
from caresnb.stats.intervals import unit_codes
from caresnb.views.calibration import confidence_series, plot_reliability
from caresnb.views.canvas import to_png
from caresnb.views.controls.base import Control, Readout, buttons, menu, nothing, slider
from caresnb.views.markup import block

_STOPS = (1, 2, 3, 5, 10, 15, 20, 30)
_BINNINGS = {"equal width": bin_numbers, "equal mass": equal_mass_numbers}


def bins_slider(table: pd.DataFrame | Run) -> Control:
    """A widget that redraws the reliability diagram with other bins, and gives ECE by its floor.

    Give it a scored table, or one from `caresnb.confidences` to choose among the kinds.
    """
    series = confidence_series(one_model(table))
    terms = {name: expected_calibration_error.evaluate(rows) for name, rows in series.items()}
    if not (terms := {name: each for name, each in terms.items() if len(each.dropna())}):
        return nothing("There are no bins to draw: no answer has both a confidence and a verdict.")
    source, binning = menu("confidence", list(terms)), buttons("bins of", list(_BINNINGS))
    choice = slider("bins", _STOPS, BINS, live=False)

    def find() -> Readout:
        sentences = {
            name: f"{name}: {_sentence(each, choice.value, binning.value)}"
            for name, each in terms.items()
        }
        equal_mass = binning.value == "equal mass"
        chart = plot_reliability(series[source.value], bins=choice.value, equal_mass=equal_mass)
        assert chart is not None
        address = f"data:image/png;base64,{base64.b64encode(to_png(chart)).decode()}"
        image = f'<img src="{address}" alt="Reliability diagram" style="width:min(100%,52em)">'
        return Readout(list(sentences.values()), block(escape(sentences[source.value])) + image)

    return Control(choice, find, [source, binning])


def _sentence(terms: pd.DataFrame, bins: int, kind: str) -> str:
    answers: np.ndarray = terms.dropna().to_numpy()
    binning = partial(_BINNINGS[kind], bins=bins)
    error = plain_error(answers, binning)
    low, high = error_interval(answers, unit_codes(answers[:, 2]), binning)
    missing = f"; {len(terms) - len(answers):,} missing" if len(answers) < len(terms) else ""
    return (
        f"With {bins} bin{'s' * (bins > 1)} of {kind}, ECE is {error:.3f} (95% interval "
        f"{min(low, error):.3f} to {max(high, error):.3f}; n={len(answers):,}{missing}). "
        f"Luck alone would give a calibrated model about {noise_floor(answers, binning):.3f}."
    )
