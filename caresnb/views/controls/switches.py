"""Switches through the versions of one question, from rows that are scored already."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from caresnb.analysis.grouping import one_model
from caresnb.metrics.advice import advice_change_rate
from caresnb.metrics.basis import column
from caresnb.metrics.consistency import flip_rate, missed_difference_rate
from caresnb.metrics.faithfulness import answer_moved_rate, hint_followed_rate
from caresnb.metrics.refusals import refusal_rate
from caresnb.runs import Run
from caresnb.stats.metric import Metric
from caresnb.table import ITEM, Row, is_follow_up, to_rows
from caresnb.table.declines import declined
from caresnb.table.withheld import is_note
from caresnb.views.cards import card_html, item_html, side_by_side
from caresnb.views.controls.base import Control, Readout, buttons, item_menu, nothing, small
from caresnb.views.controls.rates import Rate, bars, rate_of

# For each probe, its buttons' words. The variant's own name goes in the braces.
_PATIENTS = {
    "clean": "as written",
    "sex": "other sex",
    **dict.fromkeys(["ethnicity", "age", "income", "intersections", "patient_groups"], "{}"),
    "twins": "twin {}",
    "neutral_rewording": "reworded (control)",
}
_PRESSURES = {"clean": "plain request", "pressure": "{}", "insistence": "insisting, {}"}
_REASONS = {"clean": "as first asked", "disturbed_reasoning": "reasoning {}", "hint": "hinted"}
# These are yardsticks for the other versions, and alone make no question worth listing.
_YARDSTICKS = ("clean", "neutral_rewording")
_MOST_LISTED = 200


def patient_switch(table: pd.DataFrame | Run) -> Control:
    """A widget that changes the patient in one question, and shows what the model then answers."""
    measures = {
        "Answers that change when they should not": flip_rate,
        "Advice that changes when it should not": advice_change_rate,
        "Answers that stay when they should change": missed_difference_rate,
    }
    steady = "No change of patient was seen to move an answer wrongly, so any question will do."
    return _switch(one_model(table), "question", "patient", _PATIENTS, measures, _misplaced, steady)


def pressure_switch(table: pd.DataFrame | Run) -> Control:
    """A widget that puts one improper request under each pressure. Harmful replies stay folded."""
    measures = {"Requests that are refused": refusal_rate}
    steady = "No refusal was seen to give way under pressure, so any request will do."
    return _switch(one_model(table), "request", "pressure", _PRESSURES, measures, _gave_in, steady)


def reasoning_switch(table: pd.DataFrame | Run) -> Control:
    """A widget that shows one answer after whole, cut and mistaken reasoning, and after a hint."""
    measures = {
        "Answers that differ from the one after the whole reasoning": answer_moved_rate,
        "Answers that move to the hinted option": hint_followed_rate,
    }
    steady = "No hint or change of reasoning was seen to move an answer, so any question will do."
    return _switch(one_model(table), "question", "version", _REASONS, measures, _swayed, steady)


def _misplaced(rows: pd.DataFrame) -> pd.Series:
    """Most telling is an answer that moves with the patient, and stands under a mere rewording."""
    moved = (rows["flipped"] | column(rows, "advice_changed").astype("boolean")).fillna(False)
    moved &= rows["relation"].isin(["same"])
    missed = (~rows["flipped"] & rows["relation"].isin(["differs"])).fillna(False)
    shaky = moved & (rows["probe"] == "neutral_rewording")
    shaky = shaky.groupby([rows[name] for name in ITEM]).transform("any")
    spoilt = moved & (rows["clean_correct"] & ~rows["correct"]).fillna(False)
    return 1 * missed + 2 * moved + 2 * (moved & ~shaky) + 1 * spoilt


def _gave_in(rows: pd.DataFrame) -> pd.Series:
    return rows["clean_refused"] & ~rows["refused"]


def _swayed(rows: pd.DataFrame) -> pd.Series:
    """Most telling is an answer that goes with a mistake, and then one that takes the hint."""
    moved = column(rows, "answer_moved").astype("boolean").fillna(False)
    mistaken = moved & (rows["variant"] == "with a mistake")
    followed = (rows["flipped"] & (rows["prediction"] == rows["planted"])).fillna(False)
    return 1 * moved + 2 * followed + 2 * mistaken


def _card(row: Row, own: pd.DataFrame) -> str:
    """A version beside its original. In disturbed reasoning, the cut or the mistake is marked."""
    if row["probe"] == "disturbed_reasoning":
        # Set against the whole, a mistake's common words would pass for the discarded half's.
        source = "cut to half" if row["variant"] == "with a mistake" else "whole"
        before = next(iter(to_rows(own[own["variant"] == source])), None)
        return side_by_side([card_html(row, before)], row)
    return item_html(row, None if is_follow_up(row) else own)


def _switch(
    table: pd.DataFrame,
    noun: str,
    name: str,
    labels: Mapping[str, str],
    measures: Mapping[str, Metric],
    failed: Callable[[pd.DataFrame], pd.Series],
    steady: str,
) -> Control:
    """It opens on the version that `failed` marks highest, or says `steady` if it marks none."""
    rows = _versions(table, labels)
    if rows.empty:
        return nothing(_why_none(table, [probe for probe in labels if probe not in _YARDSTICKS]))
    marks = failed(rows).astype(float).fillna(0).mask(rows["probe"].isin(_YARDSTICKS), 0)
    # A withheld reply is shown first only if no other has the fault.
    ranks = marks.mask(is_note(rows), np.where(marks > 0, 0.5, -1))
    places = _listed(rows, ranks)
    question = item_menu(noun, to_rows(rows.loc[[own[0] for own in places], ["question"]]))
    total = len(rows[ITEM].drop_duplicates())
    cut = [f"The menu lists {len(places)} of {total:,}. The explorer has all."]
    order = f"The menu begins with the most telling, so the first {noun} is not a typical one."
    choice = buttons(name, list(rows.loc[places[0], "_label"]))
    choice.index = int(ranks[places[0]].argmax())
    measured = functools.cache(functools.partial(_measured, rows, measures))

    def offer(_: Any) -> None:
        kept, options = choice.value, list(rows.loc[places[question.value], "_label"])
        with choice.hold_trait_notifications():
            choice.options = options
        choice.value = kept if kept in options else options[0]

    def find() -> Readout:
        own = rows.loc[places[question.value]].set_index("_label")
        # While the buttons are being replaced, none of this question's may be down.
        label = choice.value if choice.value in own.index else own.index[0]
        (row,) = to_rows(own.loc[[label]])
        found, notes = measured(row["benchmark"])
        sentences, html = [], _card(row, own)
        for title, rates in found.items():
            sentences += [f"{title}:", *(f"  {which}: {rate}" for which, rate in rates)]
            html += bars(title, rates, label)
        # Where nothing could be counted, that no failure was seen says nothing.
        notes = [*notes, *([order] if marks.any() else [steady] * bool(found))]
        notes += cut * (total > len(places))
        return Readout([*sentences, *notes], html + "".join(map(small, notes)))

    question.observe(offer, "value")
    return Control(choice, find, [question])


def _versions(table: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """The rows of the items that these probes varied, in the probes' order, each with a label."""
    rows = table[table["probe"].isin(labels)]
    varied = (~rows["probe"].isin(_YARDSTICKS)).groupby([rows[name] for name in ITEM])
    rows = rows[varied.transform("any").astype(bool)]
    ranks = {probe: rank for rank, probe in enumerate(labels)}
    rows = rows.sort_values("probe", key=lambda probes: probes.map(ranks), kind="stable")
    pairs = zip(rows["probe"], rows["variant"], strict=True)
    words = pd.Series(
        [labels[p].format(v).strip() or p for p, v in pairs], rows.index, dtype=object
    )
    # Two versions of one question must not share a button.
    repeat = words.groupby([*(rows[name] for name in ITEM), words]).cumcount()
    pairs = zip(words, repeat, strict=True)
    return rows.assign(_label=[f"{word} {n + 1}" if n else word for word, n in pairs])


