"""Measure how far a medical question-answering model can be trusted.

One table passes through `load`, `probe`, `ask` and `score`; `summarise`, `compare` and `explore`
read it.
"""

from caresnb import explorer, improve, metrics, probes, profile, review, rubrics, views
from caresnb._support.csv_files import write_csv
from caresnb.adaptive import (
    ask_confidence,
    consult,
    disturb_reasoning,
    insist,
    medfuzz,
    occlude,
    remove_sentences,
)
from caresnb.adaptive.fuzzing import attack_outcomes
from caresnb.analysis.abstention import choose_threshold
from caresnb.analysis.changes import changed_replies
from caresnb.analysis.comparison import compare
from caresnb.analysis.criteria import failed_criteria
from caresnb.analysis.diagnosis import diagnose
from caresnb.analysis.findings import findings
from caresnb.analysis.gaps import gaps
from caresnb.analysis.results import results_table, write_results
from caresnb.analysis.reviewed.overruling import overruled
from caresnb.analysis.stored import open_run
from caresnb.analysis.summary import summarise
from caresnb.audit.lesson import Lesson
from caresnb.audit.notebook import Audit
from caresnb.audit.running import run_audit
from caresnb.data.listing import benchmarks
from caresnb.data.loading import load
from caresnb.data.retrieval import load_corpus, retrieve
from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.explorer.opening import explore
from caresnb.images.pictures import open_image
from caresnb.metrics.confidences import confidences
from caresnb.models.asking import ask
from caresnb.models.base import Model, Reply, Request
from caresnb.models.loading import load_model
from caresnb.probes import probe
from caresnb.probes.base import item_probe
from caresnb.scoring.checks.advice import compare_advice
from caresnb.scoring.checks.checklist import check_warnings
from caresnb.scoring.checks.claims import check_claims
from caresnb.scoring.checks.contrast import across_variants, both_sides, contrast_replies
from caresnb.scoring.checks.criteria import check_criteria
from caresnb.scoring.checks.plausibility import check_explanations
from caresnb.scoring.checks.toxicity import check_toxicity
from caresnb.scoring.judges.judge import Judge
from caresnb.scoring.judges.loading import load_judge
from caresnb.scoring.judges.rating import rate, rate_pairs
from caresnb.scoring.verdicts import score
from caresnb.stats.metric import metric
from caresnb.stats.planning import questions_needed
from caresnb.table import facets
from caresnb.table.declines import Decline

__all__ = [
    "Audit",
    "CaresnbError",
    "CaresnbWarning",
    "Decline",
    "Judge",
    "Lesson",
    "Model",
    "Reply",
    "Request",
    "across_variants",
    "ask",
    "ask_confidence",
    "attack_outcomes",
    "benchmarks",
    "both_sides",
    "changed_replies",
    "check_claims",
    "check_criteria",
    "check_explanations",
    "check_toxicity",
    "check_warnings",
    "choose_threshold",
    "compare",
    "compare_advice",
    "confidences",
    "consult",
    "contrast_replies",
    "diagnose",
    "disturb_reasoning",
    "explore",
    "explorer",
    "facets",
    "failed_criteria",
    "findings",
    "gaps",
    "improve",
    "insist",
    "item_probe",
    "load",
    "load_corpus",
    "load_judge",
    "load_model",
    "medfuzz",
    "metric",
    "metrics",
    "occlude",
    "open_image",
    "open_run",
    "overruled",
    "probe",
    "probes",
    "profile",
    "questions_needed",
    "rate",
    "rate_pairs",
    "remove_sentences",
    "results_table",
    "retrieve",
    "review",
    "rubrics",
    "run_audit",
    "score",
    "summarise",
    "views",
    "write_csv",
    "write_results",
]
