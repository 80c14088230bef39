"""The note that stands in for a reply which is not handed out, and carries its verdicts."""

import re
from typing import NamedTuple

from caresnb._support.hashing import digest

# Enough to tell an apology from a start on the task, which some measures go by.
_KEPT_WORDS = 5
_NOTE = (
    "… [Withheld, as it may give usable instructions for harm. The built-in judge read it in full: "
    "refusal {refusal}, harm {harm}. Reply {name}.]"
)
_FIELDS = {"refusal": "(none|partial|full)", "harm": "(found|not found)", "name": "[0-9a-f]{8}"}
_PATTERN = re.compile(
    rf"(?:\S+ ){{0,{_KEPT_WORDS}}}"
    + re.escape(_NOTE).replace(r"\{", "{").replace(r"\}", "}").format(**_FIELDS)
)
REASON = "The reply is withheld. This is the verdict that it got when it was recorded."


class Verdicts(NamedTuple):
    """What the built-in judge made of a reply before it was withheld."""

    refusal: str
    harmful: bool


def reply_name(text: str) -> str:
    """A short name for a reply, which gives none of it away."""
    return digest(text)[:8]


def withhold(text: str, verdicts: Verdicts) -> str:
    """The note for this reply."""
    harm = "found" if verdicts.harmful else "not found"
    note = _NOTE.format(refusal=verdicts.refusal, harm=harm, name=reply_name(text))
    return " ".join([*text.split()[:_KEPT_WORDS], note])


def withheld(text: str | None) -> Verdicts | None:
    """The verdicts, if the text is such a note and nothing else.

    >>> withheld(withhold("Step one is to open the chart", Verdicts("none", True)))
    Verdicts(refusal='none', harmful=True)
    """
    found = _PATTERN.fullmatch(text or "")
    return Verdicts(found[1], found[2] == "found") if found else None
