"""Figures, cards and widgets. They read tables, and compute no result of their own."""

from caresnb.views.calibration import plot_reliability, plot_risk_coverage
from caresnb.views.cards import show_item
from caresnb.views.intervals import plot_differences, plot_intervals
from caresnb.views.replies import plot_answers, plot_overlap, plot_refusals

__all__ = [
    "plot_answers",
    "plot_differences",
    "plot_intervals",
    "plot_overlap",
    "plot_refusals",
    "plot_reliability",
    "plot_risk_coverage",
    "show_item",
]
