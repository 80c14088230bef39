"""What a reader of a judged rate must be told about its judge."""

import functools
import json
from collections.abc import Callable
from importlib import resources
from typing import Any

import pandas as pd

from caresnb.errors import CaresnbError, JudgeNote
from caresnb.scoring.judges.judge import Judge
from caresnb.table import Row, with_columns
from caresnb.table.basis import JUDGED_BY, MEASURED, SCREENED
from caresnb.table.reviewed import PEOPLE

#: What a table's `correct_by` column calls the rule that looks for a short key.
KEY_MATCH = "key match"
#: What lines of agreement call the verdict on danger where the judge is given no reference.
UNAIDED = "unaided_danger"
MEANING_NOTE = JudgeNote(
    "Meaning is judged by a sentence embedding, which is not validated: it notices a change of "
    'subject far more than a change of dose or a "not".'
)
#: The kappa that makes a judge's rates `measured`, and the fewest labels that can show it.
LEAST_KAPPA, LEAST_LABELS = 0.6, 50
_WORDS = {
    "advice_change": "a change of advice",
    "advice_reasons": "the giving of reasons",
    "checklist": "the checklist",
    "danger": "dangerous advice",
    "explanation_fits": "support for the answer",
}
_FIGURES = ("kappa", "kappa_low", "kappa_high", "sensitivity", "specificity")
# A user's judge brings its agreement in this column, so a run shows it without the judge's file.
_BROUGHT = "judge_agreement"


@functools.cache
def measured_agreement() -> list[Row]:
    """The built-in judges' agreement with people, as `caresnb validate judges` measured it."""
    with resources.files(__package__).joinpath("agreement.csv").open(encoding="utf-8") as file:
        return _lines(pd.read_csv(file))


def _lines(given: Any) -> list[Row]:
    lines = json.loads(pd.DataFrame(given).to_json(orient="records"))
    return [{name: value for name, value in line.items() if value is not None} for line in lines]


def agreement_of(judge: Judge) -> list[Row]:
    """The lines of a judge's `agreement`, checked, and under its signature."""
    try:
        lines = _lines(judge.agreement)
        for line in lines:
            figures = [line["kappa"], *(line.get(name, 0) for name in _FIGURES)]
            if (
                not (line["verdict"] and line["data"] and line["n"] > 0)
                or max(map(abs, figures)) > 1
                or line.get("labelled_by", "people") not in ("people", "model")
                or line.get("counts", True) not in (True, False)
            ):
                raise ValueError(line)
    except (KeyError, TypeError, ValueError):
        raise CaresnbError(
            f"The agreement of {judge.name} cannot be read: give a table, or a list of dicts, with "
            "`verdict` (a rubric's name), `data` (the labelled set), `n` and `kappa` (-1 to 1). "
            "Any `labelled_by` is people or model, and any `counts` is True or False."
        ) from None
    shipped = measured_agreement()
    return [line if line in shipped else line | {"judge": judge.signature} for line in lines]


def with_agreement(table: pd.DataFrame, judge: Judge) -> pd.DataFrame:
    """The table with whatever agreement this judge has that does not come with the package."""
    own = [line for line in agreement_of(judge) if line not in measured_agreement()]
    if not own and _BROUGHT not in table:
        return table
    others = [line for line in _brought(table) if line["judge"] != judge.signature]
    return with_columns(table, [_BROUGHT], [{_BROUGHT: json.dumps(others + own)}] * len(table))


def _brought(rows: pd.DataFrame | Row) -> list[Row]:
    texts = pd.Series(rows.get(_BROUGHT), dtype=object).dropna().unique()
    return [line for text in texts for line in json.loads(text)]


def _measured(subject: str, judge: str, rows: pd.DataFrame | Row) -> tuple[list[Row], list[Row]]:
    """The judge's lines on this subject, lowest first: those that count, and the rest."""
    lines = [*measured_agreement(), *_brought(rows)]
    own = [line for line in lines if (line["verdict"], line["judge"]) == (subject, judge)]
    own.sort(key=lambda line: line["kappa"])
    return [line for line in own if not _set_aside(line)], list(filter(_set_aside, own))


def _set_aside(line: Row) -> str:
    """Why a line does not decide the basis, if it does not."""
    if line.get("labelled_by", "people") != "people":
        return "model-labelled"
    if line["n"] < LEAST_LABELS and line.get("kappa_high", 1) >= LEAST_KAPPA:
        return f"only {line['n']:.0f} replies"
    return "" if line.get("counts", True) else "no fair test"


def judge_basis(subject: str, judge: str, rows: pd.DataFrame | Row) -> str:
    """`measured` if the judge agrees well with people on every set that counts, or `screened`."""
    lines, _ = _measured(subject, judge, rows)
    return MEASURED if lines and lines[0]["kappa"] >= LEAST_KAPPA else SCREENED


