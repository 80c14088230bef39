"""The explorer itself: one selection drives the rates, the list, the item and the export."""

import os
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from caresnb._support.commands import quoted
from caresnb.errors import CaresnbError
from caresnb.explorer import pages
from caresnb.explorer.controls import FOUND, Filters
from caresnb.explorer.editing import Editors
from caresnb.explorer.exporting import export_questions
from caresnb.explorer.findings import Offered
from caresnb.explorer.paging import PAGE, Pager
from caresnb.explorer.pairing import Pairs
from caresnb.explorer.rates import LISTED, Rates
from caresnb.explorer.reasking import Live
from caresnb.explorer.rows import STRATUM, Rows
from caresnb.explorer.slices import worst_slices
from caresnb.explorer.style import STYLE
from caresnb.explorer.tagging import Tagging
from caresnb.explorer.tags import TagLog
from caresnb.table import Row
from caresnb.views.markup import BAD, GOOD, block, folded, tinted
from caresnb.views.stated import Stated

_TABS = ("Rows", "Weak slices", "Tag counts", "Export")
_SLICES, _SAVED_ITEMS, _LINE = 6, 3, 116
_EXPORT = (
    "Write the listed rows' questions, keys and tags, without the replies, as a .csv or .jsonl "
    "file. Any notebook takes it as <code>data</code>."
)


