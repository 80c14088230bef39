"""Probes of several rounds, which see the model's answers as they go."""

from caresnb.rounds.confidence import ask_confidence
from caresnb.rounds.consulting import consult
from caresnb.rounds.fuzzing import attack_outcomes, medfuzz
from caresnb.rounds.insisting import insist
from caresnb.rounds.occluding import occlude
from caresnb.rounds.reasoning import disturb_reasoning
from caresnb.rounds.removal import remove_sentences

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
