"""The part of the explorer in which a question is edited and asked again."""

from html import escape
from typing import Any

import ipywidgets as widgets

from caresnb.errors import CaresnbError
from caresnb.explorer.pages import lines
from caresnb.explorer.reasking import Live, ask_again
from caresnb.table import LETTERS, Row
from caresnb.views.cards import card_html, side_by_side
from caresnb.views.markup import BAD, NOTE, inert, tinted

_NO_MODEL = "This needs a live model, as `model`. Replies from a file or a saved run are not one."
_APART = "Your edits change neither the table, nor its rates, nor the saved run."


class Editor(widgets.VBox):
    """Boxes for a row's `context`, `question`, `options` and `key`, and the new `reply`."""

    def __init__(self, live: Live | None) -> None:
        self._live = live
        self._row: Row | None = None
        self.context, self.question = _area("Context", 3), _area("Question", 3)
        self.options: list[widgets.Textarea] = []
        self.key = widgets.Dropdown(description="Key", layout={"width": "190px"})
        self.short_key = widgets.Text(description="Key")
        self.ask = widgets.Button(description="Ask again", button_style="primary")
        self.undo = widgets.Button(description="Undo edits")
        self.ask.on_click(self._ask)
        self.undo.on_click(lambda _: self._fill())
        self._fields, self.reply = widgets.VBox(), widgets.HTML()
        note = widgets.HTML(lines([f"<small>{_APART}</small>" if live else escape(_NO_MODEL)]))
        buttons = widgets.HBox([self.ask, self.undo, note], layout={"align_items": "center"})
        super().__init__([self._fields, buttons, self.reply] if live else [note])

    def start_from(self, row: Row | None) -> None:
        """Start afresh from a row. Edits to the one that is open already are kept."""
        if self._live and row != self._row:
            self._row = row
            self._fill()

    def _fill(self) -> None:
        row, self.reply.value = self._row, ""
        self.ask.disabled = self.undo.disabled = row is None
        if row is None:
            self._fields.children = []
            return
        self.context.value, self.question.value = row["context"] or "", row["question"]
        letters = LETTERS[: len(row["choices"])]
        self.options += [_area(letter, 1) for letter in letters[len(self.options) :]]
        for box, text in zip(self.options, row["choices"], strict=False):
            box.value = text
        fields = [*[self.context] * bool(row["context"]), self.question]
        if letters:
            self.key.options = [*((letter, letter) for letter in letters), ("no key", "")]
            self.key.value = row["answer"] or ""
            fields += [*self.options[: len(letters)], self.key]
        else:
            self.short_key.value = row["answer"] or ""
            fields += [self.short_key] * bool(row["answer"])
        self._fields.children = fields

    def _edits(self, row: Row) -> Row:
        key = (self.key.value if row["choices"] else self.short_key.value.strip()) or None
        edits = {"question": self.question.value, "context": self.context.value or None}
        edits |= {"choices": [box.value for box in self.options[: len(row["choices"])]]}
        # Other spellings of the old key say nothing of a new one.
        return edits | ({} if key == row["answer"] else {"answer": key, "aliases": []})

    def _ask(self, _: Any) -> None:
        if (row := self._row) is None or self._live is None:
            return
        self.ask.disabled = True
        self.reply.value = lines([f"Asking {escape(self._live.model.name)}…"])
        try:
            self.reply.value = _reply_html(row, *ask_again(row, self._edits(row), self._live))
        except CaresnbError as error:
            self.reply.value = lines([tinted(f"Not answered. {error}", BAD)])
        except BaseException as error:
            # Jupyter sends the traceback to its log, where nobody looks.
            self.reply.value = lines([tinted(f"Not answered. {error!r}", BAD)])
            raise
        finally:
            self.ask.disabled = False


def _area(name: str, rows: int) -> widgets.Textarea:
    return widgets.Textarea(description=name, rows=rows, layout={"width": "auto"})


def _reply_html(old: Row, new: Row, notes: list[str]) -> str:
    moved = ""
    if old["prediction"] and new["prediction"]:
        same = old["prediction"] == new["prediction"]
        words = "stayed at" if same else f"moved from {old['prediction']} to"
        moved = f"<b>The answer {words} {new['prediction']}.</b>"
    cards = [card_html(old, new, title="As it was"), card_html(new, old, title="With your edit")]
    return lines([moved, *(tinted(note, NOTE) for note in notes)]) + inert(side_by_side(cards, new))
