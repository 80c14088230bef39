"""Probes of several rounds, which see the model's answers as they go."""

from caresnb.attacks.fuzzing import attack_outcomes, medfuzz

__all__ = ["attack_outcomes", "medfuzz"]
