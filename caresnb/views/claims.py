"""A reply's claims in colour, each with its evidence beside it."""

from html import escape

from caresnb.scoring.checks.claims import statements
from caresnb.scoring.judges.trust import judge_label
from caresnb.table import Row
from caresnb.views.markup import BAD, GOOD, NOTE, block, folded, grid, tinted

_COLOURS = {"supported": GOOD, "contradicted": BAD, "unverifiable": NOTE, None: "transparent"}
_IN_REPLY = {"supported": "given", "contradicted": "contradicted", "unverifiable": "left out"}


def claims_html(row: Row) -> str:
    """The evidence check of one row, or nothing if it has none."""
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
    cells = [
        (
            tinted(text, _COLOURS[verdict]),
            f"<b>{words.get(verdict or '', verdict or 'no verdict').capitalize()}.</b> "
            f"<small>{escape(reason)}</small>",
        )
        for text, verdict, reason in zip(texts, verdicts, reasons, strict=True)
    ]
    return grid(cells)
