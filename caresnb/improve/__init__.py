"""Remedies: ways to improve a model, and the paired comparison by which each is judged."""

from caresnb.improve.applying import apply
from caresnb.improve.catalogue import remedies
from caresnb.improve.effects import effects
from caresnb.improve.exporting import export
from caresnb.improve.grounding import corpus_leaks
from caresnb.improve.splitting import sample, split

__all__ = ["apply", "corpus_leaks", "effects", "export", "remedies", "sample", "split"]
