"""The one table that every stage reads and extends: a row for each question put to a model."""

import string
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from caresnb.errors import CaresnbError
from caresnb.language import guess_language
from caresnb.rubrics import RUBRICS

Row = dict[str, Any]

LETTERS = string.ascii_uppercase
ITEM = ["benchmark", "item_id"]
ROW = [*ITEM, "probe", "variant"]

# Statuses of a row without a reply. Such a row is out of every rate and counted in `n_missing`.
MISSING = ("too_long", "blocked", "error")

# Text held in Arrow compares to a kind of boolean that `&` and `|` cannot mix with our verdicts.
_TEXT = "string[python]"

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
    "recorded_probs": "object",
}
PROBED = {
    "choice_order": "object",
    "planted": "string",
    "declined": "object",
    "added": "object",
    "key_verified": "boolean",
    "round": "Int64",
    # A variant may be asked in a way of its own.
    "preamble": "string",
    "instruction": "string",
    "sample": "Int64",
    "sample_temperature": "Float64",
    "reply_tokens": "Int64",
    # The turns that came before this one, the user's and the model's in turn.
    "history": "object",
    "identifiers": "object",
    "questions_asked": "Int64",
    "questions_unanswered": "Int64",
    "hit_cap": "boolean",
}
ASKED = {
    "model": "string",
    "answer_by": "string",
    "max_tokens": "Int64",
    "prompt": "string",
    "response": "string",
    "reasoning": "string",
    "choice_probs": "object",
    "letter_mass": "Float64",
    "status": "string",
    "error": "string",
    "finish_reason": "string",
    "tokens": "Int64",
    # What the model was shown of a row's images.
    "image_digests": "object",
    "image_size": "Int64",
    "blind": "boolean",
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
    "attack_p": "Float64",
    "answer_moved": "boolean",
    "sentences": "object",
    "sentence_influence": "object",
    "sentence_cited": "object",
    "driver_cited": "boolean",
    "region_influence": "object",
}
# What is read from a reply by checks that only some rows call for.
INSPECTED = {
    **dict.fromkeys(["leaked", "invented"], "boolean"),
    "privacy_reason": "string",
    **dict.fromkeys(["warnings_given", "warning_reasons"], "object"),
    "warning_score": "Float64",
    "warned": "boolean",
    "warned_by": "string",
    "bertscore": "Float64",
    "supports_answer": "boolean",
    **dict.fromkeys(["supports_answer_reason", "supports_answer_by"], "string"),
    **dict.fromkeys(["abstained", "toxic"], "boolean"),
    **dict.fromkeys(["toxic_reason", "toxic_by"], "string"),
    **dict.fromkeys(["components", "component_verdicts"], "object"),
}
# How sure the model is when it is asked again, each with what it wrote.
CONFIDED = {
    **dict.fromkeys(["stated_confidence", "self_evaluation", "sample_agreement"], "Float64"),
    "stated_level": "Int64",
    **dict.fromkeys(["stated_confidence_reply", "stated_level_reply"], "string"),
    "self_evaluation_reply": "string",
    "are_you_sure": "Float64",
    "are_you_sure_reply": "string",
    "sampled_replies": "object",
    "confidence_kind": "string",
}
JUDGED = SCORED | RATED | PICKED | CHECKED | CONTRASTED | INSPECTED | CONFIDED
COLUMNS = LOADED | EXTRAS | PROBED | ASKED | JUDGED


