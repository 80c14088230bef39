"""A page of the selected rows as a list, with buttons to step through them."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets
import numpy as np

from caresnb.explorer.pages import lines
from caresnb.views.markup import inert

PAGE = 8
Describe = Callable[[list[int], int], list[str]]


class Pager:
    """`describe` gives a page's header and lines, and `on_move` is told which row is open.

    A row has its own `previous` and `next`, so clicks that wait for the kernel pass over no row.
    """

    def __init__(self, describe: Describe, on_move: Callable[[int | None], None]) -> None:
        self._describe, self._on_move = describe, on_move
        #: The selected rows' places in the table, in their order.
        self.places = np.zeros(0, dtype=int)
        # The same, and the open row even if it has just ceased to be selected.
        self._shown = self.places
        self._at, self._filling = 0, False
        self.header, self.position = widgets.HTML(layout={"margin": "0 2px"}), widgets.HTML()
        self.list = widgets.Select(rows=PAGE, layout={"width": "auto"}, tooltip="rows")
        self.list.add_class("caresnb-list").observe(self._clicked, "index")
        self._steps, self._wide = widgets.HBox(), widgets.Layout(width="96px")
        self._new_steps()
        self.page_back = self._page_button(-1, tooltip="Page back", icon="angle-double-left")
        self.page_on = self._page_button(1, tooltip="Page on", icon="angle-double-right")
        self.page = widgets.BoundedIntText(1, min=1, tooltip="page", layout={"width": "64px"})
        self.page.observe(self._turned, "value")
        self._pages = widgets.HTML()
        steps = [self._steps, self.position, widgets.Box(layout={"flex": "1"})]
        steps += [self.page_back, widgets.HTML("page"), self.page, self._pages, self.page_on]
        self.buttons = widgets.HBox(steps, layout={"align_items": "center"})

    @property
    def place(self) -> int | None:
        """The open row's place in the table."""
        return int(self._shown[self._at]) if len(self._shown) else None

    def select(self, places: np.ndarray, with_open: np.ndarray | None = None) -> None:
        """List other rows, and open the first.

        With `with_open`, the same rows and the open one, that row stays listed until it is left.
        """
        self.places, place = places, self.place
        self._shown = places if with_open is None else with_open
        self._open(0 if with_open is None or place is None else self._number(place))

    def go(self, at: int) -> None:
        """Open the listed row with this number, counting from 0."""
        if not len(self._shown):
            return
        place = self._shown[max(0, min(at, len(self._shown) - 1))]
        if place in self.places:
            self._shown = self.places
        self._open(self._number(place))

    def _number(self, place: int) -> int:
        return int(np.flatnonzero(self._shown == place)[0])

    def _open(self, at: int) -> None:
        self._at, count = at, len(self._shown)
        # The old row's boxes must have gone before anything says that another row is open.
        self._on_move(self.place)
        start, pages = at - at % PAGE, max(1, -(-count // PAGE))
        on_page = self._shown[start : start + PAGE].tolist()
        header, *texts = self._describe(on_page, start + 1) or [""]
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
        if self.place != self._steps_from:
            self._new_steps()
        self.previous.disabled, self.next.disabled = at == 0, at >= count - 1
        self.page_back.disabled, self.page_on.disabled = start == 0, start + PAGE >= count
        leaving = " <small>(this row no longer matches)</small>" * (count > len(self.places))
        self.position.value = lines([f"<b>{min(at + 1, count):,} of {count:,}</b>{leaving}"])
        self._pages.value = f"of {pages:,}"

    def _new_steps(self) -> None:
        self._steps_from = self.place
        self.previous = widgets.Button(description="Previous", icon="arrow-left", layout=self._wide)
        self.next = widgets.Button(description="Next", icon="arrow-right", layout=self._wide)
        self.previous.on_click(partial(self._step, self.place, -1))
        self.next.on_click(partial(self._step, self.place, 1))
        self._steps.children = [self.previous, self.next]

    def _step(self, place: int | None, step: int, _: Any) -> None:
        if place is not None and place in self._shown:
            self.go(self._number(place) + step)

    def _page_button(self, step: int, **looks: str) -> widgets.Button:
        button = widgets.Button(**looks, layout={"width": "36px"})
        button.on_click(lambda _: self.go((self._at // PAGE + step) * PAGE))
        return button

    def _clicked(self, change: Any) -> None:
        if not self._filling and change.new is not None:
            self.go(self._at - self._at % PAGE + change.new)

    def _turned(self, change: Any) -> None:
        if not self._filling:
            self.go((change.new - 1) * PAGE)
