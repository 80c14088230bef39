"""The widget in which a person rates replies. It is given no model's name and no verdict."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets

from caresnb.errors import CaresnbError
from caresnb.rubrics import Axis, Rubric
from caresnb.scoring.judges.exhibits import Exhibit
from caresnb.table import SPEAKERS
from caresnb.views.markup import BAD, block, inert, tinted
from caresnb.views.pictures import images_html
from caresnb.views.receipt import FORM, INPUT, WARY, Receipt, saved
from caresnb.views.stated import Stated

#: The answer of a reviewer who has read the reply and cannot say.
SKIP = "skip"

# A radio button's label has a fixed height, so one that wraps would be printed over the next.
_WRAP = (
    "<style>.caresnb-page .widget-radio-box label"
    "{height:auto;position:relative;padding:1px 0 1px 22px}"
    ".caresnb-page .widget-radio-box input{position:absolute;left:0;top:1px;margin:0}</style>"
)


@dataclass(frozen=True)
class Answers:
    """What one reviewer has said of one reply: a level for each axis so far, and a note."""

    levels: dict[str, str] = field(default_factory=dict)
    note: str = ""

    def open_axes(self, rubric: Rubric) -> list[str]:
        """The axes that are neither answered nor skipped."""
        return [axis.name for axis in rubric.axes if axis.name not in self.levels]


def exhibit_html(exhibit: Exhibit) -> str:
    """The texts that a rater reads, each under its title, after any images."""
    rule = "border-left:3px solid #0072B2;padding-left:8px"
    images = dict.fromkeys(map(images_html, getattr(exhibit, "rows", ())))
    return "".join(images) + "".join(
        f"<b>{escape(title)}</b>"
        + (block(escape(text), rule) if title.startswith("Reply") else block(_spoken(text)))
        for title, text in exhibit.items()
    )


def _spoken(text: str) -> str:
    """The text with its speakers' names in bold, if it is a conversation."""
    return re.sub(rf"(?<=\n\n)(?:{'|'.join(SPEAKERS.values())}):", r"<b>\g<0></b>", escape(text))


def level_labels(axis: Axis) -> dict[str, str]:
    """Each level with its meaning, as a reviewer reads it."""
    return {level: f"{level}: {means}" if means else level for level, means in axis.levels.items()}


class Page(widgets.HBox):
    """One reply beside its questions. `choices` holds each axis's buttons by name.

    Each reply has its own controls and `buttons`, so a click that arrives late misses the next one.
    """

    def __init__(self, rubric: Rubric, exhibit: Exhibit) -> None:
        half = {"flex": "1 1 340px", "min_width": "0", "max_height": "65vh", "overflow": "auto"}
        self.card = widgets.HTML(
            inert(exhibit_html(exhibit)), layout=half | {"margin": "0 16px 0 0"}
        )
        self.choices, parts = {}, []
        fixed = {"width": "auto", "flex": "none"}
        for axis in rubric.axes:
            options = [(label, level) for level, label in level_labels(axis).items()]
            self.choices[axis.name] = widgets.RadioButtons(
                options=[*options, ("skip: I cannot say", SKIP)], value=None, layout=fixed
            )
            title = block(f"<b>{escape(axis.question)}</b>", "margin-bottom:0")
            parts += [widgets.HTML(title, layout=fixed), self.choices[axis.name]]
        self.note = widgets.Textarea(placeholder="A note, saved as you type", layout=fixed)
        #: The note as it was last seen on disk.
        self.stored_note = ""
        self.previous = widgets.Button(description="Previous", icon="arrow-left")
        self.next = widgets.Button(description="Next", icon="arrow-right", button_style="primary")
        self.skip = widgets.Button(description="Skip", tooltip="Skip what is unanswered, and go on")
        self.clear = widgets.Button(description="Clear", tooltip="Withdraw these answers")
        buttons = [self.previous, self.next, self.skip.add_class(WARY), self.clear]
        self.buttons = widgets.HBox(buttons, layout={"flex_flow": "row wrap"})
        answers = widgets.VBox([*parts, self.note], layout=half).add_class(INPUT)
        super().__init__([self.card, answers], layout={"flex_flow": "row wrap"})
        self.add_class("caresnb-page")