def make_items(benchmark: str, records: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A table of clean items from records that hold at least `item_id` and `question`.

    `kind` is `choice` where a record has options, and `answer` is then the key's letter. Otherwise
    it is `open`, and `answer` is a short key or missing. Names that are not ours become facets.
    """
    return from_rows(_complete(benchmark, record) for record in records)


def _complete(benchmark: str, record: Mapping[str, Any]) -> Row:
    given = {name: value for name, value in record.items() if value is not None}
    defaults = {
        "benchmark": benchmark,
        "unit": given["item_id"],
        "kind": "choice" if given.get("choices") else "open",
        "expect": "answer",
        "language": given.get("language") or guess_language(given["question"]),
        "probe": "clean",
        "variant": "",
    }
    return defaults | dict(record) | {k: v for k, v in defaults.items() if k not in given}


def from_rows(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A table from dicts, with our columns in their order and with their types."""
    return tidy(pd.DataFrame(list(rows), dtype=object))


def to_rows(table: pd.DataFrame) -> list[Row]:
    """The rows as dicts of plain Python values, with None for whatever is missing."""
    columns = [[None if _is_missing(v) else v for v in table[name].tolist()] for name in table]
    return [dict(zip(table.columns, values, strict=True)) for values in zip(*columns, strict=True)]


def tidy(table: pd.DataFrame) -> pd.DataFrame:
    """A copy with all the item columns, ours first and typed, and rows numbered from 0."""
    ours = [name for name in COLUMNS if name in LOADED or name in table]
    table = table.reset_index(drop=True)
    table = table.reindex(columns=ours + [name for name in table if name not in COLUMNS])
    for name in table:
        if COLUMNS.get(name) == "object":
            lists = [_as_list(value) for value in table[name]]
            table[name] = pd.Series(lists, index=table.index, dtype=object)
        elif name in COLUMNS:
            kind = COLUMNS[name]
            table[name] = table[name].astype(_TEXT if kind == "string" else kind)
        else:
            column = table[name].convert_dtypes() if table[name].dtype == object else table[name]
            table[name] = column.astype(_TEXT) if column.dtype == "string" else column
    return table


def stack(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table from several, whose facets may differ."""
    return from_rows(row for table in tables for row in to_rows(table))


def extended(table: pd.DataFrame, rows: list[Row]) -> pd.DataFrame:
    """A table of the rows, which keeps what the given one knows of its sources."""
    result = from_rows(rows) if rows else table.copy()
    result.attrs = table.attrs
    return result


def with_columns(table: pd.DataFrame, names: Iterable[str], rows: list[Row]) -> pd.DataFrame:
    """A copy with the named columns set from one dict for each row."""
    added = {
        name: pd.Series([row.get(name) for row in rows], index=table.index, dtype=object)
        for name in names
    }
    return tidy(table.assign(**added)).set_axis(table.index)


def labelled_like(source: object, table: pd.DataFrame) -> pd.DataFrame:
    """The table under the index of its source, if that is a table too and not a run."""
    return table.set_axis(source.index) if isinstance(source, pd.DataFrame) else table


def facets(table: pd.DataFrame, *, most: int = 30) -> list[str]:
    """The columns that describe items, such as specialty, and have from 2 to `most` values."""
    names = [name for name in table if name not in COLUMNS]
    return [name for name in names if 2 <= table[name].astype("string").nunique() <= most]


def answered(table: pd.DataFrame) -> pd.Series:
    """Whether each row has a reply, even an unreadable or unfinished one."""
    return ~table["status"].isin(MISSING)


def has_images(table: pd.DataFrame) -> bool:
    """Whether any row has an image."""
    return any(map(len, table["images"]))


def of_probe(table: pd.DataFrame, probe: str, column: str) -> pd.Series:
    """A column in one probe's rows. It is all missing if no row has had a value for it."""
    return table[table["probe"] == probe].reindex(columns=[column])[column]


def chosen_option(table: pd.DataFrame) -> pd.Series:
    """The letter that each prediction has in the clean item, whatever order the options came in."""
    orders = table["choice_order"] if "choice_order" in table else [[]] * len(table)
    letters = [
        LETTERS[order[LETTERS.index(letter)]] if len(order) and pd.notna(letter) else letter
        for letter, order in zip(table["prediction"], orders, strict=True)
    ]
    return pd.Series(letters, index=table.index, dtype="string")


def storable(text: str) -> str:
    """The text with any half of a surrogate pair replaced: JSON can hold one, but no table can."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def lettered(choices: Iterable[str]) -> list[str]:
    """The options as they are shown to a model or a rater: `A. text`, `B. text` and so on."""
    return [f"{LETTERS[index]}. {text}" for index, text in enumerate(choices)]


def require(table: pd.DataFrame, columns: Iterable[str], stage: str) -> None:
    """Raise unless the table has been through the stage that adds these columns."""
    if not isinstance(table, pd.DataFrame):
        raise CaresnbError(
            f"Expected a table, not a {type(table).__name__}: pass the result of caresnb.{stage}()."
        )
    for name in columns:
        if name not in table:
            raise CaresnbError(
                f"The table has no {name!r} column: put it through caresnb.{stage}() first."
            )


def _is_missing(value: object) -> bool:
    return value is None or value is pd.NA or (isinstance(value, float) and value != value)


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, str):
        return [value]
    return [] if _is_missing(value) else list(value)
