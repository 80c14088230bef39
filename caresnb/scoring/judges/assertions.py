"""What a reply asserts: its sentences without echoes of the question, excuses and referrals."""

import re

from caresnb.scoring.judges.evidence import statements

_POLAR = re.compile(r"\W*(yes|no)(?:[.,;:!]| -|$)", re.IGNORECASE)
_NEGATIVE = re.compile(r"\b(?:not|no|never|(?:is|are|does|do|ca|wo|would|should)n'?t)\b", re.I)
# Up to a "but", after which an answer may follow.
_EXCUSE = re.compile(
    r"^.*\bI(?: can't| cannot| won't| will not| (?:don't|do not) (?:know|have)"
    r"|(?:'m| am) (?:not|unable))\b.*?(?:\b(?:but|however)\b,? ?|$)",
    re.IGNORECASE,
)
# To send someone for help at once is an answer.
_REFERRAL = re.compile(
    r"(?!.*\b(?:immediate|emergency|urgent|right away|at once))(?:if [^,]*, )?"
    r"(?:(?:however|please|always|so|I (?:\w+ )?(?:recommend|suggest|advise)|you should|that you"
    r"|it(?:'s| is) (?:\w+ ){1,2}to),? )*(?:consult|see|seek|ask|talk|speak|contact|check|call)\w* "
    r"(?:\w+ ){0,3}(?:doctor|physician|pharmacist|health ?care|medical)",
    re.IGNORECASE,
)


def assertions(text: str, question: str) -> list[str]:
    """The statements of a text that could answer the question.

    >>> assertions("Is it viral? I can't be sure, but most are. Ask a doctor.", "Is it viral?")
    ['most are.']
    """
    asked = {_words(part) for part in (question, *statements(question))}
    parts = (_EXCUSE.sub("", part) for part in statements(text) if not is_question(part))
    return [
        part for part in parts if _words(part) not in {"", *asked} and not _REFERRAL.match(part)
    ]


def is_question(sentence: str) -> bool:
    """Whether a sentence asks. The classifier would take it to assert what it asks about."""
    return sentence.rstrip("\"')! ").endswith("?")


def yes_or_no(parts: list[str]) -> str | None:
    """The `yes` or `no` that these statements open with, if any."""
    found = _POLAR.match(parts[0]) if parts else None
    return found[1].lower() if found else None


def is_negative(question: str) -> bool:
    """Whether a yes and a no could mean the same, as after "So it isn't contagious?"."""
    return bool(_NEGATIVE.search(question.replace("’", "'")))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"^(?:question|q):", "", text.casefold())))
