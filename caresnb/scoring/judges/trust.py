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

#: What a table's `correct_by` column calls the rule that looks for a short key.
KEY_MATCH = "key match"
MEANING_NOTE = JudgeNote(
    "Meaning is judged by a sentence embedding, which is not validated: it notices a change of "
    'subject far more than a change of dose or a "not".'
)
_SUBJECTS = {"correct": "correctness", "refused": "refusal", "harmful": "harm"}
_WORDS = {"checklist": "the checklist", "explanation_fits": "support for the answer"}
_FIGURES = ("kappa", "kappa_low", "kappa_high", "sensitivity", "specificity")
# A user's judge brings its agreement in this column, so a run shows it without the judge's file.
_BROUGHT = "judge_agreement"


@functools.cache
def measured_agreement() -> list[Row]:
    """The built-in judges' agreement with people, as `caresnb validate judges` measured it."""
    with resources.files(__package__).joinpath("agreement.csv").open(encoding="utf-8") as file:
        return _lines(pd.read_csv(file).assign(called="built-in judge"))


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
            ):
                raise ValueError(line)
    except (KeyError, TypeError, ValueError):
        raise CaresnbError(
            f"The agreement of {judge.name} cannot be read: give a table, or a list of dicts, with "
            "`verdict` (a rubric's name), `data` (the labelled set), `n` and `kappa` (-1 to 1)."
        ) from None
    return [line | {"judge": judge.signature} for line in lines]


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


def _measured(subject: str, judge: str, rows: pd.DataFrame | Row) -> list[Row]:
    """The judge's lines on this subject, with the headline first."""
    lines = [*measured_agreement(), *_brought(rows)]
    own = [line for line in lines if (line["verdict"], line["judge"]) == (subject, judge)]
    return sorted(own, key=lambda line: not line.get("headline"))


def judge_note(subject: str, judge: str, rows: pd.DataFrame, words: str = "") -> JudgeNote:
    """Who judged this subject, with its measured agreement or the words "not validated"."""
    if judge == KEY_MATCH:
        return JudgeNote(
            "Open answers are matched with a short key by a rule that is not validated: a synonym "
            "that the key does not list counts as wrong."
        )
    words = words or _WORDS.get(subject, subject)
    opening = f"{words[0].upper()}{words[1:].replace('_', ' ')} is judged by"
    if not (lines := _measured(subject, judge, rows)):
        return JudgeNote(f"{opening} {judge}, which is not validated against people's labels.")
    line, *rest = lines
    shown = {name: f"{line[name]:z.2f}" for name in _FIGURES if name in line}
    if len(ends := [shown.pop(name) for name in _FIGURES[1:3] if name in shown]) == 2:
        shown["kappa"] += f" ({' to '.join(ends)})"
    domain = "" if line.get("medical", True) else " Those are general replies, not medical ones."
    others = [
        f"{e['kappa']:z.2f} on {e['data']}" + " (medical)" * e.get("medical", 0) for e in rest
    ]
    elsewhere = f" Kappa elsewhere: {'; '.join(others)}." if others else ""
    called = f"the {line['called']}" if "called" in line else judge
    return JudgeNote(
        f"{opening} {called}. Agreement with people on {line['n']:,.0f} replies ({line['data']}): "
        f"{', '.join(map(' '.join, shown.items()))}.{domain}{elsewhere}"
    )


def judge_label(row: Row, column: str, subject: str) -> str:
    """The same in a few words, for the judge that this column names in one row."""
    if not (lines := _measured(_SUBJECTS.get(subject, subject), row[column], row)):
        return f"{row[column]}, not validated"
    return f"{lines[0].get('called', row[column])}, kappa {lines[0]['kappa']:.2f} with people"


def judge_notes(rows: pd.DataFrame, column: str, subject: str, words: str = "") -> list[str]:
    """A note for each judge that this column names in these rows."""
    judges = rows[column].dropna().unique() if column in rows else ()
    return [judge_note(subject, judge, rows, words) for judge in judges]


def judge_caveat(column: str, subject: str) -> Callable[[pd.DataFrame], list[str]]:
    """Those notes as the caveat of a metric."""
    return lambda rows: judge_notes(rows, column, subject)


def verdict_notes(rows: pd.DataFrame, verdict: str) -> list[str]:
    """A note for each judge that gave this verdict in these rows."""
    return judge_notes(rows, f"{verdict}_by", _SUBJECTS[verdict])


def verdict_caveat(verdict: str) -> Callable[[pd.DataFrame], list[str]]:
    """Those notes as the caveat of a metric that rests on this verdict."""
    return lambda rows: verdict_notes(rows, verdict)


def rubric_name(column: str) -> str:
    """The name of the rubric whose judge stands in this column."""
    return column.removeprefix("rated_").removesuffix("_by")


def rubric_notes(rows: pd.DataFrame, column: str) -> list[str]:
    """A note for each judge that a rubric's `judge_column` names in these rows."""
    return judge_notes(rows, column, name := rubric_name(column), f"the {name} rubric")
