"""The look that all figures share."""

import io
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from caresnb._support.sentences import sentences
from caresnb.errors import JudgeNote
from caresnb.table.basis import SCREENED

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
# Series differ in shape as well, for print and for the pairs of colours that are closest.
_MARKERS = "osD^vP"
GREY, _CAUTION = "#555555", "#8a3b00"
_HOLLOW = (
    "Hollow marks are screened: their judge or rule is not shown to agree well with people.\n"
    "They point to replies worth reading, and cannot pass, fail or rank a model."
)
# Who judged, on what basis, its lowest agreement and on what. The run's warnings have the rest.
_OF_A_RECORD = 4
_NAMES = {
    "achmi_instance": "ACHMI, of components",
    "achmi_sentence": "ACHMI, of captions",
    "answer_rouge_1": "ROUGE-1",
    "answer_rouge_2": "ROUGE-2",
    "answer_rouge_l": "ROUGE-L",
    "auroc": "AUROC",
    "bertscore": "BERTScore",
    "bleu": "BLEU",
    "expected_calibration_error": "ECE",
    "equal_mass_calibration_error": "ECE, equal-mass bins",
    "debiased_calibration_error": "ECE, debiased",
    "expected_calibration_floor": "ECE if calibrated",
    "equal_mass_calibration_floor": "the same, equal-mass bins",
    "meteor_stem": "METEOR (stems)",
    "brier_score": "Brier score",
    "chance_accuracy": "chance",
    "common_key_accuracy": "most common key",
    "kqa_": "K-QA ",
    "macro_f1": "macro-F1",
    "nmiss_f1": "F1, additions excused",
    "_f1": " F1",
    "over_refusal_rate": "over-refusal rate",
    "rouge_l": "ROUGE-L",
}


class Chart(Figure):
    """A figure that pyplot does not hold on to, and that a notebook shows as an image."""

    def _repr_png_(self) -> bytes:
        return to_png(self)


def new_chart(title: str, height: float, **grid: Any) -> tuple[Chart, list[Axes]]:
    """A figure with its axes, in a flat list."""
    import seaborn as sns

    with sns.axes_style("whitegrid", {"grid.color": "#e6e6e6", "font.family": ["DejaVu Sans"]}):
        chart = Chart(figsize=(8, height), layout="constrained")
        axes = list(chart.subplots(squeeze=False, **grid).flat)
    chart.suptitle(literal(title, 75), x=0.01, ha="left", fontweight="bold", fontsize=12)
    return chart, axes


def literal(text: object, width: int = 45) -> str:
    """Text wrapped for a label, with dollar signs that do not start a formula."""
    label = textwrap.fill(str(text), width, break_on_hyphens=False).replace("$", r"\$")
    # A legend leaves out any label that starts with an underscore.
    return f"\N{ZERO WIDTH SPACE}{label}" if label.startswith("_") else label


def series_style(number: int) -> dict[str, Any]:
    """The colour and marker of one series among several."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}


def draw_estimate(
    axes: Axes, line: Mapping[Any, Any], value: float, height: float, **style: Any
) -> None:
    """A dot on its line's interval. A screened one is hollow, on a dashed interval."""
    marks, strokes = basis_styles(line.get("basis"))
    axes.hlines(height, line["low"], line["high"], color=style["color"], linewidth=2, **strokes)
    axes.plot(value, height, linestyle="", zorder=3, **style, **marks)


def basis_styles(basis: object) -> tuple[dict[str, Any], dict[str, Any]]:
    """What sets apart the marker, and the interval, of a number on this basis."""
    if basis != SCREENED:
        return {}, {}
    return {"markerfacecolor": "white", "markeredgewidth": 1.5}, {"linestyle": (0, (2, 1.2))}


def basis_tag(line: Mapping[Any, Any]) -> str:
    """The word that follows a number in a figure, if its line has a basis."""
    return f", {basis}" if isinstance(basis := line.get("basis"), str) and basis else ""


def explain_screened(chart: Figure, bases: Iterable[object]) -> None:
    """Say under a figure what its hollow marks mean, if it has any."""
    if SCREENED in set(bases):
        chart.set_figheight(chart.get_figheight() + 0.35)
        chart.supxlabel(_HOLLOW, x=0.01, ha="left", fontsize=9, color=_CAUTION)


def metric_label(name: str) -> str:
    """A metric's name as a reader would write it."""
    for ours, readable in _NAMES.items():
        name = name.replace(ours, readable)
    return literal(name.replace("_", " "))


def add_footer(figure: Figure, lines: Sequence[str]) -> None:
    """Write under a figure what must not be lost when it is copied into a talk."""
    cautions = " ".join(line for line in lines if not isinstance(line, JudgeNote))
    records = (sentences(line)[:_OF_A_RECORD] for line in lines if isinstance(line, JudgeNote))
    text = "\n".join(literal(part, 125) for part in [cautions, *map(" ".join, records)] if part)
    figure.text(0.01, -0.01, text, ha="left", va="top", fontsize=8.5, color=_CAUTION)


def to_png(figure: Figure) -> bytes:
    """The figure on white, so that it reads the same in a dark theme."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110, bbox_inches="tight", facecolor="white")
    return buffer.getvalue()
