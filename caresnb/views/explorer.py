"""A widget for reading the answers behind the numbers."""

from typing import Any

import ipywidgets as widgets
import pandas as pd

from caresnb.errors import CaresnbError, require_one_of
from caresnb.runs import Run, scored_table
from caresnb.table import facets, to_rows
from caresnb.views.cards import item_html
from caresnb.views.selection import ORDERS, failures, select


def explore(
    table: pd.DataFrame | Run, *, failed: pd.Series | None = None, order: str = ORDERS[0]
) -> "Explorer":
    """A widget that opens on a scored table's failures, with filters and a search.

    `failed` marks the rows that count as failures, in place of any wrong answer, flip or misplaced
    refusal. The rows on view are in the widget's `selection`.
    """
    require_one_of("order", order, ORDERS)
    rows = scored_table(table)
    if failed is None:
        return Explorer(rows, failures(rows), order)
    labels = (table.items if isinstance(table, Run) else table).index
    if isinstance(failed, pd.Series) and not failed.index.equals(labels):
        # As in pandas' own indexing, a mark belongs to the row with its label.
        fits = failed.index.is_unique and labels.isin(failed.index).all()
        failed = failed.loc[labels] if fits else pd.Series([])
    if len(failed) != len(rows):
        raise CaresnbError(
            "`failed` must hold True or False for each row of the table, under the same index."
        )
    marks = pd.Series(failed).astype("boolean").fillna(False).astype(bool)
    return Explorer(rows, marks.set_axis(rows.index), order)


class Explorer(widgets.VBox):
    """Filters above one item at a time. `controls` holds the input widgets by name."""

    def __init__(self, table: pd.DataFrame, failed: pd.Series, order: str) -> None:
        self._table, self._failed = table, failed
        varied = [name for name in ("benchmark", "probe", "status") if table[name].nunique() > 1]
        self._columns = varied + facets(table)
        self.controls = {
            "show": _dropdown("show", ["failures", "the rest", "everything"]),
            "order": _dropdown("order", ORDERS, value=order),
            "search": widgets.Text(description="search", placeholder="question, reply or id"),
        }
        self.filters = {name: _filter(name, table[name]) for name in self._columns}
        self._place = 0
        self.previous = widgets.Button(description="Previous", icon="arrow-left")
        self.next = widgets.Button(description="Next", icon="arrow-right")
        self.position, self.card = widgets.Label(), widgets.HTML()
        inputs = [*self.controls.values(), *self.filters.values()]
        for control in inputs:
            control.observe(self._filter, "value")
        self.previous.on_click(lambda _: self._go(self._place - 1))
        self.next.on_click(lambda _: self._go(self._place + 1))
        self._filter()
        super().__init__(
            [
                widgets.HBox(inputs, layout={"flex_flow": "row wrap"}),
                widgets.HBox([self.previous, self.next, self.position]),
                self.card,
            ]
        )

    def __repr__(self) -> str:
        # What a saved notebook shows where there is no kernel.
        return "The explorer needs a running kernel: run this notebook in JupyterLab to use it."

    def _filter(self, *_: Any) -> None:
        table, show = self._table, self.controls["show"].value
        if show != "everything":
            table = table[self._failed == (show == "failures")]
        values = {name: box.value for name, box in self.filters.items() if box.value is not None}
        search, order = self.controls["search"].value, self.controls["order"].value
        self.selection = select(table, values, search, order)
        self._go(0)

    def _go(self, place: int) -> None:
        count = len(self.selection)
        self._place = place = max(0, min(place, count - 1))
        self.previous.disabled, self.next.disabled = place == 0, place >= count - 1
        total = f"({len(self._table):,} rows in all, {self._failed.sum():,} failures)"
        self.position.value = f"{min(place + 1, count):,} of {count:,} {total}"
        rows = to_rows(self.selection.iloc[place : place + 1])
        self.card.value = item_html(rows[0], self._table) if rows else "No row matches."


def _dropdown(name: str, options: Any, **more: Any) -> widgets.Dropdown:
    return widgets.Dropdown(description=name, options=options, **more)


def _filter(name: str, values: pd.Series) -> widgets.Dropdown:
    present = sorted(values.astype("string").dropna().unique())
    return _dropdown(name, [("any", None), *((value, value) for value in present)])