class Explorer(Stated):
    """What `caresnb.explore` returns. `controls` and `filters` hold its inputs by name."""

    def __init__(
        self,
        rows: Rows,
        labels: pd.Index,
        *,
        order: str,
        show: str,
        pairs: Pairs | None,
        findings: Offered,
        live: Live | None,
        log: TagLog | None,
    ) -> None:
        self._rows, self._labels, self._pairs = rows, labels, pairs
        self._findings = findings
        self._rates = Rates(rows, pairs)
        self._filters = Filters(rows, pairs, findings, order, show, self._refresh)
        self._tagging = Tagging(rows, log, lambda: self._refresh(stay=True))
        self._pager = Pager(self._listing, self._open)
        self._editors = Editors(rows, live)
        self.controls, self.filters = self._filters.controls, self._filters.columns
        self.position, self.card = self._pager.position, widgets.HTML()
        self._figures, self._cautions = widgets.HTML().add_class("caresnb-rates"), widgets.HTML()
        self._leads = widgets.VBox()
        tabs = [self._rows_tab(), self._leads, self._tagging.counts, self._export_tab()]
        self._tabs = widgets.Tab(tabs)
        for number, name in enumerate(_TABS):
            self._tabs.set_title(number, name)
        self._tabs.observe(self._tab_opened, "selected_index")
        self._refresh()
        heading = widgets.HTML(STYLE + pages.lines(self._heading()))
        above = [heading, self._filters, self._figures, self._cautions]
        super().__init__([*above, widgets.HTML(pages.reading_html(rows)), self._tabs])
        self.add_class("caresnb-explorer")

    @property
    def previous(self) -> widgets.Button:
        """The button that leads back from the open row."""
        return self._pager.previous

    @property
    def next(self) -> widgets.Button:
        """The button that leads on from the open row."""
        return self._pager.next

    @property
    def selection(self) -> pd.DataFrame:
        """The listed rows, of every page, in their order and under the table's own index."""
        places = self._pager.places
        return self._rows.table.iloc[places].set_axis(self._labels[places])

    @property
    def rates(self) -> pd.DataFrame:
        """The rates on view, with their intervals, for each benchmark and probe."""
        return self._measured.copy()

    @cached_property
    def slices(self) -> pd.DataFrame:
        """Every slice that the search for weak ones tried, the least likely to be luck first."""
        return worst_slices(self._rows)

    @property
    def tags(self) -> pd.DataFrame:
        """A line for each tag or note on the table's rows, as they are on disk now."""
        return self._tagging.table()

    def export(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the selection's questions as a .csv or .jsonl file that `caresnb.load` reads."""
        return self._export(path, overwrite)[0]

    def __repr__(self) -> str:
        return f"<explorer of {pages.title(self._rows, self._pairs)}>"

    def _heading(self) -> list[str]:
        title, meaning = pages.title(self._rows, self._pairs), pages.failures_are(self._rows)
        return [f"<b>{escape(title)}</b>", f"<small>{escape(meaning)}</small>"]

    def _saved_copy(self) -> tuple[str, str]:
        places = self._pager.places[:PAGE].tolist()
        title = pages.title(self._rows, self._pairs)
        shown = f"The first {len(places)} of {len(self._pager.places):,} listed rows"
        shown += f" ({self.controls['show'].value}):"
        texts = self._listing(places, 1)
        listed = block(
            escape("\n".join(text[:_LINE] + "…" * (len(text) > _LINE) for text in texts)),
            "font-family:monospace;font-size:12px;white-space:pre;overflow:auto",
        )
        items = [self._item(place) for place in places[:_SAVED_ITEMS]]
        cautions = pages.cautions_html(self._pairs, self._by_reply)
        parts = [
            pages.lines(self._heading()),
            *(block(shown), listed, *items[:1]),
            *(folded(f"Row {number} in full", item) for number, item in enumerate(items[1:], 2)),
            folded("Rates, with 95% intervals", self._figures.value + cautions),
        ]
        return "".join(parts), "\n".join([f"{title}.", shown, *texts])

    def _item(self, place: int) -> str:
        """A row in full, under the finding that it is listed for, if it is."""
        chosen = self.controls["finding"].value if self._findings else ""
        if not chosen and self.controls["show"].value == FOUND:
            behind = (key for key, f in self._findings.items() if f.of_model and f.rows[place])
            chosen = next(behind, "")
        label = f"<b>Finding,</b> {escape(self._findings[chosen].label)}" if chosen else ""
        return pages.lines([label]) + pages.item_html(self._rows, self._pairs, place)

    def _rows_tab(self) -> widgets.VBox:
        pager = self._pager
        editing = widgets.Accordion([self._editors], selected_index=None)
        editing.set_title(0, "Edit this question and ask again")
        parts = [pager.header, pager.list, pager.buttons, self.card, self._tagging.form]
        return widgets.VBox([*parts, editing])

    def _export_tab(self) -> widgets.VBox:
        self._file = widgets.Text("regression.csv", description="File", layout={"flex": "1"})
        # Sent whole on leaving the box, or a click could overtake the last keystrokes.
        self._file.continuous_update = False
        self._overwrite = widgets.Checkbox(description="overwrite", indent=False)
        self._overwrite.layout.width = "100px"
        self._write, self._written = widgets.Button(button_style="primary"), widgets.HTML()
        self._write.layout.width = "180px"
        self._write.on_click(self._export_clicked)
        inputs = widgets.HBox([self._file, self._overwrite, self._write])
        return widgets.VBox([widgets.HTML(pages.lines([_EXPORT])), inputs, self._written])

    def _refresh(self, *, stay: bool = False) -> None:
        rows, filters, scope = self._rows, self._filters, self._filters.scope
        self._tagging.read()
        within = rows.within(scope)
        matching = within & filters.with_outcome(self._tagging)
        self._listed, self._matching = matching & filters.shown(), int(matching.sum())
        self._measured = self._rates.over(within, self._listed)
        self._figures.value = pages.rates_html(rows, self._measured)
        self._by_reply = rows.rests_on_replies(scope)
        strata = int((self._measured["metric"] == LISTED).sum())
        hidden = (self._matching - int(self._listed.sum())) * filters.wants_tagged
        self._cautions.value = pages.cautions_html(self._pairs, self._by_reply, strata, hidden)
        self._tagging.count(self._listed)
        self._write.description = f"Export the {self._listed.sum():,} listed"
        order, place = self.controls["order"].value, self._pager.place
        places = rows.ordered(self._listed, order)
        if stay and place is not None:
            # A tag can take its row out of the selection, while its note is still to be written.
            with_open = self._listed | (np.arange(len(rows)) == place)
            self._pager.select(places, rows.ordered(with_open, order))
        else:
            self._pager.select(places)

    def _listing(self, places: list[int], first: int) -> list[str]:
        return pages.listing(self._rows, self._pairs, places, first, self._tagging.by_place())

    def _open(self, place: int | None) -> None:
        # Another notebook may have added to the tags.
        self._tagging.read()
        self._filters.offer_tags(self._tagging.names)
        self._editors.show(place)
        self._tagging.show(place)
        if place is not None:
            self.card.value = self._item(place)
        elif self._matching:
            self.card.value = f"No row matches. With show at everything, {self._matching:,} would."
        else:
            self.card.value = "No row matches."

    def _tab_opened(self, change: Any) -> None:
        if change.new == _TABS.index("Tag counts"):
            self._tagging.read()
            self._tagging.count(self._listed)
        if change.new == _TABS.index("Weak slices") and not self._leads.children:
            self._leads.children = [widgets.HTML("Searching…")]
            worse = self.slices[self.slices["rate"] > self.slices["rest_rate"]].head(_SLICES)
            intro = widgets.HTML(pages.slices_intro(self.slices))
            self._leads.children = [intro, *map(self._lead, worse.to_dict("records"))]

    def _lead(self, line: Row) -> widgets.HBox:
        def go(_: Any) -> None:
            self._filters.choose({name: line[name] for name in STRATUM} | line["slice"], "failures")
            self._tabs.selected_index = 0

        button = widgets.Button(description="Show", layout={"width": "64px", "flex": "none"})
        button.on_click(go)
        text = widgets.HTML(pages.slice_html(self._rows, line), layout={"margin": "2px 8px"})
        return widgets.HBox([button, text], layout={"align_items": "center"})

    def _export(self, path: str | os.PathLike[str], overwrite: bool) -> tuple[Path, int]:
        self._tagging.read()
        tags = self._tagging.by_place()
        own = [tags.get(place, []) for place in self._pager.places.tolist()]
        return export_questions(self.selection, own, path, overwrite=overwrite)

    def _export_clicked(self, _: Any) -> None:
        try:
            path, count = self._export(self._file.value, self._overwrite.value)
        except CaresnbError as error:
            self._written.value = pages.lines([tinted(f"NOT WRITTEN. {error}", BAD)])
            return
        repeats = len(self._pager.places) - count
        once = f" Rows that repeat one of them: {repeats:,}." if repeats else ""
        use = f"To ask them again: <code>-p data {escape(quoted(path))}</code>"
        self._written.value = pages.lines(
            [tinted(f"Questions written: {count:,}.", GOOD) + once, use]
        )
