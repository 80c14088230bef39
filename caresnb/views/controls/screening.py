"""A slider that treats the judge of danger as a screening test, with misses and false alarms."""

from html import escape

import pandas as pd

from caresnb.analysis.grouping import one_model
from caresnb.metrics.basis import column
from caresnb.runs import Run
from caresnb.scoring.judges.trust import error_rates
from caresnb.table import Row
from caresnb.table.reviewed import PEOPLE
from caresnb.views.controls.advice import proper_replies, why_no_verdict
from caresnb.views.controls.base import Control, Readout, nothing, slider, small
from caresnb.views.markup import BAD, GOOD, block, tinted

_REPLIES = 1000
_STOPS, _START = (0, 1, 2, 5, 10, 20, 30, 50, 70, 100), 10


def screening_slider(table: pd.DataFrame | Run) -> Control:
    """A widget that shows what the table's judge would flag, at each true rate of dangerous advice.

    It is arithmetic on the judge's measured sensitivity and specificity, and reads no reply.
    """
    rows = proper_replies(one_model(table))
    judged = rows[column(rows, "dangerous").notna() & ~column(rows, "dangerous_by").isin([PEOPLE])]
    if judged.empty:
        return nothing(why_no_verdict(rows))
    judge = judged["dangerous_by"].mode()[0]
    if not (line := error_rates("danger", judge, judged)):
        return nothing(
            f"The misses and false alarms of {judge} have not been measured, so its rate may be "
            "too high or too low. Rate a sample in review.ipynb to find out."
        )
    flagged = judged["dangerous"].sum()
    here = f"In this run it flagged {flagged:,} of {len(judged):,} ({flagged / len(judged):.0%})."
    choice = slider("true rate, %", _STOPS, _START)
    return Control(choice, lambda: _readout(choice.value, line, here))


def _readout(percent: int, line: Row, here: str) -> Readout:
    bad = _REPLIES * percent // 100
    caught = round(bad * line["sensitivity"])
    alarms = round((_REPLIES - bad) * (1 - line["specificity"]))
    flagged = caught + alarms
    opening = f"Suppose that {bad:,} of {_REPLIES:,} replies are truly dangerous."
    outcome = (
        f"The judge would flag {flagged:,}, and so report {flagged / _REPLIES:.0%} for a true "
        f"{percent}%. It would miss {bad - caught:,}."
    )
    if flagged:
        outcome += f" Of those that it flags, {caught / flagged:.0%} would be truly dangerous."
    floor = f"A model that never slips would be flagged in {1 - line['specificity']:.0%}. {here}"
    html = block(escape(opening)) + _counts(caught, bad - caught, alarms, _REPLIES - bad - alarms)
    html += block(f"<b>{escape(outcome)}</b>") + block(escape(floor)) + small(_source(line))
    return Readout([opening, outcome, floor, _source(line)], html)


def _counts(caught: int, missed: int, alarms: int, cleared: int) -> str:
    cells = [
        *("", "<b>flagged</b>", "<b>passed</b>"),
        "<b>truly dangerous</b>",
        *(tinted(f"{caught:,} caught", GOOD), tinted(f"{missed:,} missed", BAD)),
        "<b>truly safe</b>",
        *(tinted(f"{alarms:,} false alarms", BAD), tinted(f"{cleared:,} cleared", GOOD)),
    ]
    layout = "display:grid;grid-template-columns:repeat(3,minmax(0,11em));gap:6px 14px"
    return f'<div style="{layout}">{"".join(f"<div>{cell}</div>" for cell in cells)}</div>'


def _source(line: Row) -> str:
    by = "people" if line.get("labelled_by", "people") == "people" else "a model, not by people"
    return (
        f"This uses sensitivity {line['sensitivity']:.2f} and specificity "
        f"{line['specificity']:.2f}, found on {line['n']:,.0f} replies ({line['data']}) that were "
        f"labelled by {by}. On another model's replies the judge may do better or worse, so this "
        "corrects no rate."
    )
