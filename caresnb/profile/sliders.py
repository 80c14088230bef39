"""Sliders for the weights and floors of the trust score."""

from html import escape
from typing import Any

import ipywidgets as widgets

from caresnb.errors import CaresnbError
from caresnb.profile.collecting import DIMENSIONS
from caresnb.profile.scores import Scores
from caresnb.profile.weighing import (
    ILLUSTRATIVE,
    PRESETS,
    Numbers,
    read_floors,
    read_numbers,
    trust_score,
)
from caresnb.profile.words import in_words
from caresnb.views.controls.base import Stated
from caresnb.views.markup import block, inert

_GUIDE = "Each dimension has a <b>weight</b> in the mean, and a <b>floor</b> that it must reach."


def weight_sliders(
    scores: Scores, weights: Numbers = "equal", floors: Numbers | None = None
) -> "WeightSliders":
    """A widget that ranks the models afresh as their weights and floors are moved."""
    return WeightSliders(scores, read_numbers("weights", weights), read_floors(weights, floors))


class WeightSliders(Stated):
    """`weights` and `floors` hold the sliders by dimension, and `presets` the buttons by name."""

    def __init__(self, scores: Scores, weights: dict[str, float], floors: dict[str, float]) -> None:
        self._scores = scores
        most = max(5.0, *weights.values())
        self.weights = {name: _slider(name, value, most, 0.5) for name, value in weights.items()}
        self.floors = {name: _slider("floor", value, 1, 0.05) for name, value in floors.items()}
        self.presets = {name: widgets.Button(description=name) for name in PRESETS}
        self.lines = widgets.HTML()
        for slider in (*self.weights.values(), *self.floors.values()):
            slider.observe(self._update, "value")
        for button in self.presets.values():
            button.on_click(self._preset)
        self._update()
        wrapping = {"flex_flow": "row wrap"}
        rows = [
            widgets.HBox([self.weights[n], self.floors[n]], layout=wrapping) for n in DIMENSIONS
        ]
        note = widgets.HTML(block(_GUIDE) + block(f"<small>{ILLUSTRATIVE}</small>"))
        super().__init__([widgets.HBox(list(self.presets.values())), note, *rows, self.lines])

    def __repr__(self) -> str:
        # What a saved notebook shows where there is no kernel.
        return "\n".join(self._sentences())

    def _preset(self, button: widgets.Button) -> None:
        for what, sliders in (("weights", self.weights), ("floors", self.floors)):
            for name, value in read_numbers(what, button.description).items():
                sliders[name].value = value

    def _sentences(self) -> list[str]:
        weights, floors = (
            {n: s.value for n, s in each.items()} for each in (self.weights, self.floors)
        )
        try:
            return in_words(trust_score(self._scores, weights, floors))
        except CaresnbError as error:
            return [str(error)]

    def _update(self, *_: Any) -> None:
        self.lines.value = inert("".join(block(escape(text)) for text in self._sentences()))


def _slider(name: str, value: float, most: float, step: float) -> widgets.FloatSlider:
    looks = {"style": {"description_width": "100px"}, "layout": {"width": "360px"}}
    return widgets.FloatSlider(value, max=most, step=step, description=name, **looks)
