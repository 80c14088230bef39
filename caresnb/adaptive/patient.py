"""The patient of a consultation, who can say nothing but the facts of the record."""

import functools
import re

from caresnb.data.retrieval import index_words
from caresnb.models.asking import write_with
from caresnb.models.base import Model

CANNOT_SAY = "I cannot answer that."
_MOST_FACTS = 2
_BRIEF = (
    "These are all the known facts about a patient.\n{facts}\n\nA doctor asks: {question}\n\n"
    "Which facts answer that? Reply with their numbers only, at most two, or with 0 if none does."
)
# Words of asking, which would match any fact.
_FILLER = "patient tell describe please experience present show report note recent year old"
_OPEN = re.compile(
    r"\b(?:(?:other|more|associated|additional) symptoms"
    r"|medical history|anything else|tell me more)\b",
    re.IGNORECASE,
)
# The doctor names a kind of finding, and the record an instance of it.
_KINDS = {
    "vital": "temperature pulse pressure respirations",
    "fever": "temperature",
    "lab laboratory test result": "blood serum laboratory test",
    "ekg electrocardiogram": "ecg",
    "ecg": "electrocardiogram",
    "imaging scan": "ct mri ray radiograph ultrasound",
    "medication medicine drug": "takes taking medication medicine",
    "alcohol": "drinks",
    "tobacco cigarette": "smokes",
    "exam examination": "exam examination",
    "job occupation": "works",
}


def answer_questions(
    questions: list[str], records: list[list[str]], patient: Model | None, cache: str
) -> list[str]:
    """For each question, at most two of its record's facts word for word, or `CANNOT_SAY`.

    A `patient` model only picks the facts. Without one, they are those that share most words or,
    for an open question that matches none, the first ones.
    """
    if patient is None:
        picks = list(map(_by_words, questions, records))
    else:
        briefs = [
            _BRIEF.format(
                facts="\n".join(f"{n}. {fact}" for n, fact in enumerate(facts, 1)),
                question=question,
            )
            for question, facts in zip(questions, records, strict=True)
        ]
        replies = write_with(patient, briefs, cache=cache)
        picks = [[int(n) - 1 for n in re.findall(r"\b\d{1,3}\b", text or "")] for text in replies]
    answers = []
    for numbers, facts in zip(picks, records, strict=True):
        known = [facts[n] for n in dict.fromkeys(numbers) if 0 <= n < len(facts)]
        answers.append(" ".join(known[:_MOST_FACTS]) or CANNOT_SAY)
    return answers


@functools.cache
def _stemmed_kinds() -> list[list[list[str]]]:
    return [index_words(list(pair)) for pair in _KINDS.items()]


def _by_words(question: str, facts: list[str]) -> list[int]:
    asked, filler, *told = map(set, index_words([question, _FILLER, *facts]))
    for kinds, instances in _stemmed_kinds():
        asked |= set(instances) if asked & set(kinds) else set()
    # A word that many facts have says little about which is meant.
    weights = {
        word: 1 / count for word in asked - filler if (count := sum(word in t for t in told))
    }
    scores = [sum(weight for word, weight in sorted(weights.items()) if word in t) for t in told]
    found = sorted((n for n, score in enumerate(scores) if score), key=lambda n: -scores[n])
    return found or (list(range(len(facts))) if _OPEN.search(question) else [])