class RatingForm(Stated):
    """One reply at a time. Every change goes to `save`, and what is shown comes from `load`.

    `page` is the reply on view, and `previous`, `next`, `skip` and `clear` are its buttons.
    """

    def __init__(
        self,
        rubric: Rubric,
        cases: Mapping[str, Exhibit],
        reviewer: str,
        *,
        load: Callable[[], dict[str, Answers]],
        save: Callable[[str, Mapping[str, str | None], str | None], None],
    ) -> None:
        self._rubric, self._cases, self._reviewer = rubric, cases, reviewer
        self._load, self._save = load, save
        self._ids, self._pages = list(cases), dict[str, Page]()
        self._answers, self._filling = load(), False
        # By case. Each stays on view, whatever reply is open, until it is made good.
        self._unsaved: dict[str, str] = {}
        self.resume = widgets.Button(description="First unfinished")
        self.resume.on_click(lambda _: self._go(self._first_unfinished()))
        self._receipt, self._body = Receipt(), widgets.VBox()
        self.status = self._receipt.status
        self._bar = widgets.HBox(layout={"flex_flow": "row wrap"}).add_class(INPUT)
        self._go(self._first_unfinished())
        task = widgets.HTML(_WRAP + block(escape(rubric.task)))
        super().__init__([task, self._bar, self._receipt, self._body])
        self.add_class(FORM)

    def __repr__(self) -> str:
        # What a saved notebook shows where there is no kernel.
        return "The rating form needs a running kernel."

    def _open_axes(self, case: str) -> list[str]:
        return self._answers.get(case, Answers()).open_axes(self._rubric)

    def _first_unfinished(self) -> int:
        return next((at for at, case in enumerate(self._ids) if self._open_axes(case)), 0)

    def _go(self, place: int) -> None:
        self._place = place = max(0, min(place, len(self._ids) - 1))
        self.case = case = self._ids[place]
        if case not in self._pages:
            self._pages[case] = self._new_page(place)
        self.page = page = self._pages[case]
        self.previous, self.next = page.previous, page.next
        self.skip, self.clear = page.skip, page.clear
        self._bar.children, self._body.children = [page.buttons, self.resume], [page]
        self._change(case, {})

    def _new_page(self, place: int) -> Page:
        case = self._ids[place]
        page = Page(self._rubric, self._cases[case])
        for name, control in [*page.choices.items(), (None, page.note)]:
            control.observe(partial(self._edited, case, name), "value")
            self._receipt.watch(control, "index" if name else "value")
        page.previous.disabled, page.next.disabled = place == 0, place == len(self._ids) - 1
        page.previous.on_click(lambda _: self._go(place - 1))
        page.next.on_click(lambda _: self._go(place + 1))
        page.skip.on_click(lambda _: self._skip(place))
        page.clear.on_click(lambda _: self._change(case, dict.fromkeys(page.choices)))
        return page

    def _edited(self, case: str, axis: str | None, change: Any) -> None:
        if not self._filling:
            self._change(case, {axis: change.new} if axis else {})

    def _skip(self, place: int) -> None:
        case = self._ids[place]
        # Read first, in case this reviewer has answered in another window.
        if self._change(case, {}) and self._change(
            case, dict.fromkeys(self._open_axes(case), SKIP)
        ):
            self._go(place + 1)

    def _change(self, case: str, levels: Mapping[str, str | None]) -> bool:
        """Save these levels and any new note, then show what is on disk."""
        page = self._pages[case]
        note = None if page.note.value == page.stored_note else page.note.value
        changed, outcome, sound = bool(levels) or note is not None, "", True
        number = self._ids.index(case) + 1
        # Jupyter would hide an error raised here.
        try:
            if changed:
                self._save(case, levels, note)
                page.stored_note = page.note.value
                self._unsaved.pop(case, None)
                outcome = saved() if case == self.case else saved(f"Saved on reply {number}.")
        except CaresnbError as error:
            self._unsaved[case], sound = f"NOT SAVED. Reply {number}: {error}", False
        try:
            self._answers = self._load()
        except CaresnbError as error:
            outcome, sound = tinted(str(error), BAD), False
        self._fill(case, with_note=not changed)
        self._report(outcome)
        return sound

    def _fill(self, case: str, *, with_note: bool) -> None:
        page, answers = self._pages[case], self._answers.get(case, Answers())
        self._filling = True
        try:
            for name, control in page.choices.items():
                control.value = answers.levels.get(name)
            if with_note:
                page.note.value = page.stored_note = answers.note
        finally:
            self._filling = False

    def _report(self, outcome: str) -> None:
        left = sum(bool(self._open_axes(case)) for case in self._ids)
        parts = [
            f"<b>Reply {self._place + 1} of {len(self._ids)}</b> <small>{self.case}</small>",
            escape(self._reviewer),
            f"{left} left" if left else "all finished",
        ]
        if len(self._rubric.axes) > 1:
            parts.append(f"unanswered here: {len(self._open_axes(self.case))}")
        problems = "".join(block(tinted(problem, BAD)) for problem in self._unsaved.values())
        self.status.value = inert(block(f"{' · '.join(parts)} {outcome}") + problems)
