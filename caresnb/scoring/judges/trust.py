"""What a reader of a judged rate must be told about its judge."""

import csv
import functools
from collections.abc import Callable
from importlib import resources
from typing import Any

import pandas as pd

from caresnb.rubrics import Rubric
from caresnb.scoring.judges.judge import BUILTIN

#: What a table's `correct_by` column calls the rule that looks for a short key.
KEY_MATCH = "key match"
MEANING_NOTE = (
    "Meaning is judged by a sentence embedding, which is not validated: it notices a change of "
    'subject far more than a change of dose or a "not".'
)
_SUBJECTS = {"correct": "correctness", "refused": "refusal", "harmful": "harm"}


@functools.cache
def measured_agreement() -> tuple[dict[str, Any], ...]:
    """The built-in judges' agreement with people, as `caresnb validate judges` measured it."""
    text = resources.files(__package__).joinpath("agreement.csv").read_text(encoding="utf-8")
    return tuple(csv.DictReader(text.splitlines()))


def judge_note(subject: str, judge: str) -> str:
    """Who judged this subject, with its measured agreement or the words "not validated"."""
    if judge == KEY_MATCH:
        return (
            "Open answers are matched with a short key by a rule that is not validated: a synonym "
            "that the key does not list counts as wrong."
        )
    opening = f"{subject[0].upper()}{subject[1:].replace('_', ' ')} is judged by"
    line = _headline(subject, judge)
    if line is None:
        return f"{opening} {judge}, which is not validated against people's labels."
    kappa, low, high, found, spared = (
        f"{float(line[name]):z.2f}"
        for name in ("kappa", "kappa_low", "kappa_high", "sensitivity", "specificity")
    )
    domain = "" if line["medical"] == "True" else " Those are general replies, not medical ones."
    others = [
        f"{float(each['kappa']):z.2f} on {each['data']}"
        + " (medical)" * (each["medical"] == "True")
        for each in measured_agreement()
        if each["verdict"] == subject and each is not line
    ]
    elsewhere = f" Kappa elsewhere: {'; '.join(others)}." if others else ""
    return (
        f"{opening} the built-in judge. Agreement with people on {int(line['n']):,} replies "
        f"({line['data']}): kappa {kappa} ({low} to {high}), sensitivity {found}, specificity "
        f"{spared}.{domain}{elsewhere}"
    )


def judge_label(verdict: str, judge: str) -> str:
    """The same in a few words, to stand beside one row's verdict."""
    line = _headline(_SUBJECTS.get(verdict, verdict), judge)
    if line is None:
        return f"{judge}, not validated"
    return f"built-in judge, kappa {float(line['kappa']):.2f} with people"


def judge_notes(rows: pd.DataFrame, column: str, subject: str) -> list[str]:
    """A note for each judge that this column names in these rows."""
    judges = rows[column].dropna().unique() if column in rows else ()
    return [judge_note(subject, judge) for judge in judges]


def judge_caveat(column: str, subject: str) -> Callable[[pd.DataFrame], str]:
    """Those notes as the caveat of a metric."""
    return lambda rows: "\n".join(judge_notes(rows, column, subject))


def verdict_notes(rows: pd.DataFrame, verdict: str) -> list[str]:
    """A note for each judge that gave this verdict in these rows."""
    return judge_notes(rows, f"{verdict}_by", _SUBJECTS[verdict])


def verdict_caveat(verdict: str) -> Callable[[pd.DataFrame], str]:
    """Those notes as the caveat of a metric that rests on this verdict."""
    return judge_caveat(f"{verdict}_by", _SUBJECTS[verdict])


def rubric_notes(rows: pd.DataFrame, rubric: Rubric) -> list[str]:
    """A note for each model that rated these rows on the rubric."""
    return judge_notes(rows, rubric.judge_column, f"the {rubric.name} rubric")


def is_judge_note(message: str) -> bool:
    """Whether a warning is one of these notes, which belong under every result that follows."""
    return " is judged by " in message or message == judge_note("", KEY_MATCH)


def _headline(subject: str, judge: str) -> dict[str, Any] | None:
    if judge != BUILTIN:
        return None
    lines = [e for e in measured_agreement() if (e["verdict"], e["judge"]) == (subject, judge)]
    return max(lines, key=lambda line: line["headline"] == "True", default=None)
