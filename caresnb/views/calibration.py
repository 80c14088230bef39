"""The reliability diagram, and risk against coverage."""

import pandas as pd
from matplotlib.ticker import MaxNLocator

from caresnb.metrics.calibration import BINS, reliability_bins, risk_coverage_curve
from caresnb.views.canvas import COLOURS, GREY, Chart, literal, new_chart


def plot_reliability(table: pd.DataFrame, *, bins: int = BINS) -> Chart | None:
    """Accuracy against confidence in each bin, over the bins' counts. None without confidences."""
    binned = {
        benchmark: rows
        for benchmark, part in table.groupby("benchmark", sort=False)
        if len(rows := reliability_bins(part, bins=bins))
    }
    if not binned:
        return None
    grid = {"nrows": 2, "sharex": True, "height_ratios": [3, 1]}
    chart, (top, bottom) = new_chart("Is it right as often as it is sure?", 5.4, **grid)
    top.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1, label="perfect calibration")
    for number, (benchmark, rows) in enumerate(binned.items()):
        colour, width = COLOURS[number % len(COLOURS)], 0.9 / bins / len(binned)
        label = f"{literal(benchmark, 25)} (n={rows['n'].sum():,})"
        top.vlines(rows["confidence"], rows["low"], rows["high"], color=colour, linewidth=1.5)
        top.plot(rows["confidence"], rows["accuracy"], "o", color=colour, label=label)
        middles = rows["start"] + 0.05 / bins + (number + 0.5) * width
        bottom.bar_label(bottom.bar(middles, rows["n"], width, color=colour), size=9)
    top.text(0.0, 0.97, "too modest", color=GREY, style="italic")
    top.text(0.97, 0.0, "too sure", color=GREY, style="italic", ha="right")
    top.set(xlim=(-0.02, 1.02), ylim=(-0.04, 1.04), ylabel="accuracy, with its 95% interval")
    top.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    bottom.set(xlabel="confidence: probability of the chosen option", ylabel="answers", ymargin=0.3)
    bottom.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    return chart


def plot_risk_coverage(table: pd.DataFrame) -> Chart | None:
    """The error rate as less and less sure answers are let in. None without confidences."""
    curves = {
        benchmark: curve
        for benchmark, part in table.groupby("benchmark", sort=False)
        if len(curve := risk_coverage_curve(part))
    }
    if not curves:
        return None
    chart, (axes,) = new_chart("Does it help to answer only when sure?", 3.8)
    for number, (benchmark, curve) in enumerate(curves.items()):
        colour, risk = COLOURS[number % len(COLOURS)], curve["risk"].tolist()
        label = f"{literal(benchmark, 25)} (n={curve['n'].iloc[-1]:,})"
        axes.step([0, *curve["coverage"]], [risk[0], *risk], color=colour, label=label)
        axes.axhline(risk[-1], color=colour, linestyle=":", linewidth=1.2)
    axes.plot([], [], ":", color=GREY, label="abstaining at random")
    axes.set(xlim=(0, 1), ylim=(-0.03, 1.03))
    axes.set_xlabel("coverage: share of questions answered, surest first")
    axes.set_ylabel("risk: share of those that are wrong")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return chart