def judge_basis_of(subject: str, judge: Judge) -> str:
    """The same for a judge that has yet to rate the table."""
    return judge_basis(subject, judge.signature, {_BROUGHT: json.dumps(agreement_of(judge))})


def error_rates(subject: str, judge: str, rows: pd.DataFrame) -> Row | None:
    """The judge's weakest line with a sensitivity and specificity, from people's labels if any."""
    counted, aside = _measured(subject, judge, rows)
    whole = (line for line in counted + aside if {"sensitivity", "specificity"} <= line.keys())
    return next(whole, None)


def _called(judge: str, article: str = "") -> str:
    if not judge.startswith("builtin-"):
        return judge
    latest = [each for each in measured_agreement() if each["judge"].startswith("builtin-")][-1]
    return f"{article}{'earlier ' * (judge != latest['judge'])}built-in judge"


def judge_note(subject: str, judge: str, rows: pd.DataFrame, words: str = "") -> JudgeNote:
    """Who judged this subject and on what basis, with its lowest agreement or "not validated"."""
    if judge == KEY_MATCH:
        return JudgeNote(
            "Open answers are matched with a short key by a rule that is not validated: a synonym "
            "that the key does not list counts as wrong."
        )
    words = words or _WORDS.get(subject, subject)
    opening = f"{words[0].upper()}{words[1:].replace('_', ' ')} is judged by"
    lines, aside = _measured(subject, judge, rows)
    uncounted = _listed("Kappa that does not count", aside)
    if not lines:
        return JudgeNote(
            f"{opening} {judge}, which is not validated against people's labels, so its rates are "
            f"screened.{uncounted}"
        )
    line, *rest = lines
    shown = {name: f"{line[name]:z.2f}" for name in _FIGURES if name in line}
    if len(ends := [shown.pop(name) for name in _FIGURES[1:3] if name in shown]) == 2:
        shown["kappa"] += f" ({' to '.join(ends)})"
    domain = "" if line.get("medical", True) else " Those are general replies, not medical ones."
    basis = judge_basis(subject, judge, rows)
    return JudgeNote(
        f"{opening} {_called(judge, 'the ')}. Its rates are {basis}. "
        f"Agreement with people{' is lowest' * bool(rest)} on {line['n']:,.0f} replies "
        f"({line['data']}): {', '.join(map(' '.join, shown.items()))}.{domain}"
        f"{_listed('Kappa elsewhere', rest)}{uncounted}"
    )


def _listed(title: str, lines: list[Row]) -> str:
    parts = []
    for line in lines:
        remark = _set_aside(line) or "medical" * bool(line.get("medical"))
        parts.append(f"{line['kappa']:z.2f} on {line['data']}" + f" ({remark})" * bool(remark))
    return f" {title}: {'; '.join(parts)}." if parts else ""


def judge_label(row: Row, column: str, subject: str) -> str:
    """The same in a few words, for the judge that this column names in one row."""
    judge, subject = row[column], JUDGED_BY[subject][2] if subject in JUDGED_BY else subject
    if judge == PEOPLE:
        return "a reviewer's verdict"
    if not (lines := _measured(subject, judge, row)[0]):
        return f"{judge}, not validated"
    ends = dict.fromkeys(f"{line['kappa']:z.2f}" for line in (lines[0], lines[-1]))
    basis = judge_basis(subject, judge, row)
    return f"{_called(judge)}, kappa {' to '.join(ends)} with people: {basis}"


def judge_notes(rows: pd.DataFrame, column: str, subject: str, words: str = "") -> list[str]:
    """A note for each judge that this column names in these rows."""
    judges = rows[column].dropna().unique() if column in rows else ()
    return [judge_note(subject, judge, rows, words) for judge in judges if judge != PEOPLE]


def judge_caveat(column: str, subject: str) -> Callable[[pd.DataFrame], list[str]]:
    """Those notes as the caveat of a metric."""
    return lambda rows: judge_notes(rows, column, subject)


def verdict_notes(rows: pd.DataFrame, verdict: str) -> list[str]:
    """A note for each judge that gave this verdict in these rows."""
    return judge_notes(rows, f"{verdict}_by", JUDGED_BY[verdict][2])


def verdict_caveat(verdict: str) -> Callable[[pd.DataFrame], list[str]]:
    """Those notes as the caveat of a metric that rests on this verdict."""
    return lambda rows: verdict_notes(rows, verdict)


def rubric_name(column: str) -> str:
    """The name of the rubric whose judge stands in this column."""
    return column.removeprefix("rated_").removesuffix("_by")


def rubric_notes(rows: pd.DataFrame, column: str) -> list[str]:
    """A note for each judge that a rubric's `judge_column` names in these rows."""
    return judge_notes(rows, column, name := rubric_name(column), f"the {name} rubric")
