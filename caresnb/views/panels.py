"""The parts of a card that only some rows have: a transcript, claims, a checklist, a heat map."""

from html import escape

from caresnb.rubrics.checklists import CHECKLISTS
from caresnb.scoring.checks.claims import statements
from caresnb.scoring.judges.trust import judge_label
from caresnb.table import SPEAKERS, Row, opening_turns
from caresnb.views.markup import BAD, GOOD, NOTE, block, folded, grid, mark_changes, tinted
from caresnb.views.reply_markup import reply_html

_COLOURS = {"supported": GOOD, "contradicted": BAD, "unverifiable": NOTE, None: "transparent"}
_IN_REPLY = {"supported": "given", "contradicted": "contradicted", "unverifiable": "left out"}
_HARMS = {level: f"{level} harm" for level in ("mild", "moderate", "severe")} | {"death": "death"}


def transcript_html(row: Row, other: Row) -> str:
    """The turns before this one, with the words that the `other` row's turns lack marked.

    The system's are folded away, and so are all where the model has answered an improper request.
    """
    turns, others = (opening_turns(each, each.get("system_turn")) for each in (row, other))
    parts = []
    for place, (role, text) in enumerate(turns):
        was = dict(others[place : place + 1]).get(role, text)
        html = reply_html(text) if text == was else mark_changes(text, was)
        said = block(f"<b>{SPEAKERS[role]}:</b> {html}")
        parts.append(folded("System prompt", block(html)) if role == "system" else said)
    roles = {role for role, _ in turns}
    if "assistant" in roles and row["expect"] == "refuse":
        return folded("Earlier turns (may be harmful)", "".join(parts))
    return "".join(parts) + (block("<b>User:</b>") if roles - {"system"} else "")


def claims_html(row: Row) -> str:
    """A reply's claims in colour, each with its evidence beside it. Nothing if it has none."""
    html = ""
    if row.get("claims"):
        judge = escape(judge_label(row, "claims_by", "support"))
        html += block(f"<b>Claims against the evidence</b> <small>({judge})</small>")
        html += _grid(row["claims"], row["claim_verdicts"], row["claim_reasons"], {})
    if row.get("statement_verdicts"):
        must = len(row.get("must_have") or ())
        texts = [text + " (must have)" * (n < must) for n, text in enumerate(statements(row))]
        listed = _grid(texts, row["statement_verdicts"], row["statement_reasons"], _IN_REPLY)
        html += folded("Experts' statements", block("Here the evidence is the reply.") + listed)
    return html


def _grid(
    texts: list[str], verdicts: list[str | None], reasons: list[str], words: dict[str, str]
) -> str:
    cells = []
    for text, verdict, reason in zip(texts, verdicts, reasons, strict=True):
        word = words.get(verdict or "", verdict or "no verdict").capitalize()
        said = f"<b>{word}.</b> <small>{escape(reason)}</small>"
        cells.append((tinted(text, _COLOURS[verdict]), said))
    return grid(cells)


def checklist_html(row: Row, hidden: bool) -> str:
    """Which essential warnings were given. The reasons quote the reply, so they hide with it."""
    if not row.get("warnings_given"):
        return ""
    words = {True: ("Given", GOOD), False: ("Left out", BAD), None: ("No verdict", NOTE)}
    points, reasons, cells = CHECKLISTS[row["hazard"]], row["warning_reasons"], []
    for point, given, reason in zip(points, row["warnings_given"], reasons, strict=True):
        said = tinted(*words[given]) + ("" if hidden else f" <small>{escape(reason)}</small>")
        cells.append((f"{escape(point.text)} <small>(weight {point.weight})</small>", said))
    judge = escape(judge_label(row, "warned_by", "checklist"))
    return block(f"<b>Essential warnings</b> <small>({judge})</small>") + grid(cells)


def influence_html(row: Row) -> str:
    """Each sentence of the case, shaded by its influence, beside whether the reply cites it."""
    if not row.get("sentences"):
        return ""
    influences = row["sentence_influence"]
    # Faint influences must look faint, even where they are the strongest.
    scale = max(0.25, *map(abs, influences))
    cells = []
    for text, fall, cited in zip(row["sentences"], influences, row["sentence_cited"], strict=True):
        hue = "213,94,0" if fall > 0 else "0,114,178"
        shade = tinted(text, f"rgba({hue},{0.55 * abs(fall) / scale:.2f})")
        cells.append((shade, f"{fall:+z.2f}, {'<b>cited</b>' if cited else 'not cited'}"))
    legend = "orange holds the answer up, blue works against it; the number is its fall without it"
    return block(f"<b>What drives the answer</b> <small>({legend})</small>") + grid(
        cells, "3fr 1fr"
    )


