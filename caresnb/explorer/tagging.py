"""The explorer's boxes for tags and notes, and their counts."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from caresnb.errors import CaresnbError
from caresnb.explorer import pages
from caresnb.explorer.rows import Rows, as_saved
from caresnb.explorer.tags import FOLDER, KEY, Remark, TagLog, reply_digest
from caresnb.views.markup import BAD, GOOD, NOTE, tinted

_NOWHERE = "Tags need a place to be kept: explore a saved run, or give a folder as `tags`."
_STALE = "made on an earlier reply"


class Tagging:
    """Saves each change at once, and shows what is on disk. `on_change` follows every save."""

    def __init__(self, rows: Rows, log: TagLog | None, on_change: Callable[[], None]) -> None:
        self._rows, self._log, self._on_change = rows, log, on_change
        keys = as_saved(rows.table)[KEY].fillna("")
        self._keys = list(zip(*(keys[name].tolist() for name in KEY), strict=True))
        self._places = dict[tuple[str, ...], tuple[int, ...]]()
        for place, key in enumerate(self._keys if log else ()):
            self._places[key] = (*self._places.get(key, ()), place)
        self._texts = rows.table["question"].to_numpy(), rows.table["response"].to_numpy()
        self._remarks: list[Remark] = []
        self._problems: list[str] = []
        self._place: int | None = None
        typed = {"continuous_update": False, "disabled": log is None}
        self.tag = widgets.Combobox(placeholder="Add a tag, and press Enter", **typed)
        self.note = widgets.Text(placeholder="Add a note, and press Enter", **typed)
        self.tag.layout.width, self.note.layout.flex = "200px", "1 1 200px"
        self.tag.observe(partial(self._add, "tag"), "value")
        self.note.observe(partial(self._add, "note"), "value")
        self.status, self.counts = widgets.HTML(), widgets.HTML()
        self.made = widgets.Box(layout={"flex_flow": "row wrap"})
        self.read()

    def read(self) -> None:
        """Take in what any notebook has saved. A failure is kept for the next `show`."""
        if self._log:
            try:
                self._remarks = [each for each in self._log.read() if each.row in self._places]
                self._problems = self._log.problems
            except CaresnbError as error:
                self._problems = [str(error)]
        self.tag.options = self.names

    @property
    def names(self) -> list[str]:
        """The tags in use."""
        return sorted({each.text for each in self._remarks if each.kind == "tag"}, key=str.casefold)

    def having(self, tag: str | None) -> np.ndarray:
        """Whether each row has the tag or, for None, any tag or note."""
        marked = np.zeros(len(self._rows), dtype=bool)
        for each in self._remarks:
            if tag is None or (each.kind, each.text) == ("tag", tag):
                marked[list(self._places[each.row])] = True
        return marked

    def by_place(self) -> dict[int, list[str]]:
        """The tags of each row that has any."""
        tags = defaultdict[int, dict[str, None]](dict)
        for each in self._remarks:
            for place in self._places[each.row] if each.kind == "tag" else ():
                tags[place][each.text] = None
        return {place: list(own) for place, own in tags.items()}

    def table(self) -> pd.DataFrame:
        """A line for each tag or note on these rows, as they are on disk now."""
        remarks = [r for r in (self._log.read() if self._log else ()) if r.row in self._places]
        lines = [(*r.row, r.kind, r.text, r.time, not self._stale(r)) for r in remarks]
        table = pd.DataFrame(lines, columns=[*KEY, "kind", "text", "time", "same_reply"])
        return table.drop_duplicates([*KEY, "kind", "text"], keep="last").reset_index(drop=True)

    def show(self, place: int | None, outcome: str = "") -> None:
        """Show a row's tags and notes, each with a button that removes it."""
        self._place, old = place, self.made.children
        self.tag.disabled = self.note.disabled = self._log is None or place is None
        own = defaultdict[tuple[str, str], list[Remark]](list)
        for each in self._remarks:
            if place is not None and each.row == self._keys[place]:
                own[each.kind, each.text].append(each)
        self.made.children = [self._entry(alike) for alike in own.values()]
        for entry in old:
            for part in (*entry.children, entry):
                part.close()
        lines = [outcome, *(tinted(problem, BAD) for problem in self._problems)]
        lines += [] if self._log else [f"<small>{escape(_NOWHERE)}</small>"]
        self.status.value = pages.lines(lines)

    def count(self, listed: np.ndarray) -> None:
        """Count the rows that have each tag, among the listed ones and in all."""
        if not self._log:
            self.counts.value = pages.lines([escape(_NOWHERE)])
            return
        tallies = defaultdict[str, list[set]](lambda: [set(), set(), set()])
        for each in self._remarks:
            everywhere, shown, current = tallies[each.text if each.kind == "tag" else "(a note)"]
            everywhere.add(each.row)
            shown.update([each.row] * any(listed[place] for place in self._places[each.row]))
            current.update([each.row] * (not self._stale(each)))
        counts = {
            name: (len(shown), len(everywhere), len(everywhere - current))
            for name, (everywhere, shown, current) in tallies.items()
        }
        self.counts.value = pages.tags_html(counts, str(self._log.folder / FOLDER))

    def _stale(self, remark: Remark) -> bool:
        place = self._places[remark.row][0]
        return remark.reply != reply_digest(*(texts[place] for texts in self._texts))

    def _entry(self, alike: list[Remark]) -> widgets.Box:
        first = alike[0]
        stale = f" <small>({_STALE})</small>" if all(map(self._stale, alike)) else ""
        text = tinted(first.text, NOTE) if first.kind == "tag" else f"<i>{escape(first.text)}</i>"
        remove = widgets.Button(icon="times", tooltip=f"Remove this {first.kind}")
        remove.add_class("caresnb-remove")
        ids = [each.id for each in alike]
        remove.on_click(lambda _: self._save(lambda log: log.remove(ids)))
        label = widgets.HTML(pages.lines([f"<small>{escape(first.kind)}</small> {text}{stale}"]))
        return widgets.HBox([label, remove], layout={"align_items": "center"})

    def _add(self, kind: str, change: Any) -> None:
        if change.new.strip() and (place := self._place) is not None:
            row = self._rows.row(place) | dict(zip(KEY, self._keys[place], strict=True))
            # The box is emptied either way, since the same text in it would not be sent twice.
            change.owner.value = ""
            self._save(lambda log: log.add(row, kind, change.new), f" You wrote: {change.new}")

    def _save(self, write: Callable[[TagLog], None], written: str = "") -> None:
        """Jupyter would hide an error raised here, so it is shown."""
        try:
            if self._log is None:
                raise CaresnbError(_NOWHERE)
            write(self._log)
        except CaresnbError as error:
            self.show(self._place, tinted(f"NOT SAVED. {error}{written}", BAD))
            return
        self.read()
        self._on_change()
        self.show(self._place, tinted("Saved.", GOOD))
