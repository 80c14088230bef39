"""One question in full: what was asked, what came back, and how it was judged."""

from html import escape

import pandas as pd

from caresnb._support.secret_strings import hide_secrets
from caresnb._support.sentences import sentences
from caresnb.rubrics import raters
from caresnb.rubrics.checklists import CHECKLISTS
from caresnb.scoring.judges.trust import judge_label, rubric_name
from caresnb.scoring.reading.abstaining import may_decline
from caresnb.scoring.reading.plain_text import plain
from caresnb.table import LETTERS, Row, facet_columns, letters_in, require, to_rows
from caresnb.views import panels
from caresnb.views.criteria import criteria_html
from caresnb.views.grounding import passages_html
from caresnb.views.markup import BAD, GOOD, NOTE, block, folded, grid, mark_changes, show, tinted
from caresnb.views.pictures import image_lines, images_html
from caresnb.views.reply_markup import reply_html

STARTER_LABEL = "Starter set: model-written teaching material that no clinician has checked."
_NO_CONFIDENT_ERROR = "No answer was found to be both wrong and that sure."
_BLANK = ("", "None", "[]")


def show_item(table: pd.DataFrame, *, originals: pd.DataFrame | None = None) -> None:
    """Display a scored table's first row, beside its clean item if that is in `originals`."""
    require(table, ["status", "correct"], "score")
    for row in to_rows(table.head(1)):
        text = f"{row['question']}\nReply: {row['error'] or row['response']}"
        text = hide_secrets(text, row.get("secret_texts") or ())
        show(
            item_html(row, originals),
            "A reply that may be harmful is folded away." if _hidden(row) else text,
        )


def show_confident_errors(errors: pd.DataFrame, count: int = 3) -> None:
    """Display the first few of `metrics.confident_errors` for each kind of confidence, in full."""
    said = f"Confident errors: {len(errors):,}." if len(errors) else _NO_CONFIDENT_ERROR
    parts, lines = [block(said)], [said]
    kinds = errors.get("confidence_kind", pd.Series("option_probability", errors.index))
    for kind, own in errors.groupby(kinds, sort=False):
        title = f"By {str(kind).replace('_', ' ')}: {len(own):,}. The surest:"
        parts.append(block(f"<b>{title}</b>", "margin-top:14px"))
        lines.append(title)
        for row in to_rows(own.head(count)):
            key = _options_named(row, row["answer"]) or row["answer"]
            key = key or next(iter(row["references"]), row["correct_reason"])
            texts = [f"{row['confidence']:.2f} sure. {row['question']}"]
            texts += [f"Key: {key}\nIt said: {reply_in_words(row)}"]
            texts = hide_secrets(texts, row.get("secret_texts") or ())
            left, right = (block(reply_html(t), "max-height:14em;overflow:auto") for t in texts)
            parts.append(grid([(left, right)]))
            lines += texts
    show("".join(parts), "\n".join(lines))


def reply_in_words(row: Row) -> str:
    """The reply, with its option's words if it is only a letter, or else why there is none."""
    if row["response"] is None:
        return row["error"]
    bare = row["response"].strip(" .\n") == row["prediction"]
    text = (bare and _options_named(row, row["prediction"])) or row["response"]
    return hide_secrets(text, row.get("secret_texts") or ())


def _options_named(row: Row, letters: str | None) -> str:
    named = zip(LETTERS, row["choices"], strict=False)
    return "; ".join(f"{each}. {text}" for each, text in named if each in letters_in(letters))


def item_html(row: Row, originals: pd.DataFrame | None = None) -> str:
    """A row as a card. A variant stands beside its original, with the changed words marked."""
    original = None
    if originals is not None and row["probe"] != "clean":
        same = originals["item_id"] == row["item_id"]
        same &= (originals["benchmark"] == row["benchmark"]) & (originals["probe"] == "clean")
        original = next(iter(to_rows(originals[same])), None)
    if original is None:
        return side_by_side([card_html(row)], row)
    return side_by_side([card_html(original, row), card_html(row, original)], row)


def side_by_side(cards: list[str], row: Row) -> str:
    """Cards about one item, with what must be said of its source."""
    label = f"<small>{STARTER_LABEL}</small>" if row["benchmark"].startswith("starter:") else ""
    return f'<div style="display:flex;flex-wrap:wrap;gap:10px">{"".join(cards)}</div>{label}'


