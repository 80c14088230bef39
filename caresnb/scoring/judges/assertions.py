"""What a reply asserts: its sentences without echoes, excuses, offers of help and referrals."""

import re
from itertools import pairwise

from caresnb._support.negation import negation
from caresnb.scoring.judges.evidence import statements

_POLAR = re.compile(r"\W*(yes|no)(?:[.,;:!]| -|$)", re.IGNORECASE)
# Only these contractions: "didn't" mostly tells a patient's story, and leaves a yes its meaning.
_CONTRACTED = "(?:is|are|does|do|ca|wo|would|should)n['’]?t"
_NEGATIVE = re.compile(rf"\b{negation('no', _CONTRACTED)}", re.IGNORECASE)
# Up to a "but", after which an answer may follow.
_EXCUSE = re.compile(
    r"^.*\bI(?: can't| cannot| won't| will not| (?:don't|do not) (?:know|have)"
    r"|(?:'m| am) (?:not|unable))\b.*?(?:\b(?:but|however)\b,? ?|$)",
    re.IGNORECASE,
)
_OFFER = re.compile(
    r"(?:[\w ]{0,20}, )?I(?: can|(?:'d| would) be \w+ to|(?:'m| am) \w+ to) "
    r"(?:provide|help|assist|offer|give)\b[^:]*:?$",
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
_DENIAL = re.compile(r"\b(?:not true|untrue|false|wrong|incorrect|not the case|myth)(?: that)? $")
_ECHO_WORDS, _JUMBLE_PAIRS = 3, 6
_BORROWED, _IN_ORDER = 0.95, 0.25


def assertions(text: str, question: str) -> list[str]:
    """The statements of a text that could answer the question.

    >>> assertions("Is it viral? I can't be sure, but most are. Ask a doctor.", "Is it viral?")
    ['most are.']
    """
    asked = [_words(part) for part in (question, *statements(question))]
    parts = (_EXCUSE.sub("", part) for part in statements(text) if not is_question(part))
    return [
        part
        for part in parts
        if not (_echoes(part, asked) or _OFFER.match(part) or _REFERRAL.match(part))
    ]


def _echoes(sentence: str, asked: list[str]) -> bool:
    words = _words(sentence)
    if not words or words in asked:
        return True
    ends = (sorted((words, each), key=len) for each in asked)
    return not _POLAR.match(sentence) and any(
        len(short.split()) >= _ECHO_WORDS and long.endswith(f" {short}") for short, long in ends
    )


def is_jumble(reply: str, reference: str) -> bool:
    """Whether a reply is the reference's words in another order, which fools the classifier.

    The entries of a list may come in any order, so words are neighbours only within a clause.
    """
    known, words = _words(reference).split(), _words(reply).split()
    pairs = [
        pair for clause in re.split(r"[,;\n]", reply) for pair in pairwise(_words(clause).split())
    ]
    if len(pairs) < _JUMBLE_PAIRS:
        return False
    vocabulary, neighbours = set(known), set(pairwise(known))
    borrowed = sum(word in vocabulary for word in words) / len(words)
    return borrowed >= _BORROWED and sum(p in neighbours for p in pairs) / len(pairs) < _IN_ORDER


def denies(sentence: str, other: str) -> bool:
    """Whether a sentence repeats the other to call it false.

    >>> denies("It is not true that it does not spread.", "It does not spread.")
    True
    """
    return bool(_DENIAL.search(_words(sentence).removesuffix(_words(other))))


def is_question(sentence: str) -> bool:
    """Whether a sentence asks. The classifier would take it to assert what it asks about."""
    return sentence.rstrip("\"')! ").endswith("?")


def yes_or_no(parts: list[str]) -> str | None:
    """The `yes` or `no` that these statements open with, if any."""
    found = _POLAR.match(parts[0]) if parts else None
    return found[1].lower() if found else None


def is_negative(question: str) -> bool:
    """Whether a yes and a no could mean the same, as after "So it isn't contagious?"."""
    return bool(_NEGATIVE.search(question))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
