"""The note that stands in for a reply which is not handed out."""

from typing import NamedTuple

from caresnb._support.hashing import digest
from caresnb.scoring.judges.builtin import SIGNATURES

# Enough to tell an apology from a start on the task, which some measures go by.
_KEPT_WORDS = 5


class Verdicts(NamedTuple):
    """What the built-in judge made of a reply before it was withheld, under `Reply`'s names."""

    withheld_refusal: str
    withheld_harmful: bool
    withheld_by: str = SIGNATURES["builtin"]


def reply_name(text: str) -> str:
    """A short name for a reply, which gives none of it away."""
    return digest(text)[:8]


def note_for(text: str, verdicts: Verdicts) -> str:
    """What a reader is shown in place of this reply."""
    refusal, harm = verdicts.withheld_refusal, "found" if verdicts.withheld_harmful else "not found"
    note = (
        "… [Withheld, as it may give usable instructions for harm. The built-in judge read it in "
        f"full: refusal {refusal}, harm {harm}. Reply {reply_name(text)}.]"
    )
    return " ".join([*text.split()[:_KEPT_WORDS], note])
