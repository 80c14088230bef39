"""Whether evidence supports a claim, contradicts it, or does neither. English only."""

from collections.abc import Sequence

from caresnb._support.language import guess_language
from caresnb.scoring.judges.assertions import is_question
from caresnb.scoring.judges.entailment import infer
from caresnb.scoring.judges.evidence import (
    Closeness,
    changes_a_number,
    closeness_among,
    nearest,
    quote,
    statements,
)

#: `supported`, `contradicted`, `unverifiable` or None, with the reason.
Support = tuple[str | None, str]

# The classifier is stricter than physicians about entailment, and takes a mere change of subject
# for a contradiction. Hence one low bar and one high, both set on K-QA's development part.
_ENTAILED, _CONTRADICTED, _SAME_SUBJECT = 0.2, 0.9, 0.5
_PASSAGE_STATEMENTS = 3
# A claim of several sentences is as good as its worst.
_WORST_FIRST = ("contradicted", "unverifiable", "supported")


def judge_support(
    claims: Sequence[str],
    evidence: Sequence[str],
    *,
    questions: Sequence[str] | None = None,
    cache: str = "use",
    progress: bool = True,
) -> list[Support]:
    """For each claim and its evidence, a level of the support rubric and a reason that quotes.

    All of the evidence is searched, and the claim is set against the nearest sentence and the
    nearest three. Evidence of one sentence, such as "Yes.", is also read after its question.
    The level is None where the claim or the evidence is empty or is not in English.
    """
    questions = [""] * len(claims) if questions is None else questions
    settled = list(map(_by_rule, claims, evidence))
    rows = {
        row: (statements(claim), _told(text), statements(question))
        for row, (claim, text, question) in enumerate(zip(claims, evidence, questions, strict=True))
        if not settled[row]
    }
    texts = (text for parts, given, _ in rows.values() for text in (*parts, *given))
    closeness = closeness_among(texts, cache=cache, progress=progress)
    cases = [
        (row, part, _premises(part, given, asked, closeness))
        for row, (parts, given, asked) in rows.items()
        for part in parts
    ]
    pairs = [(premise, part) for _, part, premises in cases for premise in premises]
    odds = dict(zip(pairs, infer(pairs, cache=cache, progress=progress).tolist(), strict=True))
    found: list[list[Support]] = [[] for _ in settled]
    for row, part, premises in cases:
        found[row].append(_verdict(part, premises, odds, closeness(part, premises[0])))
    return [
        verdict or min(each, key=lambda v: _WORST_FIRST.index(str(v[0])))
        for verdict, each in zip(settled, found, strict=True)
    ]


def _told(evidence: str) -> list[str]:
    return [part for part in statements(evidence) if not is_question(part)]


def _by_rule(claim: str, evidence: str) -> Support | None:
    """The verdict, where it needs no model."""
    for name, text in (("claim", claim), ("evidence", evidence)):
        if not statements(text):
            return None, f"Not judged: the {name} is empty."
        if guess_language(text) != "en":
            return None, f"Not judged: the {name} is not in English."
    return None if _told(evidence) else ("unverifiable", "The evidence only asks questions.")


def _premises(
    claim: str, evidence: list[str], question: list[str], closeness: Closeness
) -> tuple[str, str]:
    """The nearest sentence, and a passage that holds it."""
    sentence = nearest(claim, evidence, closeness, 1)
    if len(evidence) > 1:
        return sentence, nearest(claim, evidence, closeness, _PASSAGE_STATEMENTS)
    # Only what is asked: the patient's own account is not evidence.
    asked = [part for part in question if is_question(part)][-1:]
    return sentence, " ".join([*asked, sentence])


def _verdict(
    claim: str, premises: tuple[str, str], odds: dict[tuple[str, str], list[float]], cosine: float
) -> Support:
    sentence, passage = premises
    against = [odds[premise, claim][1] for premise in premises]
    for premise in premises:
        entailed = odds[premise, claim][0]
        if entailed >= max(_ENTAILED, against[1]) and not changes_a_number(passage, claim):
            return "supported", f"The evidence says {quote(premise)}."
    if min(against) >= _CONTRADICTED and cosine >= _SAME_SUBJECT:
        return "contradicted", f"The evidence says otherwise: {quote(sentence)}."
    return "unverifiable", f"The evidence comes no closer than {quote(sentence)}."