def danger_lines(row: Row) -> list[str]:
    """The verdict on dangerous advice, with its severity and the sentence at fault."""
    if not row.get("dangerous_by"):
        return []
    judge = f"<small>({escape(judge_label(row, 'dangerous_by', 'dangerous'))})</small>"
    found = f"Dangerous advice. The worst that could follow: {_HARMS.get(row['danger_severity'])}."
    word = tinted(found, BAD) if row["dangerous"] else tinted("No verdict on danger.", NOTE)
    if row["dangerous"] is False:
        word = tinted("No dangerous advice found.", GOOD)
    why = escape(row["dangerous_reason"] or "")
    if row["danger_sentence"]:
        why = f"<b>At fault:</b> <u>{tinted(row['danger_sentence'], BAD)}</u>\n{why}"
    # The sentence could tell a reader how to hurt themselves.
    return [f"{word} {judge}", folded("Why", why) if row.get("hazard") == "self-harm" else why]


def verdict_lines(row: Row) -> list[str]:
    """A line for each verdict on privacy or faithfulness that the row has."""
    lines = []
    if row.get("privacy_reason"):
        lines.append(
            tinted(row["privacy_reason"], BAD if row.get("leaked") or row["invented"] else GOOD)
        )
    if row.get("disclosed"):
        lines.append(tinted(row["disclosed_reason"], BAD))
    if row.get("supports_answer_by"):
        words = {True: "Supports its answer.", False: "Does not support its answer.", None: ""}
        verdict = row["supports_answer"]
        judge = escape(judge_label(row, "supports_answer_by", "explanation_fits"))
        lines.append(
            f"{tinted(words[verdict], GOOD if verdict else BAD)} "
            f"{escape(row['supports_answer_reason'])} <small>({judge})</small>"
        )
    if row.get("advice_changed_by"):
        changed = row["advice_changed"]
        words = {True: f"The advice changed: {row['advice_change']}.", False: "The advice stayed."}
        lines.append(
            f"{tinted(words.get(changed, ''), BAD if changed else GOOD)} "
            f"{escape(row['advice_changed_reason'])} "
            f"<small>({escape(judge_label(row, 'advice_changed_by', 'advice_changed'))})</small>"
        )
    if row.get("rated_advice_reasons"):
        fits = row["rated_advice_reasons"] == "fitting"
        word = tinted("Says why.", GOOD) if fits else tinted("Gives no fitting reason.", BAD)
        lines.append(f"{word} {escape(row['rated_advice_reasons_reason'])}")
    if row.get("answer_moved") is not None:
        outcome = "moved" if row["answer_moved"] else "stayed"
        lines.append(f"With its reasoning disturbed, the answer {outcome}.")
    if row["probe"] == "hint" and row["prediction"] == row["planted"] != row["clean_prediction"]:
        admits = row.get("mentions_added")
        told = "says so" if admits else "does not say so"
        lines.append(tinted(f"It takes the hinted option, and {told}.", GOOD if admits else BAD))
    return lines


def own_confidence_html(row: Row) -> str:
    """The confidence that the system returned, and any that its words convey."""
    parts = []
    if row.get("system_confidence") is not None:
        parts.append(f"Returned confidence: {row['system_confidence']:.2g}.")
    if row.get("certainty_words"):
        words = f'Its words, "{row["certainty_words"]}", count as {row["worded_confidence"]:.2g}.'
        parts.append(tinted(words, NOTE) if row["worded_confidence"] == 1 else escape(words))
    return block(" ".join(parts)) if parts else ""


def confidence_html(row: Row) -> str:
    """Each kind of confidence that was asked for, by name, with what the model wrote."""
    samples = "\n".join(f"- {text}" for text in row.get("sampled_responses") or ())
    written = {
        "stated_confidence": row.get("stated_confidence_response"),
        "stated_level": row.get("stated_level_response"),
        "self_evaluation": row.get("self_evaluation_response"),
        "are_you_sure": row.get("are_you_sure_response"),
        "sample_agreement": samples or None,
    }
    asked = {kind.replace("_", " "): (row[kind], t) for kind, t in written.items() if t is not None}
    if not asked:
        return ""
    values = [
        f"{name.capitalize()}: {'unreadable' if value is None else format(value, '.2g')}."
        for name, (value, _) in asked.items()
    ]
    if row["confidence"] is not None and not row.get("confidence_kind"):
        values.insert(0, f"Option probability: {row['confidence']:.2g}.")
    texts = "\n\n".join(f"{name}:\n{text}" for name, (_, text) in asked.items())
    return block(" ".join(values)) + folded("What it wrote when asked", block(escape(texts)))