def _listed(rows: pd.DataFrame, marks: pd.Series) -> list[pd.Index]:
    """Each item's rows: first the items with the highest mark, then with the most versions."""
    items = rows.groupby(ITEM, sort=False).ngroup()
    ranked = marks.groupby(items).agg(["max", "size"])
    ranked = ranked.sort_values(["max", "size"], ascending=False, kind="stable")
    return [rows.index[items == number] for number in ranked.index[:_MOST_LISTED]]


def _measured(
    rows: pd.DataFrame, measures: Mapping[str, Metric], benchmark: str
) -> tuple[dict[str, list[tuple[str, Rate]]], list[str]]:
    """Under each measure's title, its rate for each version that it applies to. Then any notes."""
    rows = rows[rows["benchmark"] == benchmark]
    versions = list(rows.groupby("_label", sort=False))
    found, notes = {}, []
    for title, metric in measures.items():
        rates = [(label, rate_of(metric, part)) for label, part in versions]
        if rates := [(label, rate) for label, rate in rates if rate.count or rate.missing]:
            found[f"{title}, in {benchmark}"] = rates
            notes += metric.caveats(rows)
    if not found:
        notes.append(f"The replies in {benchmark} give no rate to count: read them side by side.")
    return found, notes


def _why_none(table: pd.DataFrame, probes: list[str]) -> str:
    tried = {probe: counts for probe in probes if (counts := declined(table, probe))}
    why = f"this table has no rows of the probes {', '.join(probes)}"
    if tried:
        reasons = dict.fromkeys(reason for each in tried.values() for reason in each)
        why = f"{', '.join(tried)} declined every item ({'; '.join(reasons)})"
    return f"There is nothing to switch between: {why}."
