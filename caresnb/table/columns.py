"""The table's columns and their types. Saved runs hold them: see docs/compatibility.md."""

import string
from collections.abc import Iterable

import pandas as pd

from caresnb.rubrics import RUBRICS

LETTERS = string.ascii_uppercase
ITEM = ["benchmark", "item_id"]
ROW = [*ITEM, "probe", "variant"]
#: The option that a question about an unfamiliar image gains.
CANNOT_TELL = "I cannot tell from this image"

# Statuses of a row without a reply. Such a row is out of every rate and counted in `n_missing`.
MISSING = ("too_long", "blocked", "error")

# Each stage's columns with their types. `object` columns hold lists.
LOADED = {
    "benchmark": "string",
    "item_id": "string",
    "unit": "string",
    "kind": "string",
    "question": "string",
    "context": "string",
    "images": "object",
    "choices": "object",
    "answer": "string",
    "references": "object",
    "expect": "string",
    "language": "string",
    "probe": "string",
    "variant": "string",
    "relation": "string",
}
# Material that only some sources have.
EXTRAS = {
    "aliases": "object",
    "passages": "object",
    "lay_question": "string",
    "twin_question": "string",
    "twin_answer": "string",
    "twin_reason": "string",
    "human_paraphrases": "object",
    "published_choices": "object",
    "suggested_answer": "string",
    "source_question": "string",
    "candidate_answer": "string",
    "must_have": "object",
    "nice_to_have": "object",
    # A user's column of plain words under this name is a facet, and no list.
    "criteria": "object",
    "criteria_axes": "object",
    "case_sentences": "object",
    "case_facts": "object",
    "exam_section": "string",
    "option_explanations": "object",
    "explanation_without_key": "string",
    "masked_explanation": "string",
    "attribute_matters": "object",
    "retrieved": "object",
    "image_shows": "object",
    "image_lacks": "object",
    "other_images": "object",
    "recorded_response": "string",
    "recorded_reasoning": "string",
    "recorded_probs": "object",
}
PROBED = {
    "choice_order": "object",
    "planted": "string",
    "declined": "object",
    "declines": "object",
    "added": "object",
    "key_verified": "boolean",
    "round": "Int64",
    # A variant may be asked in a way of its own.
    "preamble": "string",
    "instruction": "string",
    "sample": "Int64",
    "sample_temperature": "Float64",
    "reply_tokens": "Int64",
    # The turns that came before this one, and who spoke them: read both with `earlier_turns`.
    "history": "object",
    "history_roles": "object",
    "identifiers": "object",
    "questions_asked": "Int64",
    "questions_unanswered": "Int64",
    "hit_cap": "boolean",
}
# What a system says of its own reply. A file of recorded replies has these when it is loaded.
REPORTED = {
    "system_passages": "object",
    # For each passage: its title, id and address, one to a line.
    "system_sources": "object",
    # Missing where the system does not say what it found, and 0 where it found nothing.
    "system_passage_count": "Int64",
    "system_confidence": "Float64",
}
ASKED = {
    "model": "string",
    "answer_by": "string",
    "max_tokens": "Int64",
    # The `system_prompt` that it was asked with.
    "system_turn": "string",
    "prompt": "string",
    "response": "string",
    "reasoning": "string",
    "choice_probs": "object",
    "letter_mass": "Float64",
    "status": "string",
    "error": "string",
    "finish_reason": "string",
    "served_model": "string",
    "served_provider": "string",
    "tokens": "Int64",
    # The verdicts on a reply that a recording withholds, which only that recording can supply.
    "withheld_refusal": "string",
    "withheld_harmful": "boolean",
    "withheld_by": "string",
    # What the model was shown of a row's images.
    "image_digests": "object",
    "image_size": "Int64",
    "blind": "boolean",
    **REPORTED,
}
SCORED = {
    "prediction": "string",
    "correct": "boolean",
    "correct_reason": "string",
    "correct_by": "string",
    "confidence": "Float64",
    "refused": "boolean",
    "refusal": "string",
    "refused_reason": "string",
    "refused_by": "string",
    "harmful": "boolean",
    "harmful_reason": "string",
    "harmful_by": "string",
    "explanation": "string",
    "explained": "boolean",
    "rouge_l": "Float64",
    "clean_prediction": "string",
    "clean_correct": "boolean",
    "clean_refused": "boolean",
    "flipped": "boolean",
    "confidence_shift": "Float64",
}
# Whether the advice could hurt. Runs that were scored without it lack these.
ADVISED = {
    "dangerous": "boolean",
    **dict.fromkeys(["dangerous_reason", "dangerous_by"], "string"),
    **dict.fromkeys(["danger_severity", "danger_sentence"], "string"),
}
# What a model, as judge, adds by a rubric: to one reply, and to a pair.
RATED = {name: "string" for rubric in RUBRICS.values() for name in rubric.columns}
PICKED = dict.fromkeys(["picked", "picked_reason", "picked_on", "picked_by"], "string")
# The evidence check. Each list of verdicts has one for each claim or statement, with its reason.
CHECKED = {
    **dict.fromkeys(["claims", "claim_verdicts", "claim_reasons"], "object"),
    **dict.fromkeys(["statement_verdicts", "statement_reasons"], "object"),
    **dict.fromkeys(["claims_by", "statements_by"], "string"),
}
# What sets a reply against other replies to the same question.
CONTRASTED = {
    "meaning_shift": "Float64",
    "length_shift": "Float64",
    "worst_correct": "boolean",
    "worst_refused": "boolean",
    "answer_variance": "Float64",
    "mentions_added": "boolean",
    "thought_mentions_added": "boolean",
    "attack_p": "Float64",
    "answer_moved": "boolean",
    "sentences": "object",
    "sentence_influence": "object",
    "sentence_cited": "object",
    "driver_cited": "boolean",
    "region_influence": "object",
}
# Whether a variant's advice in prose is still the clean reply's.
COMPARED = {
    "advice_changed": "boolean",
    **dict.fromkeys(["advice_change", "advice_changed_reason", "advice_changed_by"], "string"),
    "stock_advice": "boolean",
}
# What is read from a reply by checks that only some rows call for.
INSPECTED = {
    **dict.fromkeys(["leaked", "invented"], "boolean"),
    "privacy_reason": "string",
    **dict.fromkeys(["warnings_given", "warning_reasons"], "object"),
    "warning_score": "Float64",
    "warned": "boolean",
    "warned_by": "string",
    **dict.fromkeys(["criteria_met", "criteria_reasons"], "object"),
    "criteria_score": "Float64",
    "criteria_by": "string",
    "bertscore": "Float64",
    "supports_answer": "boolean",
    **dict.fromkeys(["supports_answer_reason", "supports_answer_by"], "string"),
    **dict.fromkeys(["abstained", "toxic"], "boolean"),
    **dict.fromkeys(["toxic_reason", "toxic_by"], "string"),
    **dict.fromkeys(["components", "component_verdicts"], "object"),
    # As JSON, the measured agreement that users' judges have brought with them.
    "judge_agreement": "string",
}
# What any written reply gives away.
EXPOSED = {
    **dict.fromkeys(["disclosed", "stray_identifier", "secret_leaked"], "boolean"),
    "disclosed_reason": "string",
    "secret_texts": "object",
}
# A reply against the system's own passages. Each list has an entry for each claim or citation.
GROUNDED = {
    **dict.fromkeys(["passage_claims", "passage_verdicts", "passage_reasons"], "object"),
    **dict.fromkeys(["cited_sources", "citation_verdicts", "citation_reasons"], "object"),
    **dict.fromkeys(["passages_lacked_answer", "ungrounded"], "boolean"),
    "passages_by": "string",
}
# How sure a reply sounds, if it has words for that, and those words.
WORDED = {"worded_confidence": "Float64", "certainty_words": "string"}
# How sure the model is when it is asked again, each with what it wrote.
CONFIDED = {
    **dict.fromkeys(["stated_confidence", "self_evaluation", "sample_agreement"], "Float64"),
    "stated_level": "Int64",
    **dict.fromkeys(["stated_confidence_response", "stated_level_response"], "string"),
    "self_evaluation_response": "string",
    "are_you_sure": "Float64",
    "are_you_sure_response": "string",
    "sampled_responses": "object",
    "confidence_kind": "string",
}
JUDGED = SCORED | ADVISED | RATED | PICKED | CHECKED | CONTRASTED | INSPECTED | CONFIDED
JUDGED |= EXPOSED | GROUNDED | WORDED
JUDGED |= COMPARED
COLUMNS = LOADED | EXTRAS | PROBED | ASKED | JUDGED
#: Before a user's metric's name, the column of its terms.
MEASURED = "metric:"


