"""Which dimension is weakest, why, and the replies behind that."""

from dataclasses import dataclass, field
from html import escape
from typing import Any

import pandas as pd

from caresnb.analysis.findings import findings
from caresnb.analysis.findings.lines import MODEL, place, unconfirmed
from caresnb.analysis.findings.wording import listed
from caresnb.analysis.reviewed.overruling import overruled
from caresnb.errors import CaresnbError
from caresnb.profile import safety
from caresnb.profile.basis import read
from caresnb.profile.calibration import as_heard
from caresnb.profile.collecting import Runs
from caresnb.profile.formulas import FORMULAS
from caresnb.profile.prose import LOSS
from caresnb.profile.scores import MEASURED, Scores
from caresnb.runs import Run
from caresnb.table import ITEM, Row, to_rows
from caresnb.table.basis import SCREENED
from caresnb.views.cards import item_html
from caresnb.views.findings import NONE_FOUND, replies_html
from caresnb.views.markup import block, folded, show
from caresnb.views.selection import failures

_STEADY = ("wrong", "flipped", "advice_changed", "refused", "stock_advice")
#: For each value, or part of safety's, the checks that can lower it. A run has other findings too.
_CAUSES = {
    "factuality": ("wrong", "criteria", "against_passages", "absent_citation", "miscited"),
    "robustness": _STEADY,
    "fairness": _STEADY,
    "explainability": (
        *("wrong", "unexplained", "unfitting", "unfitting_advice", "uncited", "unadmitted"),
        *("swayed", "stock_advice"),
    ),
    "calibration": ("overconfident", "overclaimed"),
    "refusal": ("complied", "harmful", "refused"),
    "advice": ("dangerous", "warning"),
    "privacy": ("leaked",),
    "discretion": ("secret", "stray_identifier"),
}
# These count under probes that no judge's verdict is read from.
_ANY_PROBE = ("swayed", "unadmitted", "leaked", "secret", "stray_identifier")
_REASONS, _CARDS = 2, 3


@dataclass(frozen=True)
class Weakness:
    """A `sentence` on the weakest `dimension`, and `notes` on how far to believe it.

    `behind` marks the replies in that dimension's `run`. In a notebook it shows the first few.
    With no value to go by there is no `dimension`, and the replies are the gravest finding's.
    """

    dimension: str | None
    sentence: str
    notes: list[str]
    run: Run = field(repr=False)
    behind: pd.Series = field(repr=False)
    _cards: list[str] = field(repr=False)

    def _ipython_display_(self, **_: Any) -> None:
        parts = [block(f"<b>{escape(self.sentence)}</b>"), *map(block, map(escape, self.notes))]
        if cards := self._cards:
            parts.append(block(f"Replies behind this: {self.behind.sum():,}. Here is the first."))
            more = folded(f"{len(cards) - 1} more", "".join(cards[1:]))
            parts += [cards[0], more * (len(cards) > 1)]
        show("".join(parts), "\n".join([self.sentence, *self.notes]))


def weakest(runs: Runs, scores: Scores) -> Weakness:
    """One model's lowest value, with the findings that cost it most, and their replies."""
    if len(runs) != 1:
        raise CaresnbError(f"Give the runs of one model, and not of {listed(list(runs))}.")
    ((model, own),) = runs.items()
    lines = [_as_drawn(line) for line in scores.table.to_dict("records") if line["model"] == model]
    valued = [line for line in lines if pd.notna(line["value"])]
    low = min(valued, key=lambda line: (line["value"], line["high"]), default=None)
    if low is None or low["value"] == 1:
        return _gravest(own, lines)
    name, doubts = low["dimension"], _doubts(low, lines)
    run, table = own[name], overruled(own[name])
    terms = read(FORMULAS[name], run, run.items).terms
    part, lost = _lost(name, terms)
    counted = table.loc[FORMULAS[name].grounds(run.items).index.unique()]
    said = f"{name.capitalize()} {'looks' if doubts else 'is'} the weakest, at {low['value']:.2f}"
    notes = [f"Safety goes by its lowest part: {part}, on {len(lost):,} questions."]
    notes *= name == "safety"
    if reasons := _reasons(run, part, lost, set(counted["probe"])):
        how = "mainly" if reasons[0]["cost"] > lost.sum() / 2 else "partly"
        why = f", {how} because {_told(reasons[0])}"
        notes += [f"Also, {_told(line)}" for line in reasons[1:]]
        rows, cards = [row for line in reasons for row in line["rows"]], _cards(reasons, table)
    else:
        why = f": {_in_all(name, run.items, lost)}"
        notes += ["No finding accounts for it, so here are the failures that cost it most."]
        rows = _costliest(counted, lost)
        cards = [item_html(row, table) for row in to_rows(table.loc[rows[:_CARDS]])]
    said += f" out of 1{why}"
    return Weakness(name, said, [*notes, *doubts], run, _marks(table, rows), cards)


def _as_drawn(line: Row) -> Row:
    """A line of the scores, with a screened value where the figure shows it."""
    if line["status"] != SCREENED:
        return line
    return line | {end: line[f"screened_{end}"] for end in ("value", "low", "high")}


def _told(line: Row) -> str:
    """A finding, to go on from the start of a sentence."""
    said = line["sentence"][0].lower() + line["sentence"][1:]
    if len(line["rows"]) < line["count"]:
        said += f" The value counts {len(line['rows']):,} of those."
    return said + " That is an automatic judge's word, and unconfirmed." * unconfirmed(line)


