"""The boxes in which one row is given tags and notes."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets

from caresnb.explorer import pages
from caresnb.explorer.tags import Remark, TagLog
from caresnb.table import Row
from caresnb.views.markup import NOTE, tinted
from caresnb.views.receipt import INPUT, WARY

#: Makes a change to the log, given its kind and the words typed, and returns whether it was saved.
Save = Callable[[Callable[[TagLog], object], str, str], bool]


class Boxes(widgets.VBox):
    """A row's own `tag` and `note` boxes, over what it has been given. With no row, they are shut.

    They are never reused for another row, nor closed, so late input still reaches its own.
    """

    def __init__(self, row: Row | None, names: list[str], save: Save) -> None:
        self._row, self._save = row or {}, save
        # The id of the note that is being typed, and the id and text of one that Enter has ended.
        self._draft: str | None = None
        self._ended: tuple[str, str] | None = None
        self._failed = self._clearing = False
        self._entries: dict[tuple[str, ...], widgets.HBox] = {}
        self.tag = widgets.Combobox(
            placeholder="Add a tag, and press Enter", options=names, continuous_update=False
        )
        self.note = widgets.Text(placeholder="Add a note: it is saved as you type")
        self.tag.layout.width, self.note.layout.flex = "200px", "1 1 200px"
        self.tag.disabled = self.note.disabled = row is None
        self.tag.observe(self._tagged, "value")
        self.note.observe(self._typed, "value")
        self.note.on_msg(self._entered)
        self._made = widgets.Box(layout={"flex_flow": "row wrap"})
        super().__init__([widgets.HBox([self.tag, self.note]).add_class(INPUT), self._made])

    def show(self, remarks: list[Remark], stale: Callable[[Remark], bool]) -> None:
        """Show the row's tags and notes, each once and with a button that removes it."""
        groups: dict[tuple[str, str], list[Remark]] = {}
        for each in remarks:
            groups.setdefault((each.kind, each.text), []).append(each)
        entries = []
        for (kind, words), alike in groups.items():
            if (ids := tuple(each.id for each in alike)) not in self._entries:
                self._entries[ids] = self._entry(kind, ids)
            text = tinted(words, NOTE) if kind == "tag" else f"<i>{escape(words)}</i>"
            text += " <small>(made on an earlier reply)</small>" * all(map(stale, alike))
            entries.append(entry := self._entries[ids])
            entry.children[0].value = pages.lines([f"<small>{escape(kind)}</small> {text}"])
        self._made.children = entries

    def _entry(self, kind: str, ids: tuple[str, ...]) -> widgets.HBox:
        def remove(_: Any) -> None:
            if self._save(lambda log: log.remove([*ids]), "removal", "") and self._draft in ids:
                self._start_afresh()

        button = widgets.Button(icon="times", tooltip=f"Remove this {kind}")
        button.add_class("caresnb-remove").add_class(INPUT).add_class(WARY).on_click(remove)
        return widgets.HBox([widgets.HTML(), button], layout={"align_items": "center"})

    def _tagged(self, change: Any) -> None:
        if (text := change.new).strip():
            # The box is emptied either way, since the same text in it would not be sent twice.
            self.tag.value = ""
            self._save(lambda log: log.add(self._row, "tag", text), "tag", text)

    def _typed(self, change: Any) -> None:
        if self._clearing:
            return
        text, ended, self._ended = change.new, self._ended, None
        # The browser holds keystrokes back while the kernel is behind, so Enter can overtake them.
        if late := bool(ended and text != ended[1] and text.startswith(ended[1])):
            self._draft = ended and ended[0]
        self._keep(text)
        if late:
            self._end()

    def _keep(self, text: str) -> None:
        def write(log: TagLog) -> None:
            if text.strip():
                self._draft = log.write_note(self._row, text, self._draft)
            elif self._draft:
                log.remove([self._draft])
                self._draft = None

        if text.strip() or self._draft or self._failed:
            self._failed = not self._save(write, "note", text)

    def _entered(self, _: Any, message: dict[str, Any], __: Any) -> None:
        if message.get("event") == "submit":
            if self._failed:
                self._keep(self.note.value)
            self._end()

    def _end(self) -> None:
        if self._draft and not self._failed:
            self._ended = self._draft, self.note.value
            self._start_afresh()

    def _start_afresh(self) -> None:
        self._draft, self._clearing = None, True
        self.note.value = ""
        self._clearing = False
