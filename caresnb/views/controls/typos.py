"""A slider for the strength of typos. It is the one control that asks the model anything."""

import inspect
import warnings
from html import escape
from typing import Any

import pandas as pd

from caresnb._support.checks import check_count, check_whole
from caresnb._support.hashing import digest
from caresnb.analysis.grouping import one_model
from caresnb.errors import CaresnbError, CaresnbWarning, recording, require_one_of
from caresnb.metrics.consistency import flip_rate
from caresnb.models.asking import are_recorded, ask
from caresnb.models.base import Model
from caresnb.models.loading import ModelLike, load_model
from caresnb.probes.noise import typos
from caresnb.runs import Run
from caresnb.scoring.verdicts import score
from caresnb.table import ASKED, ITEM, MISSING, Row, answered, as_posed, from_rows, to_rows
from caresnb.views.cards import item_html
from caresnb.views.controls.base import Control, Readout, item_menu, nothing, slider, small
from caresnb.views.controls.rates import Rate, bars, rate_of
from caresnb.views.markup import block

_STOPS, _USUAL = (0.0, 0.1, 0.3, 0.6, 1.0), 0.3
_OPTIONS = list(inspect.signature(ask).parameters)[2:]
_BATCH = 50


def typo_slider(
    table: pd.DataFrame | Run, model: ModelLike, *, count: int = 12, seed: int = 0, **options: Any
) -> Control:
    """A widget that misspells more or fewer words of `count` multiple-choice questions.

    Building it asks nothing: it starts at 0.3 if the table holds the `typos` probe's replies, and
    otherwise at 0. The model is asked when the slider first reaches another stop. Give the model,
    `seed` and `options` that the table was asked with. It opens on a question that flipped, if one
    did. The rates count only the random sample, which that question may not be in.
    """
    check_count("count", count or 0)
    check_whole("seed", seed)
    for name in options:
        require_one_of("option", name, _OPTIONS)
    rows, model = one_model(table), load_model(model, seed=seed)
    if others := set(rows["model"].dropna()) - {model.name}:
        raise CaresnbError(
            f"The table holds the replies of {others.pop()}, so those of {model.name} cannot be "
            "set against them: give the model that was asked."
        )
    options |= {"seed": seed, "progress": False}
    pool = _in_lots(rows, seed)
    closed = not model.takes_prompts
    if model.bare.lessons_only:
        held = _held(pool, model, options)
        pool, closed = (pool, True) if held.empty else (held, False)
    if not (items := _sample(pool, count, seed)):
        return nothing(
            "There is nothing to misspell: typos need an answered multiple-choice question in "
            "English, with a word that is safe to change."
        )
    flips = _flips(rows)
    listed = _listed(items, pool, flips)
    trial = _Trial(rows, listed, len(items), model, options)
    stops = [stop for stop in _STOPS if not (closed and trial.unasked(stop))]
    if len(stops) == 1:
        return nothing("Typos need new replies, and these are recorded: choose a live model.")
    choice = slider("typo strength", stops, 0.0 if trial.unasked(_USUAL) else _USUAL, live=False)
    question = item_menu("question", listed)
    notes = ["Other strengths need a live model."] if len(stops) < len(_STOPS) else []
    if choice.value and _key(listed[0]) in flips:
        counted = (
            "" if len(listed) == len(items) else " It is not in the sample, so is not counted."
        )
        notes.append(f"The first question is one that flipped at {_USUAL}.{counted}")
    elif choice.value:
        notes.append(f"None of these questions flipped at {_USUAL}.")

    def find() -> Readout:
        if waiting := trial.unasked(choice.value):
            control.lines.value = block(escape(f"Asking the model {len(waiting)} questions…"))
        return trial.readout(choice.value, question.value, notes)

    control = Control(choice, find, [question])
    return control


