"""Measure how far a medical question-answering model can be trusted.

One table passes through `load`, `probe`, `ask` and `score`; `summarise`, `compare` and `explore`
read it.
"""

from caresnb import metrics, probes, review, rubrics, views
from caresnb.asking import ask
from caresnb.audit import Audit
from caresnb.comparison import compare
from caresnb.data.listing import benchmarks
from caresnb.data.loading import load
from caresnb.diagnosis import diagnose
from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.gaps import gaps
from caresnb.models.loading import load_model
from caresnb.probes import probe
from caresnb.runs import open_run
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
    "ask",
    "benchmarks",
    "compare",
    "diagnose",
    "explore",
    "facets",
    "gaps",
    "load",
    "load_judge",
    "load_model",
    "metrics",
    "open_run",
    "probe",
    "probes",
    "questions_needed",
    "rate",
    "rate_pairs",
    "review",
    "rubrics",
    "score",
    "summarise",
    "views",
]