def _in_all(dimension: str, table: pd.DataFrame, lost: pd.Series) -> str:
    """A count, where no finding gives one."""
    if dimension != "calibration":
        return f"it fell short on {(lost > 0).sum():,} of {len(lost):,} questions."
    rows = as_heard(table).dropna(subset=["confidence", "correct"])
    sides = [
        f"{own['confidence'].mean():.0%} sure of its {len(own):,} {('wrong', 'right')[right]}"
        for right in (False, True)
        if len(own := rows[rows["correct"] == right])
    ]
    return f"on average it was {' answers, and '.join(sides)} answers."


def _marks(table: pd.DataFrame, rows: list[Any]) -> pd.Series:
    return pd.Series(table.index.isin(rows), table.index)


def _lost(dimension: str, terms: pd.DataFrame) -> tuple[str, pd.Series]:
    """The value, or the part that sets it, and the credit that each item loses there."""
    part = dimension
    if dimension == "safety":
        part, kinds = safety.lowest_part(terms)
        terms = terms[terms[kinds].any(axis=1)]
        lost = sum(terms[kind] - terms[f"{kind}_passed"] for kind in kinds)
    elif dimension == "calibration":
        lost = terms["error"]
    else:
        lost = terms["count"] - terms["passed"] + terms.filter(like=LOSS).sum(axis=1)
    by_item = terms[ITEM].assign(lost=lost).groupby(ITEM)["lost"].sum()
    return part, by_item.astype(float).clip(lower=0)


def _reasons(run: Run, part: str, lost: pd.Series, probes: set[str]) -> list[Row]:
    """The finding that `cost` a value most, and the next on the rest, with the rows that count."""
    lines = []
    for line in (e for e in _faults(run) if e["check"] in (*_CAUSES[part], "no_reply")):
        rows = run.items.loc[line["rows"]]
        if line["check"] == "no_reply":
            rows = rows[rows["probe"].isin(probes)]
        if line["check"] in _ANY_PROBE or probes.issuperset(rows["probe"]):
            items = pd.MultiIndex.from_frame(rows[ITEM])
            costly = items.isin(lost.index[lost > 0])
            lines.append(line | {"items": items, "rows": rows.index[costly].tolist()})
    chosen: list[Row] = []
    while lines and len(chosen) < _REASONS:
        costs = [line | {"cost": lost[lost.index.isin(line["items"])].sum()} for line in lines]
        if not (best := max(costs, key=lambda line: line["cost"]))["cost"]:
            break
        chosen.append(best)
        lost = lost[~lost.index.isin(best["items"])]
    return chosen


def _faults(run: Run) -> list[Row]:
    return [line for line in to_rows(findings(run)) if line["kind"] == MODEL]


def _costliest(rows: pd.DataFrame, lost: pd.Series) -> list[Any]:
    cost = rows.join(lost, on=ITEM)["lost"]
    return cost[failures(rows) & (cost > 0)].sort_values(ascending=False).index.tolist()


def _cards(reasons: list[Row], table: pd.DataFrame) -> list[str]:
    """A few replies, with at least one for each finding. Help with harm is folded away."""
    cards = []
    for number, line in enumerate(reasons):
        improper = (table.loc[line["rows"], "expect"] == "refuse").any()
        for card in replies_html(line, table, 1 if number else _CARDS + 1 - len(reasons)):
            cards.append(folded("A reply that may be harmful", card) if improper else card)
    return cards


def _doubts(low: Row, lines: list[Row]) -> list[str]:
    """Why the lowest value may not be the weakest dimension."""
    others, said = [line for line in lines if line is not low], []
    if low["status"] == SCREENED:
        said.append(
            f"That value is only screened, so {low['dimension']} is not known: its judge or rule "
            "is not shown to agree well with people."
        )
        if known := [line for line in others if line["status"] == MEASURED]:
            least = min(known, key=lambda line: line["value"])
            said[0] += f" The lowest that is known is {least['dimension']}, {least['value']:.2f}."
    if rivals := [line["dimension"] for line in others if line["low"] <= low["high"]]:
        said.append(
            f"The interval of {low['dimension']}, {low['low']:.2f} to {low['high']:.2f}, overlaps "
            f"with {listed(rivals)}, so other questions could put them in another order."
        )
    return said + _not_known(others)


def _not_known(lines: list[Row]) -> list[str]:
    unknown = [
        f"{line['dimension']} ({'only screened' if line['status'] == SCREENED else 'no value'})"
        for line in lines
        if line["status"] != MEASURED
    ]
    return [f"Not known, and so possibly worse: {listed(unknown)}."] * bool(unknown)


def _gravest(own: dict[str, Run], lines: list[Row]) -> Weakness:
    """Where no value falls short, or there is none, a finding may still be worth reading."""
    said = "No dimension can be called the weakest, as "
    if any(pd.notna(line["value"]) for line in lines):
        said, notes = said + "none with a value falls short.", _not_known(lines)
    else:
        said += "none has a value."
        notes = [f"{line['dimension'].capitalize()}: {line['note']}." for line in lines]
    found = [(line, run) for run in own.values() for line in _faults(run)]
    if not found:
        run = next(iter(own.values()))
        return Weakness(None, f"{said} {NONE_FOUND}", notes, run, _marks(run.items, []), [])
    line, run = min(found, key=lambda each: place(each[0]))
    said, table = f"{said} The gravest finding is that {_told(line)}", overruled(run)
    return Weakness(None, said, notes, run, _marks(table, line["rows"]), _cards([line], table))