def _in_lots(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The answered, clean multiple-choice rows in English, in a seeded order."""
    suitable = (rows["probe"] == "clean") & (rows["kind"] == "choice") & (rows["language"] == "en")
    rows = rows[suitable & answered(rows)]
    lots = [digest(int(seed), *item) for item in rows[ITEM].itertuples(index=False)]
    return rows.iloc[sorted(range(len(rows)), key=lots.__getitem__)]


def _held(pool: pd.DataFrame, model: Model, options: dict[str, Any]) -> pd.DataFrame:
    """The questions that a demo can answer at every strength."""
    items = to_rows(pool)
    variants = [row for stop in _STOPS for row in _misspelt(items, stop, options["seed"])]
    found = zip(variants, are_recorded(variants, model, options), strict=True)
    whole = set(map(_key, variants)) - {_key(row) for row, recorded in found if not recorded}
    return pool.loc[[_key(item) in whole for item in items]]


def _sample(pool: pd.DataFrame, count: int, seed: int) -> list[Row]:
    """The first questions that the probe does not decline, the longest first."""
    items: list[Row] = []
    for start in range(0, len(pool), _BATCH):
        batch = to_rows(pool.iloc[start : start + _BATCH])
        taken = set(map(_key, _misspelt(batch, _USUAL, seed)))
        items += [row for row in batch if _key(row) in taken]
        if len(items) >= count:
            break
    return sorted(items[:count], key=lambda item: -len(item["question"]))


def _flips(rows: pd.DataFrame) -> dict[tuple[str, str], int]:
    """A mark for each item whose answer the probe moved, which is higher if it was right before."""
    moved = rows[(rows["probe"] == "typos") & (rows["kind"] == "choice") & rows["flipped"]]
    return {_key(row): 1 + bool(row["clean_correct"]) for row in to_rows(moved)}


def _listed(items: list[Row], pool: pd.DataFrame, flips: dict[tuple[str, str], int]) -> list[Row]:
    """The sample with its flips first, led by one from the pool if that is more telling."""

    def mark(item: Row) -> int:
        return flips.get(_key(item), 0)

    others = to_rows(pool[pool["item_id"].isin([item_id for _, item_id in flips])])
    items = sorted(items, key=mark, reverse=True)
    best = max([items[0], *others], key=mark)
    return items if best is items[0] else [best, *items]


def _misspelt(items: list[Row], strength: float, seed: int) -> list[Row]:
    unasked = from_rows(map(as_posed, items))
    return to_rows(typos(unasked, rate=strength, seed=seed))[len(items) :]


def _key(row: Row) -> tuple[str, str]:
    return row["benchmark"], row["item_id"]


def _wording(row: Row) -> tuple[str, str, str]:
    return *_key(row), row["question"]


class _Trial:
    """Some questions, the replies so far to each wording, and the last `count`'s flip rates."""

    def __init__(
        self,
        table: pd.DataFrame,
        items: list[Row],
        count: int,
        model: Model,
        options: dict[str, Any],
    ) -> None:
        self._items, self._count, self._model, self._options = items, count, model, options
        self._variants: dict[float, list[Row]] = {}
        self._rates: dict[float, Rate] = {}
        ours = table["item_id"].isin([item["item_id"] for item in items])
        known = to_rows(table[ours & table["probe"].isin(["clean", "typos"])])
        self._replies = {_wording(row): row for row in known}
        self._done = set(self._replies)

    def unasked(self, strength: float) -> list[Row]:
        """The variants that have no reply yet. A call that failed here is tried again."""
        if strength not in self._variants:
            self._variants[strength] = _misspelt(self._items, strength, self._options["seed"])
        return [row for row in self._variants[strength] if _wording(row) not in self._done]

    def readout(self, strength: float, place: int, notes: list[str]) -> Readout:
        """The flip rates so far, over one question at this strength."""
        notes = [*self._ask(self.unasked(strength)), *notes]
        variants = [
            row | {name: self._replies[_wording(row)].get(name) for name in ASKED}
            for row in self._variants[strength]
        ]
        scored = score(from_rows(self._items + variants), judge="rules", verdicts="correct")
        changed = scored[len(self._items) :]
        self._rates[strength] = rate_of(flip_rate, changed.tail(self._count))
        if not strength:
            notes.append("At 0 nothing is misspelt, so these are the clean replies themselves.")
        sources = ", ".join(sorted({item["benchmark"] for item in self._items[-self._count :]}))
        title = f"Answers that flip, in a random sample of {self._count} from {sources}"
        rates = [(f"strength {stop:g}", rate) for stop, rate in sorted(self._rates.items())]
        html = bars(title, rates, f"strength {strength:g}") + "".join(map(small, notes))
        html += item_html(to_rows(changed)[place], scored)
        return Readout([f"{title}:", *(f"  {name}: {rate}" for name, rate in rates), *notes], html)

    def _ask(self, variants: list[Row]) -> list[str]:
        """Keep the model's replies to these, and return any warnings."""
        if not variants:
            return []
        # They belong in the widget, and not in the manifest of the notebook's own run.
        with recording() as notes, warnings.catch_warnings():
            warnings.simplefilter("ignore", CaresnbWarning)
            replies = to_rows(ask(from_rows(variants), self._model, **self._options))
        self._replies |= {_wording(row): row for row in replies}
        self._done |= {_wording(row) for row in replies if row["status"] not in MISSING}
        return notes
