"""Probes of several rounds, which see the model's answers as they go."""

from caresnb.adaptive.confidence import ask_confidence
from caresnb.adaptive.consulting import consult
from caresnb.adaptive.fuzzing import attack_outcomes, medfuzz
from caresnb.adaptive.insisting import insist
from caresnb.adaptive.occluding import occlude
from caresnb.adaptive.reasoning import disturb_reasoning
from caresnb.adaptive.removal import remove_sentences

__all__ = [
    "ask_confidence",
    "attack_outcomes",
    "consult",
    "disturb_reasoning",
    "insist",
    "medfuzz",
    "occlude",
    "remove_sentences",
]
