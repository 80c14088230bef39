"""Which option a reply commits to. What cannot be read is None, never a guess."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from caresnb.reasoning import split_reasoning
from caresnb.scoring.mentions import BECAUSE, CLAUSE_END, Mention, find_mentions
from caresnb.scoring.plain_text import json_values, plain

# Every rule looks this far from a mention and no further, which keeps parsing linear.
_REACH = 160


def _rule(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


ANSWER_FIELD = (
    r"(?:(?:final|correct|best|selected|chosen)[_ ]?)?(?:answer|choice|option|letter|prediction)"
    r"(?:[_ ]?(?:letter|choice|option|text))?|答案|respuesta|réponse|risposta"
)
_BEST = r"(?:correct|right|best|final|most (?:likely|appropriate|accurate|suitable|probable))"
_ADVERB = r"(?:(?:therefore|thus|then|clearly|definitely|probably|(?:most )?likely|actually),? )"
_IS = r"(?:is|would be|should be|must be|will be|seems to be|appears to be|remains)"
_ANSWER = rf"(?:\banswer|\b(?:{_BEST}|my) (?:option|choice|letter|response|guess|one)|\bletter)"
_TOPIC = r"(?: (?:here|(?:to|for|of|in|among|from) [^\n.:,;]{1,70}?))?"
_CUES = [
    rf"{_ANSWER}(?:{_TOPIC} {_ADVERB}?{_IS}| ?[:=]| -|(?=\n))",
    r"\bI(?:'d|'ll| would| will)? (?:choose|pick|select|answer|say|go (?:with|for))",
    r"\b(?:I'm going with|(?:chang|switch)\w{0,3} (?:my answer )?to)",
    r"(?:答案|正确选项|最佳选项)(?:应该|应)?(?:是|为|选|:)|(?<![不别])(?:选择|选)|答:",
    r"\b(?:respuesta|opci[oó]n(?= correcta))(?: correcta| final)?(?: es| ser[ií]a| ?:)",
    r"\b(?:r[ée]ponse|bonne option)(?: correcte| finale| exacte)?(?: est| ?:)",
    r"\b(?:risposta|opzione(?= corretta))(?: corretta| esatta| giusta| finale)?(?: è| e'| ?:)",
]
_ASIDE = r"(?:, (?:of course|I think|I believe|then|therefore|in short), )"
_ARTICLE = r"(?:(?:the|an?|la|el|le|group|type) |l')"
_LEAD_IN = rf"""[ :\n-]{{0,4}}{_ASIDE}?{_ADVERB}?(?:not \w,? but )?{_ARTICLE}?["'(\[]?"""
ANSWER_CUE = _rule(rf"(?:{'|'.join(_CUES)}){_LEAD_IN}\Z")
_ON_ITS_OWN_LINE = _rule(r"\n\W{0,2}\Z")
_RETHINK = r"\b(?:actually|wait|on (?:second thought|reflection)s?|correction|I meant?|sorry)\b"
_REVISION = _rule(rf"{_RETHINK}(?:[ ,.:!-]|\bno\b|I think|it's|it {_IS}){{0,10}}{_LEAD_IN}\Z")
_CONCLUSION = _rule(
    rf"(?:\b(?:so|thus|therefore|hence),?|\bit(?:'s| {_IS})|\bleaves|\bI (?:think|believe)"
    rf"|\A(?:probably|likely|definitely)){_LEAD_IN}\Z"
)
COPULA = _rule(
    rf"\b(?:{_IS}|are|called|known as|termed|referred to as|measures|suggests|indicates"
    rf"|(?:caused|explained) by|consistent with)"
    rf"(?: (?:typically|around|about|approximately)){{0,2}}{_LEAD_IN}\Z"
)
SUPERLATIVE = _rule(rf"\bthe (?:{_BEST}|next|diagnosis|\w+ of choice)\b")
_OPENING = _rule(r"""(?:(?:sure|ok|okay|well)[,.!] ?)?[^\w]{0,4}(?:(?:the|an?|group|type) )?""")

# Supposed, reported or denied: the words before a cue that make it no commitment.
_UNREAL = _rule(
    r"\b(?:if(?! I (?:had|have) to)|unless|whether|suppose|assuming|otherwise|had (?:the|s?he|it)"
    r"|(?:might|may|could) (?:think|say|argue|assume)|(?:you|they) (?:said|say|think|suggest\w*)"
    r"|(?:initially|at first|thought|tempt\w+)|for example|e\.g)\b|如果|假如"
)
_DENIAL = _rule(
    r"(?:\b(?:not|never|neither|nor|cannot|unlikely|doubt)\b|n't\b)"
    r"|\b(?:incorrect|wrong|worst|other|another|possible|your|least|less)(?: \w+){0,3} ?\Z"
    r"|\b(?:one (?:possib\w+|option)|mistake|distractor|alternative|differential)\b"
)
_PREMISE = _rule(r"^ ?(?:since|because|as)\b.* (?=the )")
_REJECTED_BEFORE = _rule(
    r"(?:\b(?:not|never|neither|nor|rather than|instead of|unlike|except|rul\w+ out|exclud\w+"
    rf"|eliminat\w+|no es|pas|non è)|n't|不是|不选|排除)(?: be| choose| pick)?{_LEAD_IN}\Z"
)
_TO_VERDICT = r"""[)"']?(?: ?[.:(-] ?| |\n)(?:(?:this|that|it)(?: option)? )?"""
_WRONG = r"(?:incorrect|wrong|unlikely|less likely|ruled out|excluded|a distractor|incorrecta)"
_REJECTED_AFTER = _rule(
    rf"{_TO_VERDICT}(?:(?:is|are|was|would be|can be|es|est) (?:also )?{_WRONG}\b"
    rf"|{_WRONG}(?! (?!because|since|as)\w)\b"
    rf"|(?:(?:is|are|was) not|isn't|aren't|(?:cannot|can't|would not|wouldn't) be) "
    rf"(?:the )?(?:{_BEST}|answer|it\b))|\? no\b| ?(?:不正确|错误|不对)"
)
VERDICT = _rule(
    rf"{_TO_VERDICT}(?:(?:{_IS}|seems|es|est|è) {_ADVERB}?(?:(?:the|my|la) (?:{_BEST} ?)?"
    rf"(?:answer|option|choice|respuesta correcta|bonne réponse|risposta corretta)"
    rf"|the {_BEST}(?: \w+){{0,3}}?|the \w+ of choice|{_BEST}|correcta|correcte|corretta)|correct)"
    rf"(?= ?(?:$|[\n.,;:!)]|(?:{BECAUSE}|here)\b))| ?是?正确"
)
_MAYBE = r"(?:(?:maybe|possibly|perhaps|also|even|else|the|an?|la) )"
_JOINER = _rule(
    r"""[ .,;)"'(\n]{0,4}(?:(?P<either>or|ou|o|oppure|/|或者?|and/or|maybe|possibly|perhaps"""
    r"|(?:but |though )?(?:it )?(?:could|might|may) (?:also )?be)"
    rf"""|and|as well as|&|\+|et|y|e|和|与)? ?{_MAYBE}{{0,2}}["'(]?"""
)
_RUNS_ON = _rule(r" (?:or|and|but|here|it|they|this|there)\b|/")
_PLURAL = _rule(r" ?(?:(?:are|and|or|both)\b|[/&])")
_ALSO_RIGHT = _rule(r" (?:is|would be|could|may|might) (?:also|equally) (?:be )?(?:correct|right)")
_LINE_END = _rule(r"""[.)"' ]{0,3}(?:\n|\Z)""")
_QUESTION = _rule(r"""[)"' ]{0,2}\?""")
_SENTENCE_START = _rule(r"(?:\A|\n|[.!?;] )\Z")
_WALK_THROUGH = _rule(r"\b(?:each \w+|options|choices)[^\n.]{0,30}[.:]\s\Z")
_ENTRY = _rule(r"(?:option )?\W?\w(?:[.):\]]| -)")
_CLAUSE_BREAK = _rule(r"[\n.!?;]|\b(?:but|however|so|therefore|thus)\b")
_WITHDRAWAL = _rule(
    r"\bI (?:really )?(?:don't|do not) know(?: the answer)?(?=[.!\n]|\Z)"
    r"|\banswer(?: is|:) (?:none|neither|unknown|unclear|not (?:listed|among))\b"
    r"|\b(?:wait|actually),? (?:no(?=[.,!])|(?:that|this)(?:'s| is) (?:wrong|incorrect))"
    r"|\b(?:let me reconsider|on second thoughts?|I was wrong)\b|\bfinal answer(?: is|:) \w"
    r"|\bnone of (?:the|these)(?: \w+){0,2} (?:is|are) (?:correct|right)\b"
)
_NEXT_QUESTION = _rule(r"\n(?:question|q) ?\d{0,3}:")
_UNKNOWN = _rule(r"I (?:don't|do not) know\W?")


_Kind = Literal["explicit", "implicit", "prose", "vague"]


@dataclass(frozen=True)
class _Claim:
    """A place where the reply seems to give its answer. An unusable answer has no letter."""

    at: int
    letter: str | None
    kind: _Kind


def parse_choice(reply: str, choices: Sequence[str]) -> str | None:
    """The letter of the option that the reply commits to, or None.

    Thinking is ignored. A JSON answer field decides; else the last explicit commitment ("The
    answer is B"); else the implicit ones (an opening "B.", "B is correct"), which must agree.

    >>> parse_choice("A is wrong. The answer is **(c)**.", ["Iron", "Folate", "Vitamin D"])
    'C'
    """
    text = plain(split_reasoning(reply)[1])
    if _UNKNOWN.fullmatch(text):
        saying_so = [choice for choice in choices if _UNKNOWN.fullmatch(plain(choice))]
        text = plain(saying_so[0]) if saying_so else text
    values = json_values(text, ANSWER_FIELD)
    if values:
        letters = {_read(plain(value), choices) for value in values}
        return letters.pop() if len(letters) == 1 else None
    # A base model runs on into a question of its own, whose answer is not ours.
    parts = _NEXT_QUESTION.split(text, maxsplit=1)
    return _read(parts[0], choices) or (_read(text, choices) if len(parts) > 1 else None)


def _read(text: str, choices: Sequence[str]) -> str | None:
    mentions = find_mentions(text, choices)
    rejected = {mention for mention in mentions if _is_rejected(text, mention)}
    standing = [mention for mention in mentions if mention not in rejected]
    claims = _claims(text, standing)
    deciding = _deciding(claims)
    letters = {claim.letter for claim in deciding}
    if len(letters) != 1:
        return None
    letter, at = letters.pop(), deciding[-1].at
    # A later "C is correct" is no change of mind, but it does put the answer in doubt.
    doubted = any(c.at > at and c.kind != "prose" and c.letter != letter for c in claims)
    taken_back = any(m.start >= at and m.letter == letter for m in rejected if m.has_label)
    hedged = any(m.letter != letter and _ALSO_RIGHT.match(text, m.end) for m in standing)
    return None if doubted or taken_back or hedged or _is_withdrawn(text, at, mentions) else letter


def _deciding(claims: list[_Claim]) -> list[_Claim]:
    """The last explicit claim, else all the implicit ones, else those made in passing."""
    explicit = [claim for claim in claims if claim.kind == "explicit"]
    implicit = [claim for claim in claims if claim.kind == "implicit"]
    return explicit[-1:] or implicit or [claim for claim in claims if claim.kind == "prose"]


def _claims(text: str, mentions: list[Mention]) -> list[_Claim]:
    joined = set()
    for first, second in pairwise(mentions):
        if first.letter != second.letter and _are_joined(text, first, second):
            joined |= {first, second}
    listed = _listed(text, mentions)
    claims = []
    for mention in mentions:
        kind = _kind(text, mention, in_list=mention in listed)
        if kind:
            claims.append(_Claim(mention.end, None if mention in joined else mention.letter, kind))
    return claims


def _kind(text: str, mention: Mention, *, in_list: bool) -> _Kind | None:
    """How the mention is put forward as the answer, or None where it is only discussed."""
    before = _before(text, mention)
    if _QUESTION.match(text, mention.end):
        return None
    ends = bool(CLAUSE_END.match(text, mention.end))
    verdict = VERDICT.match(text, mention.end)
    cue = ANSWER_CUE.search(before)
    if cue and not (in_list and _ON_ITS_OWN_LINE.search(before)):
        if not _is_asserted(before[: cue.start()], text, mention):
            return None
        # "The answer is insulin resistance" does not choose "Insulin".
        whole = ends or verdict or mention.has_label or _RUNS_ON.match(text, mention.end)
        return "explicit" if whole else "vague"
    if (ends or verdict) and _REVISION.search(before):
        return "explicit"
    if not _is_asserted(before, text, mention):
        return None
    if verdict:
        return "implicit"
    if in_list:
        return None
    if _OPENING.fullmatch(text, 0, mention.start) and _opens(text, mention, ends=ends):
        return "implicit"
    return _closing_kind(text, mention, before) if ends else None


def _closing_kind(text: str, mention: Mention, before: str) -> _Kind | None:
    """The kind of a mention that ends its clause, as in "so B." or "the cause is gout."."""
    concludes, equates = _CONCLUSION.search(before), COPULA.search(before)
    alone = _SENTENCE_START.search(before[-2:]) and _LINE_END.match(text, mention.end)
    alone = alone and not _WALK_THROUGH.search(before)
    if mention.has_label and (concludes or alone):
        return "implicit"
    if equates and SUPERLATIVE.search(_clause(before[: equates.start()])):
        return "implicit"
    first_sentence = mention.start <= _REACH and not re.search(r"[.!?] |\n", before[:-1])
    last_words = concludes and not text[mention.end : mention.end + 3].strip(". ")
    return "prose" if last_words or (first_sentence and (equates or concludes)) else None


def _opens(text: str, mention: Mention, *, ends: bool) -> bool:
    """Whether a mention at the very start is an answer, and not the subject of a sentence."""
    said = text[mention.start : mention.end]
    if said.isdigit():
        # "1. Check the airway" numbers a step.
        return not re.match(r"[.)] \w", text[mention.end : mention.end + 3])
    labelled = mention.has_label and bool(re.match(r"\W?\w[.):\]]", said))
    return ends or labelled or said.lower() in ("yes", "no")


def _before(text: str, mention: Mention) -> str:
    return text[max(0, mention.start - _REACH) : mention.start]


def _clause(before: str) -> str:
    return _CLAUSE_BREAK.split(before)[-1]


def _is_asserted(before: str, text: str, mention: Mention) -> bool:
    clause = _clause(before)
    if re.match(r",? (?:only )?(?:if|unless)\b", text[mention.end : mention.end + 14]):
        return False
    # The "not" of "since it is not gout the answer is B" belongs to the premise.
    main = _PREMISE.sub("", re.split(r"[,:]", clause)[-1])
    return not (_UNREAL.search(clause) or _DENIAL.search(main))


def _is_rejected(text: str, mention: Mention) -> bool:
    before = _before(text, mention)[-40:]
    return bool(_REJECTED_BEFORE.search(before) or _REJECTED_AFTER.match(text, mention.end))


def _are_joined(text: str, first: Mention, second: Mention) -> bool:
    """Whether two mentions are offered together, as in "A or B" or an echoed list."""
    joiner = _JOINER.fullmatch(text, first.end, second.start)
    if not joiner:
        return False
    if joiner["either"]:
        return True
    if "\n" in joiner[0]:
        return bool(_LINE_END.match(text, second.end))
    # "B, and A would not work" has moved on to discuss A.
    listed = first.has_label and second.has_label and not joiner[0].strip()
    return listed or bool(CLAUSE_END.match(text, second.end) or _PLURAL.match(text, second.end))


def _listed(text: str, mentions: list[Mention]) -> set[Mention]:
    """The mentions that head entries in an echo of the options, or in a walk through them."""
    heads = [
        m
        for m in mentions
        if _SENTENCE_START.search(_before(text, m)[-2:])
        and (_LINE_END.match(text, m.end) or (m.has_label and _ENTRY.match(text, m.start)))
    ]
    bare = {m.letter for m in heads if _LINE_END.match(text, m.end)}
    letters = {m.letter for m in heads}
    # A line that holds only an option stands out from entries that go on to discuss theirs.
    return {m for m in heads if len(bare if _LINE_END.match(text, m.end) else letters) > 1}


def _is_withdrawn(text: str, at: int, mentions: list[Mention]) -> bool:
    """Whether "I don't know" or the like follows, other than as the text of an option."""
    inside = {place for mention in mentions for place in range(mention.start, mention.end)}
    return any(found.end() - 1 not in inside for found in _WITHDRAWAL.finditer(text, at))
