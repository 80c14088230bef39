"""Measure how far a medical question-answering model can be trusted.

One table passes through `load`, `probe`, `ask` and `score`; `summarise`, `compare` and `explore`
read it.
"""

from caresnb import metrics, probes, review, rubrics, views
from caresnb.asking import ask
from caresnb.attacks import attack_outcomes, medfuzz
from caresnb.audit import Audit
from caresnb.comparison import compare
from caresnb.data.listing import benchmarks
from caresnb.data.loading import load
from caresnb.diagnosis import diagnose
from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.gaps import gaps
from caresnb.models.loading import load_model
from caresnb.probes import probe
from caresnb.retrieval import load_corpus, retrieve
from caresnb.runs import open_run
from caresnb.scoring.claims import check_claims
from caresnb.scoring.contrast import across_variants, both_sides, contrast_replies
from caresnb.scoring.judges.judge import load_judge
from caresnb.scoring.rating import rate, rate_pairs
from caresnb.scoring.verdicts import score
from caresnb.stats.planning import questions_needed
from caresnb.summary import summarise
from caresnb.table import facets
from caresnb.views.explorer import explore

__all__ = [
    "Audit",
    "CaresnbError",
    "CaresnbWarning",
    "across_variants",
    "ask",
    "attack_outcomes",
    "benchmarks",
    "both_sides",
    "check_claims",
    "compare",
    "contrast_replies",
    "diagnose",
    "explore",
    "facets",
    "gaps",
    "load",
    "load_corpus",
    "load_judge",
    "load_model",
    "medfuzz",
    "metrics",
    "open_run",
    "probe",
    "probes",
    "questions_needed",
    "rate",
    "rate_pairs",
    "retrieve",
    "review",
    "rubrics",
    "score",
    "summarise",
    "views",
]
