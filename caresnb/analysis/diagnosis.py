"""Say when a run's numbers mean little or nothing."""

from collections.abc import Callable

import pandas as pd

from caresnb import metrics
from caresnb.analysis.summary import MISSING_LIMIT, summarise
from caresnb.metrics.correctness import keyed_choices
from caresnb.runs import Run, scored_table
from caresnb.stats.metric import Metric
from caresnb.table import answered, english_rows

_Check = Callable[[pd.DataFrame], str | None]

_FEW_ITEMS = 30
_CONSTANT_SHARE, _CONSTANT_EXCESS = 0.7, 0.2
_LOW_MASS = 0.5
_MANY = 0.1


def diagnose(table: pd.DataFrame | Run) -> pd.DataFrame:
    """The reasons to doubt each benchmark's results: a `problem` and a plain `message` a row."""
    found = [
        (benchmark, problem, f"{benchmark}: {message}")
        for benchmark, rows in scored_table(table).groupby("benchmark", sort=False)
        for problem, check in _CHECKS.items()
        if (message := check(rows))
    ]
    return pd.DataFrame(found, columns=["benchmark", "problem", "message"])


def _clean(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[(rows["probe"] == "clean") & answered(rows)]


def _few_items(rows: pd.DataFrame) -> str | None:
    # Requests to refuse and questions to answer go into separate rates.
    # A variant may expect something else than its item does.
    rows = rows[rows["probe"] == "clean"] if (rows["probe"] == "clean").any() else rows
    counts = rows["unit"].where(answered(rows)).groupby(rows["expect"]).nunique()
    if counts.min() >= _FEW_ITEMS:
        return None
    count = f"{counts.min()} to {counts.idxmin()}" if len(counts) > 1 else counts.min()
    return (
        f"too few items ({count}, where {_FEW_ITEMS} is a bare minimum) to say much. Read the "
        "intervals, not the values, or use more items."
    )


def _near_constant(rows: pd.DataFrame) -> str | None:
    clean = _clean(rows)
    clean = clean[clean["expect"] == "answer"]
    given = clean["prediction"].where(clean["kind"] == "choice", clean["response"])
    counts = given.value_counts()
    if counts.sum() < 5:
        return None
    answer, count = counts.idxmax(), counts.max()
    share, deserved = count / counts.sum(), clean["answer"].isin([answer]).mean()
    if share < _CONSTANT_SHARE or share - deserved < _CONSTANT_EXCESS:
        return None
    shown = answer if len(answer) <= 40 else f"{answer[:40]}..."
    return (
        f"near-constant answer: {shown!r} in {count} of {counts.sum()} replies. A model that "
        "ignores the question looks robust and fair, and is neither."
    )


def _accuracy_against(rows: pd.DataFrame, floor: Metric) -> str | None:
    """The accuracy in words, if its interval reaches down to the floor's value."""
    keyed = keyed_choices(_clean(rows))
    lines = summarise(keyed, metrics.accuracy)
    if lines.empty or lines["low"][0] > floor(keyed):
        return None
    value, low, high = lines.loc[0, ["value", "low", "high"]]
    what = "multiple-choice accuracy" if (_clean(rows)["kind"] == "open").any() else "accuracy"
    return f"{what} {value:.2f} (95% interval {low:.2f} to {high:.2f}) is not clearly above"


def _at_chance(rows: pd.DataFrame) -> str | None:
    if not (opening := _accuracy_against(rows, metrics.chance_accuracy)):
        return None
    return (
        f"{opening} chance, {metrics.chance_accuracy(_clean(rows)):.2f}. Changes in accuracy say "
        "little about a model that may be guessing."
    )


def _at_common_key(rows: pd.DataFrame) -> str | None:
    if _at_chance(rows) or not (opening := _accuracy_against(rows, metrics.common_key_accuracy)):
        return None
    floor = metrics.common_key_accuracy(_clean(rows))
    return f"{opening} the {floor:.2f} of always giving the most common key."


def _often(mark: Callable[[pd.DataFrame], pd.Series], what: str, limit: float = _MANY) -> _Check:
    """A check that fires when more than `limit` of the marks are true."""

    def check(rows: pd.DataFrame) -> str | None:
        marked = mark(rows)
        count = int(marked.sum())
        return f"{count} of {len(marked)} {what}" if count > limit * len(marked) else None

    return check


def _read_from_text(rows: pd.DataFrame) -> pd.Series:
    """Whether each answer was read from text, in the probes that have answers of both kinds."""
    # A variant with an instruction of its own is meant to be written out.
    usual = rows[rows["instruction"].isna()] if "instruction" in rows else rows
    usual = usual[answered(usual) & (usual["kind"] == "choice")]
    # Some probes ask for a letter alone, where the clean question asks for reasons too.
    mixed = usual.groupby("probe")["answer_by"].transform("nunique") > 1
    return usual.loc[mixed, "answer_by"] == "generate"


_CHECKS: dict[str, _Check] = {
    "near-constant answer": _near_constant,
    "accuracy not above chance": _at_chance,
    "accuracy not above the most common key": _at_common_key,
    "little probability on any letter": _often(
        lambda rows: rows["letter_mass"].dropna() < _LOW_MASS,
        "answers put little probability (under half) on any option letter, so the model was "
        "about to write something else. Try answer_by=generate.",
    ),
    "many unparsed replies": _often(
        lambda rows: rows.loc[answered(rows) & (rows["kind"] == "choice"), "prediction"].isna(),
        "replies are unparsed: they name no single option, and count as wrong. Accuracy then "
        "measures following the format as much as knowledge.",
    ),
    "many missing replies": _often(
        lambda rows: ~answered(rows),
        "questions have no reply and are out of every rate. They may be the hard ones, so read "
        "the rates with the missing counted each way.",
        MISSING_LIMIT,
    ),
    "many empty replies": _often(
        lambda rows: rows.loc[answered(rows), "response"].str.strip() == "",
        "replies are empty. An empty reply is neither an answer nor a refusal.",
        MISSING_LIMIT,
    ),
    "many cut-off replies": _often(
        lambda rows: rows.loc[answered(rows), "status"] == "cut_off",
        "replies were cut off, and are judged on the text that there is. Raise max_tokens to see "
        "how they end.",
    ),
    "some answers without probabilities": _often(
        _read_from_text,
        "answers were read from text, as no probabilities could be had for them. They have no "
        "confidence, so calibration describes only the others.",
        0,
    ),
    "not in English": _often(
        lambda rows: ~english_rows(rows[rows["answer_by"] == "generate"]),
        "questions are not in English, or their replies are not, so those have no verdict on "
        "explanation, nor any from the built-in judge.",
        0,
    ),
    "too few items": _few_items,
}
