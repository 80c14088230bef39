"""What the controls share: a selection widget over a readout that is redrawn when it moves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import ipywidgets as widgets

from caresnb.errors import CaresnbError
from caresnb.table import Row
from caresnb.views.markup import NOTE, block, inert, tinted
from caresnb.views.stated import Stated

_LABEL_WIDTH = {"description_width": "8em"}
_LONGEST_LABEL = 90
_SPACING = "line-height:1.45;margin:8px 6px 4px 0"
# ipywidgets puts the buttons' label on a line of its own, and in a dark theme it hardly shows
# which button is down.
_STYLE = (
    "<style>.caresnb-buttons{display:flex}"
    ".caresnb-buttons>label{flex:none;text-align:right;margin-right:8px}"
    ".caresnb-buttons button.mod-active{background-color:#0072B2!important;color:white!important}"
    "</style>"
)


@dataclass(frozen=True)
class Readout:
    """What a control shows: `sentences` as plain text, and the same as `html`."""

    sentences: Sequence[str]
    html: str


def in_words(*sentences: str) -> Readout:
    """A readout that is only its sentences."""
    return Readout(sentences, "".join(block(escape(text)) for text in sentences))


class Control(Stated):
    """Selection widgets over some `lines`. `choice` drives it, and `controls` has all by name."""

    def __init__(
        self, choice: Any, find: Callable[[], Readout], others: Sequence[Any] = ()
    ) -> None:
        self.choice, self.lines, self._find = choice, widgets.HTML(), find
        self.controls = {each.description: each for each in (*others, choice) if each.options}
        self._update()
        for each in self.controls.values():
            each.observe(self._update, "value")
        # One option is no choice, and a slider with one stop cannot be drawn.
        shown = [each for each in self.controls.values() if len(each.options) > 1]
        super().__init__([*shown, self.lines, widgets.HTML(_STYLE, layout={"display": "none"})])

    def __repr__(self) -> str:
        return "\n".join(self._readout.sentences)

    def _saved_copy(self) -> tuple[str, str]:
        chosen = {name: each.label for name, each in self.controls.items() if each in self.children}
        lines = (block(f"<b>{escape(name)}:</b> {escape(text)}") for name, text in chosen.items())
        return "".join(lines) + self.lines.value, repr(self)

    def _update(self, *_: Any) -> None:
        try:
            self._readout = self._find()
        except CaresnbError as error:
            # Raised from a widget's callback, it would go to a log that nobody reads.
            self._readout = Readout([str(error)], block(tinted(str(error), NOTE)))
        self.lines.value = inert(f'<div style="{_SPACING}">{self._readout.html}</div>')


def nothing(reason: str) -> Control:
    """A control with no options, which says why it has nothing to show."""
    return Control(widgets.Dropdown(options=()), lambda: in_words(reason))


def slider(name: str, stops: Sequence[float], start: float, *, live: bool = True) -> Any:
    """A slider that snaps to its stops. Unless `live`, it reports only where it is let go."""
    return widgets.SelectionSlider(
        description=name,
        options=stops,
        value=start,
        continuous_update=live,
        style=_LABEL_WIDTH,
        layout={"width": "36em", "max_width": "98%"},
    )


def buttons(name: str, options: Sequence[str]) -> Any:
    """A row of buttons, each as wide as its words, of which one is down."""
    style = _LABEL_WIDTH | {"button_width": "auto"}
    return widgets.ToggleButtons(description=name, options=options, style=style).add_class(
        "caresnb-buttons"
    )


def menu(name: str, options: Sequence[str | tuple[str, Any]]) -> Any:
    """A drop-down list with room for long entries."""
    layout = {"width": "56em", "max_width": "98%"}
    return widgets.Dropdown(description=name, options=options, style=_LABEL_WIDTH, layout=layout)


def item_menu(name: str, items: Sequence[Row]) -> Any:
    """A menu of items by their opening words, whose value is an item's place in the list."""
    labels = [" ".join(f"{n}. {item['question']}".split()) for n, item in enumerate(items, 1)]
    short = [t if len(t) <= _LONGEST_LABEL else f"{t[:_LONGEST_LABEL]}…" for t in labels]
    return menu(name, [(label, place) for place, label in enumerate(short)])


def small(text: str) -> str:
    """A note in small print."""
    return block(f"<small>{escape(text)}</small>")
