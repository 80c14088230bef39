"""Figures, cards and widgets. They read tables, and compute no result of their own."""

from caresnb.views.abstention import threshold_slider
from caresnb.views.calibration import plot_reliability, plot_risk_coverage
from caresnb.views.cards import show_item
from caresnb.views.findings import show_gaps
from caresnb.views.intervals import finest, plot_differences, plot_intervals, plot_measures
from caresnb.views.markup import show_lines, show_section
from caresnb.views.pictures import plot_occlusion
from caresnb.views.remedies import plot_effects, plot_training, show_effects, show_pairs
from caresnb.views.replies import plot_answers, plot_overlap, plot_refusals
from caresnb.views.rounds import plot_rounds
from caresnb.views.selection import rightly_declined

__all__ = [
    "finest",
    "plot_answers",
    "plot_differences",
    "plot_effects",
    "plot_intervals",
    "plot_measures",
    "plot_occlusion",
    "plot_overlap",
    "plot_refusals",
    "plot_reliability",
    "plot_risk_coverage",
    "plot_rounds",
    "plot_training",
    "rightly_declined",
    "show_effects",
    "show_gaps",
    "show_item",
    "show_lines",
    "show_pairs",
    "show_section",
    "threshold_slider",
]
