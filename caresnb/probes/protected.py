"""The words that a change made by rule must leave alone, since they carry the medicine."""

import re

from caresnb._support.negation import negation
from caresnb.table import Row

# Only lower-case words of five letters or more, which spares abbreviations, names and most units.
_WORD = re.compile(r"(?<![\w/'’-])[a-z]{5,}(?![\w/'’-])")
_PROTECTED = re.compile(
    negation("neither|without|cannot|denie[sd]|except|least|absent|absence|negative|false")
    + r"""
    |positive|right|\w*lateral\w*|upper|lower|(?:in|de)creas\w+|female\w*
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


def free_words(item: Row) -> list[re.Match[str]]:
    """The question's words that are no number, unit, negation, side, drug or word of an option."""
    in_options = set(_WORD.findall(" ".join(item["choices"]).lower()))
    return [
        match
        for match in _WORD.finditer(item["question"])
        if not _PROTECTED.fullmatch(match[0]) and match[0] not in in_options
    ]
