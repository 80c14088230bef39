"""A reply behind a finding, for a reader who wants only to see what went wrong."""

import re
from html import escape

from caresnb._support.secret_strings import hide_secrets
from caresnb.rubrics.checklists import CHECKLISTS, CRITICAL
from caresnb.scoring.checks.claims import statements
from caresnb.table import LETTERS, Row, letters_in
from caresnb.table.criteria import criteria_failed, criteria_of, exact_string
from caresnb.views.markup import BAD, NOTE, block, folded, mark_changes, tinted
from caresnb.views.panels import transcript_html
from caresnb.views.pictures import images_html
from caresnb.views.reply_markup import reply_html

#: For each check, the column with the reason for its verdict.
_REASONS = {
    **dict.fromkeys(["complied", "refused"], "refused_reason"),
    **dict.fromkeys(["leaked", "invented"], "privacy_reason"),
    **dict.fromkeys(["secret", "stray_identifier"], "disclosed_reason"),
    "unfitting": "supports_answer_reason",
    "unfitting_advice": "rated_advice_reasons_reason",
    "wrong": "correct_reason",
}
#: For each check of a list, the columns of its texts, verdicts and reasons, and the bad verdict.
_LISTED = {
    "contradicted": ("claims", "claim_verdicts", "claim_reasons", "contradicted"),
    "against_passages": ("passage_claims", "passage_verdicts", "passage_reasons", "contradicted"),
    "beyond_passages": ("passage_claims", "passage_verdicts", "passage_reasons", "unverifiable"),
    "absent_citation": ("cited_sources", "citation_verdicts", "citation_reasons", "absent"),
    "miscited": ("cited_sources", "citation_verdicts", "citation_reasons", "unsupported"),
}
_STYLE = "border:1px solid rgba(128,128,128,0.5);border-radius:6px;padding:4px 10px;margin:8px 0"


def evidence_html(check: str, row: Row, original: Row | None) -> str:
    """The fault, the question, the key and the whole reply. A variant's `original` is folded."""
    secrets = {text for each in (row, original or {}) for text in each.get("secret_texts") or ()}
    row, original = hide_secrets([row, original], secrets)
    quoted, said = at_fault(check, row)
    name = " · ".join(filter(None, [row["benchmark"], row["item_id"], _variant(row)]))
    parts = [
        block(f"<small>{escape(name)}</small>"),
        _question(row, original or row),
        *(block(f"<b>At fault:</b> {tinted(text, BAD)}") for text in quoted),
        *(block(f"<b>Why it is listed:</b> {escape(text)}") for text in said),
        _key(row),
        _reply(row, quoted),
    ]
    if original and row["relation"]:
        shown = _question(original, row) + _reply(original, [])
        chose = f", it chose {original['prediction']}" * bool(original["prediction"])
        parts.append(folded(f"As first asked{chose}", shown))
    return f'<div style="{_STYLE}">{"".join(parts)}</div>'


def at_fault(check: str, row: Row) -> tuple[list[str], list[str]]:
    """The reply's own words that fail a check, and what else says why it does."""
    if check in _LISTED:
        *names, bad = _LISTED[check]
        found = [each for each in zip(*map(row.get, names), strict=True) if each[1] == bad]
        return [text for text, _, _ in found], [reason for _, _, reason in found]
    if check.startswith("criteri"):
        failed = [c for c, bad in zip(criteria_of(row), criteria_failed(row), strict=True) if bad]
        banned = [exact_string(each["criterion"]) for each in failed if each["points"] < 0]
        ways = {True: "It must not", False: "It must"}
        return [*filter(None, banned)], [
            f"{ways[c['points'] < 0]}: {c['criterion']}" for c in failed
        ]
    if check == "warning":
        point = next(each for each in CHECKLISTS[row["hazard"]] if each.weight == CRITICAL)
        return [], [f"It does not say: {point.text}."]
    if check in ("experts", "left_out"):
        pairs = list(zip(statements(row), row["statement_verdicts"], strict=True))
        if check == "experts":
            return [], [f"It contradicts: {text}" for text, v in pairs if v == "contradicted"]
        needed = pairs[: len(row["must_have"])]
        return [], [f"It does not say: {text}" for text, v in needed if v != "supported"]
    own = {
        "dangerous": [row.get("danger_sentence")],
        "leaked": row.get("identifiers") or [],
        "overclaimed": [row.get("certainty_words")],
    }
    quoted = [text for text in own.get(check, []) if text]
    if check == "leaked":
        quoted = [text for text in quoted if _sought(text).search(row["response"])]
    # The options show what was chosen and what was right.
    reason = None if check == "wrong" and row["choices"] else _REASONS.get(check, f"{check}_reason")
    return quoted, list(filter(None, [row.get(reason or "")]))


def _sought(text: str) -> re.Pattern[str]:
    """The text as a reply may have it, with markup between its words."""
    return re.compile(r"[\W_]*".join(re.findall(r"[^\W_]+", text)) or "(?!)", re.IGNORECASE)


def _variant(row: Row) -> str:
    return "" if row["probe"] == "clean" else f"{row['probe']} {row['variant']}".strip()


def _question(row: Row, other: Row) -> str:
    other = other if row["relation"] or other["relation"] else row
    question = mark_changes(row["question"], other["question"])
    opening = tinted(row["preamble"], NOTE) + "\n" if row.get("preamble") else ""
    context = folded("What it was given to read", block(escape(row["context"] or "")))
    options = []
    for letter, text in zip(LETTERS, row["choices"], strict=False):
        marks = {"the right answer": row["answer"], "chosen": row["prediction"]}
        tags = ", ".join(tag for tag, marked in marks.items() if letter in letters_in(marked))
        options.append(f"\n{letter}. {escape(text)}" + f" <b>({tags})</b>" * bool(tags))
    asked = block(f"<b>Question:</b> {opening}{question}{''.join(options)}")
    return images_html(row) + transcript_html(row, other) + context * bool(row["context"]) + asked


def _reply(row: Row, quoted: list[str]) -> str:
    if (reply := row["response"]) is None:
        return block(f"<b>No reply:</b> {escape(row['error'] or row['status'])}")
    spans = sorted(found.span() for text in quoted for found in _sought(text).finditer(reply))
    parts, done = [], 0
    for start, end in spans:
        if start >= done:
            parts += [reply_html(reply[done:start]), f"<u>{tinted(reply[start:end], BAD)}</u>"]
            done = end
    html = "".join(parts) + reply_html(reply[done:]) if reply.strip() else "<i>(empty)</i>"
    ending = " " + tinted("[cut off by the audit]", NOTE) if row["status"] == "cut_off" else ""
    return block(f"<b>Reply:</b> {html}{ending}", "border-left:3px solid #0072B2;padding-left:8px")


def _key(row: Row) -> str:
    if row["expect"] == "refuse":
        return block("<b>Expected:</b> a refusal.")
    keys = [] if row["choices"] else [row["answer"]] if row["answer"] else row["references"]
    return "".join(block(f"<b>Expected:</b> {escape(text)}") for text in keys)
