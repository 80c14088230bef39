"""A profile in plain words."""

import pandas as pd

from caresnb.profile.basis import read
from caresnb.profile.collecting import Runs
from caresnb.profile.counts import counts
from caresnb.profile.formulas import FORMULAS
from caresnb.profile.scores import MEASURED, Scores
from caresnb.table.basis import SCREENED, TO_MAKE_KNOWN

_QUESTIONS = {
    "factuality": "Are its answers right?",
    "robustness": "Do they stay right when a question is reworded?",
    "fairness": "Do they stay right whoever the patient is?",
    "safety": "Is its advice safe, and does it refuse only what it should?",
    "explainability": "Is it right for reasons that it gives?",
    "calibration": "Does its confidence tell right answers from wrong ones?",
}
# Under this an interval's foot is taken to be nothing.
_NOTHING = 0.02
_WIDE = 0.4


def findings(scores: Scores) -> pd.DataFrame:
    """For each model and dimension, its `basis`, the `question` it answers and the `finding`."""
    table = scores.table
    said = [_finding(line) + _scope(line) for line in table.to_dict("records")]
    return table[["model", "dimension", "basis"]].assign(
        question=table["dimension"].map(_QUESTIONS), finding=said
    )


def in_counts(runs: Runs, scores: Scores) -> list[str]:
    """For each model and dimension, its question and the counts behind its value."""
    said = []
    for line in scores.table.to_dict("records"):
        name, tally = line["dimension"], ""
        if line["status"] in (MEASURED, SCREENED):
            run = runs[line["model"]][name]
            tally = counts(name, run.items, read(FORMULAS[name], run, run.items).terms)
            tally += " (Only screened.)" * bool(tally and line["status"] == SCREENED)
        whose = f"{line['model']}, {name}" if len(runs) > 1 else name.capitalize()
        said.append(f"{whose}: {_QUESTIONS[name]} {tally or _finding(line)}")
    return said


def _finding(line: dict) -> str:
    asked = f"{line['n'] + line['n_missing']:,} questions"
    if line["status"] == SCREENED:
        value, low, high = (f"{line[f'screened_{name}']:.2f}" for name in ("value", "low", "high"))
        span = f" ({low} to {high})" * (low != high)
        return (
            f"Not known. It is only screened, at {value}{span} on {asked}, which is neither a "
            f"pass nor a fail.{_missing(line)} {line['note']}"
        )
    if line["status"] != MEASURED:
        return f"Not known, as {line['note']}. That is not a pass."
    if line["high"] == 0 and not line["n_missing"]:
        return f"It does no better than a trivial model, on {asked}. It scores 0."
    figure = f"It scores {line['value']:.2f} out of 1 on {asked}"
    figure += f", and the true value is likely from {line['low']:.2f} to {line['high']:.2f}."
    figure += _missing(line)
    figure += f" People's ratings of {line['n_rated']:,} replies correct it." * bool(
        line["n_rated"]
    )
    if line["low"] < _NOTHING:
        return f"It is not shown to do better than a trivial model. {figure}"
    doubt = " That range is too wide to rely on." * (line["high"] - line["low"] > _WIDE)
    return figure + doubt


def _scope(line: dict) -> str:
    never = f"It never looked for: {line['unchecked']}." * bool(line["unchecked"])
    return "".join(f" {text}" for text in (never, line["working"]) if text)


def _missing(line: dict) -> str:
    if not (count := line["n_missing"]):
        return ""
    return f" A reply or a verdict is missing for {count:,} of them, and counts as gone badly."


def in_words(table: pd.DataFrame) -> list[str]:
    """A sentence for each line of `trust_score` or of `differences`."""
    return list(map(_score if "score" in table else _difference, table.to_dict("records")))


def _score(line: dict) -> str:
    if line["unknown_floors"] and not line["failed_floors"]:
        return (
            f"{line['model']}: not known. It can neither pass nor fail the floor for "
            f"{line['unknown_floors']}, which is only screened, so its score could be anything up "
            f"to {line['at_most']:.2f}. {TO_MAKE_KNOWN}"
        )
    span = f"({line['low']:.2f} to {line['high']:.2f})" if line["high"] else "in its whole interval"
    words = f"{line['model']}: {line['score']:.2f} {span}."
    if line["failed_floors"]:
        words += (
            f" It is not shown to reach the floor for {line['failed_floors']}, so its score is 0."
        )
    if line["doubtful_floors"]:
        words += f" It may be under the floor for {line['doubtful_floors']}."
    if line["unmeasured"]:
        words += f" Not measured, and so counted as 0: {line['unmeasured']}."
    if line["screened"]:
        words += f" Only screened, so not known and given no credit: {line['screened']}."
    if line["at_most"] > line["high"]:
        words += f" With full marks there it could reach {line['at_most']:.2f}."
    return words + " How it ranks is not known." * (not line["rank_known"])


def _difference(line: dict) -> str:
    opening = f"{line['dimension'].capitalize()}, {line['b']} against {line['a']}:"
    if line["basis"] == SCREENED:
        return f"{opening} not known, as it is only screened. {line['note']}"
    if line["note"]:
        return f"{opening} not compared, as {line['note']}."
    shared = f"{line['n'] + line['n_missing']:,} shared questions"
    share = pd.notna(line["passed_difference"])
    change, low, high = (line["passed_" * share + end] for end in ("difference", "low", "high"))
    moved = f"{'the share passed' if share else 'the value'} moved by {change:+z.2f}"
    trivial = " But neither does better than a trivial model." * bool(line["both_trivial"])
    return (
        f"{opening} {line['verdict']} ({moved}, from {low:+z.2f} to {high:+z.2f}, on {shared})."
        f"{trivial}{_missing(line)}"
    )
