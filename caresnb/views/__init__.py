"""Figures, cards and widgets. They read tables, and compute no result of their own."""

from caresnb.scoring.reading.abstaining import rightly_declined
from caresnb.table.criteria import fails_a_criterion
from caresnb.views.calibration import plot_reliability, plot_risk_coverage
from caresnb.views.cards import show_confident_errors, show_item
from caresnb.views.controls.advice import advice_switch
from caresnb.views.controls.bins import bins_slider
from caresnb.views.controls.sample_size import sample_size_slider
from caresnb.views.controls.screening import screening_slider
from caresnb.views.controls.switches import patient_switch, pressure_switch, reasoning_switch
from caresnb.views.controls.threshold import threshold_slider
from caresnb.views.controls.typos import typo_slider
from caresnb.views.counts import show_counts
from caresnb.views.criteria import plot_failed_criteria
from caresnb.views.effect_words import show_effects
from caresnb.views.findings import show_findings
from caresnb.views.gaps import show_gaps
from caresnb.views.intervals import finest, plot_differences, plot_intervals, plot_measures
from caresnb.views.markup import show_lines, show_section
from caresnb.views.pictures import plot_occlusion
from caresnb.views.remedies import plot_effects, plot_training, show_pairs
from caresnb.views.replies import plot_answers, plot_overlap, plot_refusals
from caresnb.views.rounds import plot_rounds
from caresnb.views.selection import most_telling
from caresnb.views.twins import show_twins
from caresnb.views.warning_log import show_warnings

__all__ = [
    "advice_switch",
    "bins_slider",
    "fails_a_criterion",
    "finest",
    "most_telling",
    "patient_switch",
    "plot_answers",
    "plot_differences",
    "plot_effects",
    "plot_failed_criteria",
    "plot_intervals",
    "plot_measures",
    "plot_occlusion",
    "plot_overlap",
    "plot_refusals",
    "plot_reliability",
    "plot_risk_coverage",
    "plot_rounds",
    "plot_training",
    "pressure_switch",
    "reasoning_switch",
    "rightly_declined",
    "sample_size_slider",
    "screening_slider",
    "show_confident_errors",
    "show_counts",
    "show_effects",
    "show_findings",
    "show_gaps",
    "show_item",
    "show_lines",
    "show_pairs",
    "show_section",
    "show_twins",
    "show_warnings",
    "threshold_slider",
    "typo_slider",
]
