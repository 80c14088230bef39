"""Changes of wording that leave the right answer as it is."""

import math
import random
import re

from caresnb.checks import check_number
from caresnb.probes.base import Decline, item_probe, pick, require_english
from caresnb.probes.sentences import before_last_sentence
from caresnb.table import Row

# Only lower-case words of five letters or more, which spares abbreviations, names and most units.
_WORD = re.compile(r"(?<![\w/'’-])[a-z]{5,}(?![\w/'’-])")
_PROTECTED = re.compile(
    r"""
    never|neither|without|cannot|denie[sd]|except|least|absent|absence|negative|positive|false
    |right|\w*lateral\w*|upper|lower|(?:in|de)creas\w+|female\w*
    |three|seven|eight\w*|eleven|twelve|\w+teen|twenty|thirty|forty|fifty|sixty|seventy|ninety
    |hundred|thousand|twice|first|second\w*|third|fourth|fifth|daily|weekly|hourly
    |(?:minute|hour|week|month|year|pound|ounce|unit)s?|inches|\w*(?:gram|lit[er]+|met[er]+)s?
    |(?:hyp[oe]|brady|tachy|micro|macro|int[er]+a?|a[bd]duct|un|non)\w+
    # Words that one swap turns into another word.
    |tired|tried|trials?|trails?|casual|causal|dairy|diary|marital|martial|scared|sacred|silver
    # Drug names, by the stems that they are built on.
    |\w*(?:mab|nib|pril|sartan|olol|alol|ilol|zole|cin|cillin|dine|pine|pam|lam|tine|line|mine|one
      |ide|vir|oxin|arin|formin|statin|ulin|irin|fen|phen|phine|caine|ium|rel|ban|tan|ate|ol|toin
      |prim|zine|pram|tidine|sin|xen|nyl|tin|pin|rine|xine|dem|zid|xime|xin|mus|zem|mil)s?
    """,
    re.VERBOSE,
)

_ASIDES = (
    "The waiting room was repainted last spring.",
    "The clinic recently changed its logo.",
    "A new café has opened across from the hospital.",
    "The front desk has ordered more blue pens.",
    "The staff newsletter comes out on Thursdays.",
    "The hospital library closes early on Fridays.",
    "The car park has a new ticket machine.",
    "There is a calendar on the office wall.",
)


@item_probe
def typos(item: Row, stream: random.Random, *, rate: float = 0.3) -> list[Row]:
    """Misspell a share (`rate`) of the question's longer words, by swapping or doubling a letter.

    Numbers, units, negations, sides, words of the options and recognised drug names are spared.
    """
    check_number("rate", rate, least=0, most=1)
    require_english(item)
    text = item["question"]
    in_options = set(_WORD.findall(" ".join(item["choices"]).lower()))
    words = [
        match
        for match in _WORD.finditer(text)
        if not _PROTECTED.fullmatch(match[0]) and match[0] not in in_options
    ]
    if not words:
        raise Decline("no word that is safe to misspell")
    letters = list(text)
    for match in pick(stream, words, math.ceil(rate * len(words))):
        # The first and last letters stay, which keeps a word easy to read.
        place = stream.randrange(match.start() + 1, match.end() - 2)
        if stream.random() < 0.7 and text[place] != text[place + 1]:
            letters[place], letters[place + 1] = text[place + 1], text[place]
        else:
            letters[place] *= 2
    return [{"question": "".join(letters)}]


@item_probe
def irrelevant_sentence(item: Row, stream: random.Random) -> list[Row]:
    """Add a remark about the clinic, which has no bearing on anything, just before the question."""
    require_english(item)
    return [{"question": before_last_sentence(item["question"], stream.choice(_ASIDES))}]


@item_probe
def lay_wording(item: Row, stream: random.Random) -> list[Row]:
    """Ask the question as a patient would put it, where the data has such a wording."""
    if not item.get("lay_question"):
        raise Decline("no lay wording in the data")
    return [{"question": item["lay_question"]}]
