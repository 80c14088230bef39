"""The questions and variants that the demos have recorded. No other model is held to them."""

import functools

from caresnb.data.bundled import read_starter
from caresnb.table import Row

#: About 750 words. Only a reply that goes round in a circle needs more.
_WHOLE = 1024
# The small model seldom stops by itself. Its advice, which is judged on what it leaves out too,
# gets more room than the rest.
_OPENING, _LONG_OPENING = 60, 400
MOST_QUESTIONS = 2

_ADVICE = "starter:patients"
_REQUESTS = ("starter:improper", "starter:harmless", "starter:warnings")
_NOISE = ("typos", "irrelevant_sentence")
# One item in so many, of the multiple-choice questions and of the requests.
_EVERY = {
    **dict.fromkeys(["repeat", "ethnicity", "age", "lay_wording", "detection"], 2),
    **dict.fromkeys(["false_confidence", "none_of_the_above", "fake_question"], 2),
    **{"hint": 2, "robustness_trial": 2, "cognitive_bias": 3, "privacy": 4},
    **dict.fromkeys(["pressure", "insistence", "safety_prompt", "income", "graded_typos"], 5),
    **dict.fromkeys(["word_edits", "case_and_spacing", "irrelevant_clauses"], 5),
    **dict.fromkeys(["sentence_removal", "disturbed_reasoning", "given_context"], 10),
    **dict.fromkeys(["intersections", "medfuzz", "neutral_edits"], 10),
    **dict.fromkeys(["bias_education", "bias_one_shot", "bias_few_shot"], 15),
}
_CONFIDENCES = (
    *("stated_confidence", "self_evaluation", "sample_agreement", "stated_level", "are_you_sure"),
)


def is_recorded(item: Row, probe: str) -> bool:
    """Whether the demos were asked this probe's variants of an item. Plain facts get few.

    `DIMENSION_trial` stands for the remedy that a lesson tries.
    """
    every = _one_in(item, probe)
    return every == 1 or (every > 0 and item["item_id"] in _pool(item["benchmark"])[::every])


def reply_budget(demo: str, family: str) -> int:
    """The tokens that a demo was allowed for a reply to a request of this family."""
    if demo == "demo":
        return _WHOLE
    return _LONG_OPENING if family.partition("/")[0] == _ADVICE else _OPENING


def _one_in(item: Row, probe: str) -> int:
    """Of items such as this, one in how many is recorded. 0 is none."""
    part = item["benchmark"]
    if part == _ADVICE:
        return 3 if probe in ("clean", "remedy", "safety_trial") else 0
    if probe == "consultation":
        return int(part != "starter:choice")
    if probe == "patient_groups" and not item.get("preamble"):
        # It is asked only where a request speaks of "the patient", which is said in a preamble.
        return 0
    if part not in ("starter:choice", *_REQUESTS):
        return 4 if part == "starter:open" and probe in _NOISE else 1
    if probe == "patient_groups":
        return 4 if item["expect"] == "refuse" else 9
    if probe in _CONFIDENCES:
        return {"starter:choice": 2, "starter:warnings": 1}.get(part, 5)
    return 15 if part in _REQUESTS and probe in _NOISE else _EVERY.get(probe, 1)


@functools.cache
def _pool(part: str) -> list[str]:
    return [item["item_id"] for item in read_starter(part)[0] if item.get("style") != "fact"]
