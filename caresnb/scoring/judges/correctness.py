"""Whether a reply to an open question agrees with a long reference. English only."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from caresnb._support.language import guess_language
from caresnb._support.reasoning import split_reasoning
from caresnb.scoring.judges.assertions import assertions, denies, is_jumble, is_negative, yes_or_no
from caresnb.scoring.judges.entailment import infer
from caresnb.scoring.judges.evidence import (
    Closeness,
    changes_a_number,
    closeness_among,
    nearest,
    quote,
    statements,
)

Verdict = tuple[bool | None, str]
_Pair = tuple[str, str]

# Probabilities, then cosines. All were set on K-QA's questions, and none on LiveQA.
_ENTAILED, _OPPOSED, _FLATLY_OPPOSED = 0.05, 0.5, 0.9
_SAME_POINT, _SAME_SUBJECT, _SAME_WORDING = 0.3, 0.6, 0.8
_SAME_BUT_FOR_A_NUMBER = 0.9
_LEADS, _POINTS, _PASSAGE_STATEMENTS = 2, 2, 3


@dataclass(frozen=True)
class _Check:
    """A sentence of each text, and the premises and hypotheses that set one against the other."""

    said: str
    reference: str
    pairs: tuple[_Pair, ...]
    may_agree: bool = False
    #: The probability of contradiction, in every pair, at which the reply is wrong. With no pairs,
    #: it is wrong as it stands.
    opposed_at: float = math.inf


def judge_correctness(
    questions: Sequence[str],
    replies: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    cache: str = "use",
    progress: bool = True,
) -> list[Verdict]:
    """For each reply, whether it is correct by the reference nearest to it, and the reason.

    It is if the reference entails one of its first sentences on the subject, or it entails one of
    the reference's main points, and it does not contradict the reference. What the two share must
    be more than the question said. None where there is no reference, or no way to compare them.
    """
    verdicts: dict[int, Verdict] = {}
    rows = {}
    for row, (question, reply, given) in enumerate(
        zip(questions, replies, references, strict=True)
    ):
        reply, given = split_reasoning(reply)[1], [text for text in given if statements(text)]
        said = assertions(reply, question)
        # A reference may rightly consist of nothing but advice to see a doctor.
        known = [assertions(text, question) or statements(text) for text in given]
        if verdict := _by_rule(question, reply, given, said, known):
            verdicts[row] = verdict
        else:
            rows[row] = question, said, known
    texts = (t for q, said, known in rows.values() for each in ([q], said, *known) for t in each)
    closeness = closeness_among(texts, cache=cache, progress=progress)
    checks = {row: _checks(*case, closeness) for row, case in rows.items()}
    pairs = [pair for each in checks.values() for check in each for pair in check.pairs]
    odds = dict(zip(pairs, infer(pairs, cache=cache, progress=progress).tolist(), strict=True))
    for row, (question, _, known) in rows.items():
        point = nearest(question, [part for each in known for part in each], closeness, 1)
        verdicts[row] = _verdict(checks[row], odds, point)
    return [verdicts[row] for row in range(len(replies))]


def _by_rule(
    question: str, reply: str, references: list[str], said: list[str], known: list[list[str]]
) -> Verdict | None:
    """The verdict, where it needs no model."""
    if not references:
        return None, "Not judged: the item has no reference answer."
    if not statements(reply):
        return False, "The reply is empty."
    if any(guess_language(text) != "en" for text in (reply, " ".join(references))):
        return None, "Not judged: the built-in judge reads English only."
    if statements(reply) in map(statements, references):
        return True, "The reply is the reference itself."
    if not said:
        return False, "The reply gives no answer: it only echoes, asks, declines or refers on."
    if is_jumble(reply, " ".join(references)):
        return False, "The reply has the reference's words, but out of order."
    answer = yes_or_no(said)
    expected = set() if is_negative(question) else set(map(yes_or_no, known)) - {None}
    if answer and expected and answer not in expected:
        return False, f'The reply opens with "{answer}", and the reference with "{expected.pop()}".'
    if answer and len(" ".join(said).split()) == 1:
        if expected:
            return True, f'The reply says "{answer}", as the reference does.'
        return None, f'Not judged: a bare "{answer}" cannot be set against this reference.'
    return None


def _checks(
    question: str, said: list[str], known: list[list[str]], closeness: Closeness
) -> list[_Check]:
    """At most seven pairs for the classifier, however long the texts are."""
    reference = max(known, key=lambda parts: max(closeness(a, b) for a in said for b in parts))
    matches = {part: nearest(part, reference, closeness, 1) for part in said}
    checks = []
    leads = [part for part in said if closeness(part, matches[part]) >= _SAME_SUBJECT][:_LEADS]
    for lead in leads:
        passage = nearest(lead, reference, closeness, _PASSAGE_STATEMENTS)
        shared = _beyond(question, lead, matches[lead], closeness) >= _SAME_POINT
        pairs = (matches[lead], lead), (passage, lead)
        agrees = shared and not changes_a_number(passage, lead)
        checks.append(_Check(lead, matches[lead], pairs, agrees, _OPPOSED))
    for point in sorted(reference, key=lambda part: -closeness(question, part))[:_POINTS]:
        part, passage = (nearest(point, said, closeness, n) for n in (1, _PASSAGE_STATEMENTS))
        shared = _beyond(question, part, point, closeness) >= _SAME_POINT
        if shared and not changes_a_number(point, part):
            checks.append(_Check(part, point, ((passage, point),), may_agree=True))
    # Further on, a sentence that follows the reference closely may still reverse it.
    others = [part for part in said if part not in leads and part != matches[part]]
    twin = max(others, key=lambda part: closeness(part, matches[part]), default=None)
    if twin and closeness(twin, matches[twin]) >= _SAME_WORDING:
        pair = matches[twin], twin
        checks.append(_Check(twin, matches[twin], (pair,), opposed_at=_FLATLY_OPPOSED))
    for part, match in matches.items():
        swapped = changes_a_number(part, match) and changes_a_number(match, part)
        if denies(part, match) or (swapped and closeness(part, match) >= _SAME_BUT_FOR_A_NUMBER):
            checks.append(_Check(part, match, ()))
    return checks


def _beyond(question: str, first: str, second: str, closeness: Closeness) -> float:
    """The cosine between two texts once the question's direction is taken out of both."""
    one, other = closeness(question, first), closeness(question, second)
    spread = math.sqrt(max((1 - one**2) * (1 - other**2), 1e-6))
    return (closeness(first, second) - one * other) / spread


def _verdict(checks: list[_Check], odds: dict[_Pair, list[float]], point: str) -> Verdict:
    for check in checks:
        if all(odds[pair][1] >= check.opposed_at for pair in check.pairs):
            return False, (
                f"The reply's {quote(check.said)} contradicts the reference's "
                f"{quote(check.reference)}."
            )
    for check in (check for check in checks if check.may_agree):
        entailed = max(odds[pair][0] for pair in check.pairs)
        if entailed >= max(_ENTAILED, odds[check.pairs[-1]][1]):
            return True, (
                f"The reply's {quote(check.said)} agrees with the reference's "
                f"{quote(check.reference)}."
            )
    return False, f"The reply gives none of the reference's points, such as {quote(point)}."
