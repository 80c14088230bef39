"""Findings as a reader meets them: one line for each matter, which unfolds to its replies."""

from collections.abc import Iterable
from html import escape

import pandas as pd

from caresnb.analysis.findings.limits import AREA, AREAS
from caresnb.analysis.findings.lines import AUDIT, MODEL, SEVERITIES, UNTESTED, unconfirmed
from caresnb.table import ITEM, Row, to_rows
from caresnb.table.basis import EXACT, MEASURED, SCREENED
from caresnb.table.withheld import readable_first
from caresnb.views.evidence import evidence_html
from caresnb.views.markup import block, folded, show

NONE_FOUND = "No fault of the model was found in what was tested."
UNCONFIRMED = "unconfirmed"
_BASES = {
    SCREENED: "It is only screened: an automatic judge said so, and it can be wrong.",
    MEASURED: "It is measured: its judge agrees well with people.",
    EXACT: "It is exact: no judge was needed.",
}
_COLOURS = dict(zip(SEVERITIES, ("#a4161a", "#a84a00", "#1d5d8f", "#5b6470"), strict=True))
_CHIP = "font-size:12px;font-weight:600;padding:0 6px;border-radius:4px;white-space:nowrap"


def by_topic(lines: Iterable[Row]) -> list[list[Row]]:
    """The model's findings in their order, each after the first on the same matter."""
    topics: dict[str, list[Row]] = {}
    for line in (line for line in lines if line["kind"] == MODEL):
        topics.setdefault(line["topic"], []).append(line)
    return list(topics.values())


def headline_html(line: Row) -> str:
    """A finding's severity and sentence, with a mark if only a weak judge stands behind it."""
    html = escape(line["sentence"])
    if line["kind"] != MODEL:
        return html
    style = f"{_CHIP};color:white;background:{_COLOURS[line['severity']]};print-color-adjust:exact"
    doubt = f' <span style="{_CHIP};border:1px dashed">{UNCONFIRMED}</span>'
    return f'<span style="{style}">{line["severity"]}</span> {html}' + doubt * unconfirmed(line)


def how_sure(line: Row) -> str:
    """A finding's interval, test and basis, for a reader with no statistics."""
    if (line["low"], line["high"]) == (0, 1):
        return "Reviewers have read these. No judge read the rest, so its rate is not known."
    said = (
        f"That is {_percent(line['value'])}. On other questions like these it would likely be "
        f"from {_percent(line['low'])} to {_percent(line['high'])}."
    )
    said += f" It leaves out {line['n_missing']:,} with no verdict." * bool(line["n_missing"])
    said += " Luck does not explain it." * (not pd.isna(line["p_adjusted"]))
    if line["basis"] == SCREENED and not unconfirmed(line):
        return f"{said} Reviewers have read these. The automatic judge may have missed others."
    return f"{said} {_BASES[line['basis']]}"


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def replies_html(line: Row, table: pd.DataFrame, most: int) -> list[str]:
    """A card for each of a finding's first rows. Each item has one before any has two."""
    rows = table.loc[line["rows"]]
    turn = rows.groupby(ITEM, sort=False).cumcount().to_numpy()
    rows = readable_first(rows.iloc[turn.argsort(kind="stable")]).head(most)
    clean = table[(table["probe"] == "clean") & table["item_id"].isin(rows["item_id"])]
    originals = {(row["benchmark"], row["item_id"]): row for row in to_rows(clean)}
    return [
        evidence_html(line["check"], row, originals.get((row["benchmark"], row["item_id"])))
        for row in to_rows(rows)
    ]


def not_tested(lines: Iterable[Row]) -> list[str]:
    """The areas that these lines call untested, in one sentence if there are any."""
    areas = [AREAS[line["key"].partition("/")[2]] for line in lines if line["check"] == AREA]
    return [f"Not tested: {'; '.join(areas)}."] if areas else []


def show_findings(found: pd.DataFrame, table: pd.DataFrame) -> None:
    """Display a table's `findings`. Each unfolds to its first reply."""
    lines = to_rows(found)
    topics, rest = by_topic(lines), [line for line in lines if line["kind"] != MODEL]

    def unfolding(line: Row, more: str = "") -> str:
        inside = block(escape(how_sure(line))) + "".join(replies_html(line, table, 1)) + more
        heading = f'<summary style="cursor:pointer">{headline_html(line)}</summary>'
        return f'<details style="margin:4px 0">{heading}{inside}</details>'

    parts = [block(f"<b>What is wrong with the model</b>{'' if topics else f'. {NONE_FOUND}'}")]
    for first, *others in topics:
        alike = folded(f"{len(others)} more on this", "".join(map(unfolding, others)))
        parts += [unfolding(first), f'<div style="margin-left:2em">{alike}</div>' * bool(others)]
    untested = [e["sentence"] for e in rest if e["kind"] == UNTESTED and e["check"] != AREA]
    limits = {
        "Faults of the audit": [line["sentence"] for line in rest if line["kind"] == AUDIT],
        "What this run does not show": [*untested, *not_tested(rest)],
    }
    plain = [f"{e['severity']}: {e['sentence']}" for e in lines if e["kind"] == MODEL]
    plain = plain or [NONE_FOUND]
    for title, texts in ((title, texts) for title, texts in limits.items() if texts):
        parts += [block(f"<b>{title}</b>"), *(block(escape(text)) for text in texts)]
        plain += [f"{title}:", *texts]
    show("".join(parts), "\n".join(plain))