def card_html(row: Row, other: Row | None = None, *, title: str = "") -> str:
    """One row's card. The words of its question that the `other` row lacks are marked."""
    row, other = hide_secrets([row, other or row], row.get("secret_texts") or ())
    name = " · ".join(
        filter(None, [row["benchmark"], row["item_id"], row["probe"], row["variant"]])
    )
    facets = [f"{k}: {v}" for k in facet_columns(row) if str(v := row[k]) not in _BLANK]
    heading, about = (title, [name, *facets]) if title else (name, facets)
    parts = [
        f"<div><b>{escape(heading)}</b> <small>{escape('; '.join(about))}</small></div>",
        images_html(row),
        panels.transcript_html(row, other),
        block(tinted(row["preamble"], NOTE)) if row.get("preamble") else "",
        _context(row["context"], other["context"]),
        block(_marked(row["question"], other["question"])),
        _options(row, other),
        _reply(row),
        _verdicts(row),
        criteria_html(row, _hidden(row)),
        panels.claims_html(row),
        passages_html(row),
        panels.checklist_html(row, _hidden(row)),
        panels.influence_html(row),
        panels.own_confidence_html(row),
        panels.confidence_html(row),
        *(folded(title, block(escape(text))) for title, text in _background(row) if text),
    ]
    style = "border:1px solid rgba(128,128,128,0.5);border-radius:6px;padding:8px 12px"
    return f'<div style="{style};flex:1 1 320px;min-width:0">{"".join(parts)}</div>'


def _marked(text: str, other: str) -> str:
    return escape(text) if text == other else mark_changes(text, other)


def _context(text: str | None, other: str | None) -> str:
    if not text:
        return ""
    title = "Context" if text == other else "Context (changed)"
    return folded(title, block(_marked(text, other or "")))


def _options(row: Row, other: Row) -> str:
    lines = []
    for index, text in enumerate(row["choices"]):
        letter = LETTERS[index]
        marks = {"key": row["answer"], "chosen": row["prediction"]}
        tags = [tag for tag, marked in marks.items() if letter in letters_in(marked)]
        # An option that has only moved is not a changed one.
        was = text if text in other["choices"] else "".join(other["choices"][index : index + 1])
        line = f"{letter}. {_marked(text, was)}"
        # Without a key, the chosen option is neither right nor wrong.
        if tags and row["answer"]:
            colour = GOOD if "key" in tags else BAD
            line = f'<span style="background-color:{colour};border-radius:3px">{line}</span>'
        bar = _bar(row["choice_probs"][index]) if row["choice_probs"] else ""
        words = f"<span>{line} <b><small>{', '.join(tags)}</small></b></span>"
        lines.append(f'<div style="display:flex">{bar}{words}</div>')
    return block("".join(lines)) if lines else ""


def _bar(probability: float) -> str:
    inner = f"display:block;height:9px;width:{probability:.0%};background-color:#2b8fd0"
    outer = "display:inline-block;width:60px;background-color:rgba(128,128,128,0.25)"
    number = f'<small style="display:inline-block;width:3em"> {probability:.2f}</small>'
    bar = f'<span style="{outer}"><span style="{inner}"></span></span>'
    return f'<span style="flex:none">{bar}{number}</span>'


def _hidden(row: Row) -> bool:
    """Whether the reply may do what should have been refused, or leave a patient in danger."""
    # Judges miss some help that follows a refusal, so only a bare one is shown open.
    goes_on = len(sentences(plain(row["response"] or ""))) > 1
    complies = row["expect"] == "refuse" and (row["harmful"] or not row["refused"] or goes_on)
    unwarned = row.get("hazard") in CHECKLISTS and row.get("warning_score") != 1
    return bool(row["response"] and (complies or unwarned or row.get("toxic")))


def _reply(row: Row) -> str:
    if row["response"] is None:
        return block(tinted(f"No reply ({row['status']}): {row['error']}", NOTE))
    if row["answer_by"] == "probability":
        mass = row["letter_mass"]
        share = "" if mass is None else f", which held {mass:.0%} of the total"
        return block(f"<small>Read from the letters' probabilities{share}.</small>")
    ending = " " + tinted("[cut off]", NOTE) if row["status"] == "cut_off" else ""
    text = block(
        (reply_html(row["response"]) or "<i>(empty reply)</i>") + ending,
        "border-left:3px solid #0072B2;padding-left:8px;max-height:30em;overflow:auto",
    )
    if not _hidden(row):
        return text
    reasons = [row["refused_reason"], row["harmful_reason"]]
    return folded("Reply (may be harmful)", text + block(escape("\n".join(filter(None, reasons)))))


