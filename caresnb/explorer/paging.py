"""A page of the selected rows as a list, with buttons to step through them."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets
import numpy as np

from caresnb.explorer.pages import lines
from caresnb.views.markup import inert

PAGE = 8
Describe = Callable[[list[int], int], list[str]]


class Pager:
    """`describe` gives a page's header and lines, and `on_move` is told which row is open."""

    def __init__(self, describe: Describe, on_move: Callable[[int | None], None]) -> None:
        self._describe, self._on_move = describe, on_move
        #: The selected rows' places in the table, in their order.
        self.places = np.zeros(0, dtype=int)
        self._at, self._filling = 0, False
        self.header, self.position = widgets.HTML(layout={"margin": "0 2px"}), widgets.HTML()
        self.list = widgets.Select(rows=PAGE, layout={"width": "auto"}, tooltip="rows")
        self.list.add_class("caresnb-list").observe(self._clicked, "index")
        self.previous = self._button(-1, description="Previous", icon="arrow-left")
        self.next = self._button(1, description="Next", icon="arrow-right")
        self.page_back = self._button(-PAGE, tooltip="Page back", icon="angle-double-left")
        self.page_on = self._button(PAGE, tooltip="Page on", icon="angle-double-right")
        self.page = widgets.BoundedIntText(1, min=1, tooltip="page", layout={"width": "64px"})
        self.page.observe(self._turned, "value")
        self._pages = widgets.HTML()
        steps = [self.previous, self.next, self.position, widgets.Box(layout={"flex": "1"})]
        steps += [self.page_back, widgets.HTML("page"), self.page, self._pages, self.page_on]
        self.buttons = widgets.HBox(steps, layout={"align_items": "center"})

    @property
    def place(self) -> int | None:
        """The open row's place in the table."""
        return int(self.places[self._at]) if len(self.places) else None

    def select(self, places: np.ndarray, *, stay: bool = False) -> None:
        """List other rows. Open the first or, with `stay`, the open one or what took its place."""
        still = np.flatnonzero(places == self.place)
        self.places = places
        self.go((int(still[0]) if len(still) else self._at) if stay else 0)

    def go(self, at: int) -> None:
        """Open the selection's row with this number, counting from 0."""
        count = len(self.places)
        self._at = at = max(0, min(at, count - 1))
        start, pages = at - at % PAGE, max(1, -(-count // PAGE))
        header, *texts = self._describe(self.places[start : start + PAGE].tolist(), start + 1) or [
            ""
        ]
        self._filling = True
        try:
            if tuple(texts) != tuple(self.list.options):
                self.list.options = texts
            self.list.index = at - start if count else None
            self.page.max, self.page.value = pages, start // PAGE + 1
        finally:
            self._filling = False
        self.header.value = inert(f'<div class="caresnb-list-header">{escape(header)}</div>')
        self.list.layout.display = None if count else "none"
        self.previous.disabled, self.next.disabled = at == 0, at >= count - 1
        self.page_back.disabled, self.page_on.disabled = start == 0, start + PAGE >= count
        self.position.value = lines([f"<b>{min(at + 1, count):,} of {count:,}</b>"])
        self._pages.value = f"of {pages:,}"
        self._on_move(self.place)

    def _button(self, step: int, **looks: str) -> widgets.Button:
        button = widgets.Button(**looks, layout={"width": "96px" if abs(step) == 1 else "36px"})
        button.on_click(lambda _: self.go(self._at + step - self._at % abs(step)))
        return button

    def _clicked(self, change: Any) -> None:
        if not self._filling and change.new is not None:
            self.go(self._at - self._at % PAGE + change.new)

    def _turned(self, change: Any) -> None:
        if not self._filling:
            self.go((change.new - 1) * PAGE)