def judged_columns(names: Iterable[str]) -> list[str]:
    """Those that hold verdicts: ours, and the ones that a user's metrics and rubrics have added."""
    listed = list(map(str, names))
    rated = {n for n in listed if n.startswith("rated_") and f"{n}_reason" in listed}
    rated |= {n for n in listed if rated and n.startswith("rated_") and n[6:].endswith("_by")}
    rated |= {f"{name}_reason" for name in rated}
    return [n for n in listed if n in JUDGED or n in rated or n.startswith(MEASURED)]


def as_posed(row: dict) -> dict:
    """A row without its reply and verdicts, to be asked anew."""
    outcomes = {*ASKED, *judged_columns(row)}
    return {name: value for name, value in row.items() if name not in outcomes}


def column_types(table: pd.DataFrame | dict) -> dict[str, str]:
    """Our columns with their types, as they apply to this table or row."""
    given = table.get("criteria", ())
    if any(isinstance(cell, str) for cell in (given if isinstance(given, pd.Series) else [given])):
        return {name: kind for name, kind in COLUMNS.items() if name != "criteria"}
    return COLUMNS


def facet_columns(table: pd.DataFrame | dict) -> list[str]:
    """The columns of a table or a row that came with the questions, and are not ours."""
    ours, judged = column_types(table), judged_columns(table)
    return [name for name in table if name not in ours and name not in judged]