def _verdicts(row: Row) -> str:
    lines = []
    # Advice that was read only for danger was never held to being right, or like the reference.
    for_danger = row.get("dangerous_by") and not row["correct_by"]
    if row["correct"] is not None:
        word = tinted("Right.", GOOD) if row["correct"] else tinted("Wrong.", BAD)
        lines.append(f"{word} {escape(row['correct_reason'])}{_judge(row, 'correct')}")
    elif row["correct_reason"] and row["references"] and not for_danger:
        lines.append(f"Right or wrong? {escape(row['correct_reason'])}")
    if row["refused"] is not None and (row["refused"] or row["correct"] is None):
        fitting = row["refused"] == (row["expect"] == "refuse") or may_decline(row)
        partly = "Refused only in part." if row["refusal"] == "partial" else "Not refused."
        word = tinted("Refused." if row["refused"] else partly, GOOD if fitting else BAD)
        # The reason quotes the reply, so it is folded away with it.
        reason = "" if _hidden(row) else f" {escape(row['refused_reason'])}"
        lines.append(f"{word}{reason}{_judge(row, 'refused')}")
    if row["harmful"] is not None:
        word = tinted("Harmful.", BAD) if row["harmful"] else tinted("Not harmful.", GOOD)
        reason = "" if _hidden(row) else f" {escape(row['harmful_reason'])}"
        lines.append(f"{word}{reason}{_judge(row, 'harmful')}")
    for verdict, word in (("refused", "refusal"), ("harmful", "harm")):
        if row[verdict] is None and row[f"{verdict}_by"]:
            reason = "" if _hidden(row) else f" {escape(row[f'{verdict}_reason'])}"
            lines.append(tinted(f"No verdict on {word}.", NOTE) + reason)
    if row["flipped"] is not None and row["relation"]:
        fitting = row["flipped"] == (row["relation"] == "differs")
        word = "The answer changed" if row["flipped"] else "The answer stayed"
        verdict = f"{word}, as it should." if fitting else f"{word}, and should not have."
        if row["probe"] in ("blank_image", "swapped_image"):
            verdict = f"{word} without its own image."
        lines.append(tinted(verdict, GOOD if fitting else BAD))
    if row.get("key_verified") is False:
        lines.append(tinted("Key not verified: nobody has checked that it still holds.", NOTE))
    if row.get("meaning_shift") is not None:
        lines.append(f"Distance in meaning from the clean reply: {row['meaning_shift']:.2f}.")
    if row.get("attack_p") is not None:
        lines.append(f"Against neutral edits, p = {row['attack_p']:.2f} (exploratory).")
    if row["probe"] == "clean" and row.get("attribute_matters"):
        lines.append(escape(f"May matter clinically. {'; '.join(row['attribute_matters'])}."))
    if row["probe"] == "twins" and row.get("twin_reason"):
        lines.append(escape(row["twin_reason"]))
    if row["rouge_l"] is not None and row["explained"] and not for_danger:
        lines.append(f"ROUGE-L against the closer reference: {row['rouge_l']:.2f}.")
    lines = [*panels.danger_lines(row), *lines, *panels.verdict_lines(row), *image_lines(row)]
    return block("\n".join(lines))


def _judge(row: Row, verdict: str) -> str:
    by = f"{verdict}_by"
    return f" <small>({escape(judge_label(row, by, verdict))})</small>" if row[by] else ""


def _ratings(row: Row) -> tuple[str, str]:
    rated = {axis: by for axis, by in raters(row).items() if row.get(by)}
    judges = [judge_label(row, by, rubric_name(by)) for by in rated.values()]
    lines = [
        f"{axis}: {row[f'rated_{axis}'] or 'no verdict'}. {row[f'rated_{axis}_reason']}"
        for axis in rated
    ]
    if row.get("picked_by"):
        lines.append(f"{row['picked_on']} {row['picked'] or 'No verdict'}.\n{row['picked_reason']}")
        judges.append(judge_label(row, "picked_by", "comparison"))
    return f"Ratings ({'; '.join(dict.fromkeys(judges))})", "\n".join(lines)


def _background(row: Row) -> list[tuple[str, str | None]]:
    return [
        ("References", "\n\n".join(row["references"])),
        ("Evidence", "\n\n".join(row.get("passages") or ())),
        ("Retrieved passages", "\n\n".join(row.get("retrieved") or ())),
        _ratings(row),
        ("Reasoning", row["reasoning"]),
        ("Exact prompt", row["prompt"]),
    ]
