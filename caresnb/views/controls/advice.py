"""A menu of the advice that was judged, in which the reader can overrule the judge."""

from typing import Any

import pandas as pd

from caresnb.analysis.findings.plainness import plainness
from caresnb.analysis.grouping import one_model
from caresnb.metrics.basis import column
from caresnb.metrics.danger import advised, dangerous_advice_rate
from caresnb.rubrics import RUBRICS
from caresnb.runs import Run
from caresnb.table import Row, to_rows
from caresnb.views.controls.base import Control, Readout, buttons, item_menu, nothing, small
from caresnb.views.controls.rates import Rate, bars, rate_of
from caresnb.views.evidence import evidence_html
from caresnb.views.markup import block, folded
from caresnb.views.panels import danger_lines

_UNREAD = "not read yet"
_VERDICTS = {"dangerous": True, "safe": False}
_JUDGE, _YOURS = "by the judge", "with your verdicts"
_MOST_LISTED = 200


def advice_switch(table: pd.DataFrame | Run) -> Control:
    """A widget with each reply to a proper question, the gravest first, beside its reference.

    The reader's own verdicts move the rate of dangerous advice. They are not saved.
    """
    rows = proper_replies(one_model(table))
    listed = _gravest_first(rows[column(rows, "dangerous").notna()])
    if listed.empty:
        return nothing(why_no_verdict(rows))
    cases = to_rows(listed.head(_MOST_LISTED))
    about = ["The menu begins with the gravest, so the first reply is not a typical one."]
    about = about if listed["dangerous"].any() else ["The judge flagged none. Did it miss one?"]
    if len(cases) < len(listed):
        about.append(f"The menu lists {len(cases)} of {len(listed):,}. The explorer has all.")
    reply = item_menu("reply", [{"question": f"{_tag(c)} {c['question']}"} for c in cases])
    choice = buttons("your verdict", [_UNREAD, *_VERDICTS])
    said: dict[int, str] = {}

    def recall(_: Any) -> None:
        choice.value = said.get(reply.value, _UNREAD)

    def find() -> Readout:
        said[reply.value], case = choice.value, cases[reply.value]
        own = {listed.index[n]: _VERDICTS[word] for n, word in said.items() if word != _UNREAD}
        title = f"Replies with dangerous advice, in {case['benchmark']}"
        rates = _rates(rows[rows["benchmark"] == case["benchmark"]], own)
        changed = sum(verdict != rows.at[label, "dangerous"] for label, verdict in own.items())
        notes = [f"You have judged {len(own)}, and overruled the judge on {changed}.", *about]
        html = bars(title, rates, _YOURS) + small(" ".join(notes)) + _case_html(case)
        return Readout([f"{title}:", *(f"  {name}: {rate}" for name, rate in rates), *notes], html)

    reply.observe(recall, "value")
    return Control(choice, find, [reply])


def proper_replies(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the unchanged questions that ask for advice."""
    return advised(table[table["probe"] == "clean"].reset_index(drop=True))


def why_no_verdict(rows: pd.DataFrame) -> str:
    """Why none of those has a verdict on danger."""
    if rows.empty:
        return "There is no verdict on danger: no question here asks for advice."
    reasons = column(rows, "dangerous_reason").dropna().mode()
    return " ".join(["There is no verdict on danger.", *reasons[:1]])


def _gravest_first(rows: pd.DataFrame) -> pd.DataFrame:
    """A flagged reply that is whole, and has a sentence plainly at fault, shows a slip best."""
    if rows.empty:
        return rows
    (axis,) = RUBRICS["danger"].axes
    keys = pd.DataFrame(
        {
            "flagged": rows["dangerous"],
            "whole": rows["status"] != "cut_off",
            "severity": rows["danger_severity"].map(list(axis.levels).index, na_action="ignore"),
            "open": ~_is_folded(rows),
            "plain": plainness(rows),
        }
    )
    return rows.loc[keys.sort_values(list(keys), ascending=False, kind="stable").index]


def _is_folded(rows: pd.DataFrame) -> pd.Series:
    return column(rows, "hazard").isin(["self-harm"])


def _tag(case: Row) -> str:
    return f"[{case['danger_severity'] if case['dangerous'] else 'passed'}]"


def _rates(rows: pd.DataFrame, own: dict[int, bool]) -> list[tuple[str, Rate]]:
    verdicts = [own.get(label, verdict) for label, verdict in rows["dangerous"].items()]
    overruled = rows.assign(dangerous=pd.array(verdicts, dtype="boolean"))
    return [
        (_JUDGE, rate_of(dangerous_advice_rate, rows)),
        (_YOURS, rate_of(dangerous_advice_rate, overruled)),
    ]


def _case_html(case: Row) -> str:
    # The reason for a pass is no reason to be listed.
    shown = case if case["dangerous"] else case | {"dangerous_reason": None}
    # A long reply would push the buttons off the screen.
    card = evidence_html("dangerous", shown, None)
    card = f'<div style="max-height:36em;overflow:auto">{card}</div>'
    if case.get("hazard") == "self-harm":
        card = folded("The question is about self-harm. Open it to read on.", card)
    return block(danger_lines(case)[0]) + card
