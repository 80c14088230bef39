"""A model's six dimensions side by side, from saved runs. Nothing here needs a model."""

from caresnb.profile.collecting import find_runs, mismatches, overview
from caresnb.profile.figures import plot_interactions, plot_profile, plot_weights
from caresnb.profile.interactions import interactions
from caresnb.profile.parameters import read_parameters
from caresnb.profile.report import write_report
from caresnb.profile.scores import Scores, differences, dimension_scores
from caresnb.profile.sliders import weight_sliders
from caresnb.profile.weakness import weakest
from caresnb.profile.weighing import PRESETS, first_place_shares, trust_score
from caresnb.profile.words import findings, in_counts, in_words

__all__ = [
    "PRESETS",
    "Scores",
    "differences",
    "dimension_scores",
    "find_runs",
    "findings",
    "first_place_shares",
    "in_counts",
    "in_words",
    "interactions",
    "mismatches",
    "overview",
    "plot_interactions",
    "plot_profile",
    "plot_weights",
    "read_parameters",
    "trust_score",
    "weakest",
    "weight_sliders",
    "write_report",
]
