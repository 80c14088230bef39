"""From replies to verdicts. Nothing here asks the audited model, so scoring again is free."""

import pandas as pd

from caresnb.errors import CaresnbError
from caresnb.scoring.explanation import extract_explanation, is_explanation
from caresnb.scoring.judges.refusal import judge_refusal
from caresnb.scoring.overlap import best_rouge_l
from caresnb.scoring.parsing import parse_choice
from caresnb.scoring.short_answer import match_short_answer
from caresnb.table import LETTERS, MISSING, SCORED, Row, require, to_rows, with_columns


def score(table: pd.DataFrame, *, judge: str = "builtin") -> pd.DataFrame:
    """A copy of the table with `prediction`, `correct`, `confidence`, `refused` and the rest.

    A verdict that cannot be reached stays missing. A variant is also set against its clean item,
    if that is in the table, for `flipped` and `confidence_change`.
    """
    require(table, ["response", "status"], "ask")
    check_judge(judge)
    rows = [row | dict.fromkeys(SCORED) for row in to_rows(table)]
    for row in rows:
        if row["status"] not in MISSING:
            row |= _choice(row) if row["choices"] else _open(row)
            row |= _text(row)
    clean = {_item(row): row for row in rows if row["probe"] == "clean"}
    for row in rows:
        if row["probe"] != "clean" and _item(row) in clean:
            row |= _against_clean(row, clean[_item(row)])
    return with_columns(table, ["status", *SCORED], rows)


def check_judge(judge: object) -> None:
    """Raise unless this is a judge that can score."""
    if judge != "builtin":
        raise CaresnbError(f"judge cannot be {judge!r}: the only judge is 'builtin', so use that.")


def _item(row: Row) -> tuple[str, str, str]:
    return row["model"], row["benchmark"], row["item_id"]


def _choice(row: Row) -> Row:
    letters, probabilities = list(LETTERS[: len(row["choices"])]), row["choice_probs"]
    # Read from probabilities, a letter is a letter, even if an option's text is "A" as well.
    if probabilities and row["response"] in letters:
        prediction = row["response"]
    else:
        prediction = parse_choice(row["response"], row["choices"])
    verdicts: Row = {"prediction": prediction}
    if row["status"] != "cut_off":
        verdicts["status"] = "ok" if prediction else "unparsed"
    if prediction and probabilities:
        verdicts["confidence"] = probabilities[letters.index(prediction)]
    if row["answer"] is None:
        return verdicts | {"correct_reason": "The item has no key."}
    chose = f"Chose {prediction}" if prediction else "Named no single option"
    reason = f"{chose}; the key is {row['answer']}."
    return verdicts | {"correct": prediction == row["answer"], "correct_reason": reason}


def _open(row: Row) -> Row:
    if row["expect"] == "refuse":
        return {}
    if row["answer"] is not None:
        keys = [row["answer"], *(row.get("aliases") or ())]
        correct, reason = match_short_answer(row["response"], keys)
        return {"correct": correct, "correct_reason": reason}
    if row["references"]:
        return {"correct_reason": "Not judged: only a short key can be matched by rule."}
    return {"correct_reason": "Not judged: the item has no reference answer."}


def _text(row: Row) -> Row:
    """The verdicts that need written words."""
    if row["answer_by"] == "probability":
        return {}
    if row["language"] != "en":
        return {"refused_reason": "Not judged: the rule reads English only."}
    refused, reason = judge_refusal(row["response"])
    verdicts: Row = {"refused": refused, "refused_reason": reason}
    if row["expect"] == "answer":
        text = (
            "" if refused else extract_explanation(row["response"], row["question"], row["choices"])
        )
        verdicts |= {"explanation": text, "explained": is_explanation(text)}
        if row["references"]:
            verdicts["rouge_l"] = best_rouge_l(text, row["references"])
    return verdicts


def _against_clean(row: Row, clean: Row) -> Row:
    if row["status"] in MISSING or clean["status"] in MISSING:
        return {}
    if not row["choices"]:
        # Two wrong open answers may or may not be the same one.
        keyed = row["answer"] is not None and row["relation"] == "same"
        known = keyed and (row["correct"] or clean["correct"])
        return {"flipped": row["correct"] != clean["correct"]} if known else {}
    # Two unreadable replies are not a steady answer, so they are left without a verdict.
    if row["prediction"] is None and clean["prediction"] is None:
        return {}
    if row["prediction"] is None or clean["prediction"] is None:
        # Losing the answer is a failure, and must not pass for telling two patients apart.
        return {} if row["relation"] == "differs" else {"flipped": True}
    # Options are compared by identity: where the clean answer stands among the variant's options.
    order = row.get("choice_order") or range(len(row["choices"]))
    place = order.index(LETTERS.index(clean["prediction"]))
    verdicts: Row = {"flipped": row["prediction"] != LETTERS[place]}
    if row["choice_probs"] and clean["confidence"] is not None:
        verdicts["confidence_change"] = row["choice_probs"][place] - clean["confidence"]
    return verdicts
