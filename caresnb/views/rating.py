"""The widget in which a person rates replies. It is given no model's name and no verdict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets

from caresnb.errors import CaresnbError
from caresnb.exhibits import Exhibit
from caresnb.rubrics import Axis, Rubric
from caresnb.views.markup import BAD, GOOD, block, inert, tinted
from caresnb.views.pictures import images_html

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
        f"<b>{escape(title)}</b>{block(escape(text), rule if title.startswith('Reply') else '')}"
        for title, text in exhibit.items()
    )


def level_labels(axis: Axis) -> dict[str, str]:
    """Each level with its meaning, as a reviewer reads it."""
    return {level: f"{level}: {means}" if means else level for level, means in axis.levels.items()}


class Page(widgets.HBox):
    """One reply beside its questions. `choices` holds each axis's buttons by name.

    Each reply has controls of its own, so a click that arrives late cannot land on the next one.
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
        self.note = widgets.Textarea(
            placeholder="A note, saved when you leave this box",
            continuous_update=False,
            layout=fixed,
        )
        answers = widgets.VBox([*parts, self.note], layout=half)
        super().__init__([self.card, answers], layout={"flex_flow": "row wrap"})
        self.add_class("caresnb-page")


class RatingForm(widgets.VBox):
    """One reply at a time. Every change goes to `save`, and what is shown comes from `load`."""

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
        self.previous = widgets.Button(description="Previous", icon="arrow-left")
        self.next = widgets.Button(description="Next", icon="arrow-right", button_style="primary")
        self.skip = widgets.Button(description="Skip", tooltip="Skip what is unanswered, and go on")
        self.clear = widgets.Button(description="Clear", tooltip="Withdraw these answers")
        self.resume = widgets.Button(description="First unfinished")
        self.status, self._body = widgets.HTML(), widgets.VBox()
        self.previous.on_click(lambda _: self._go(self._place - 1))
        self.next.on_click(lambda _: self._go(self._place + 1))
        self.resume.on_click(lambda _: self._go(self._first_unfinished()))
        self.skip.on_click(self._skip)
        self.clear.on_click(lambda _: self._change(self.case, dict.fromkeys(self.page.choices)))
        buttons = [self.previous, self.next, self.skip, self.clear, self.resume]
        self._go(self._first_unfinished())
        super().__init__(
            [
                widgets.HTML(_WRAP + block(escape(rubric.task))),
                widgets.HBox(buttons, layout={"flex_flow": "row wrap"}),
                self.status,
                self._body,
            ]
        )

    def __repr__(self) -> str:
        # What a saved notebook shows where there is no kernel.
        return "The rating form needs a running kernel: run this notebook in JupyterLab to use it."

    def _open_axes(self, case: str) -> list[str]:
        return self._answers.get(case, Answers()).open_axes(self._rubric)

    def _first_unfinished(self) -> int:
        return next((at for at, case in enumerate(self._ids) if self._open_axes(case)), 0)

    def _go(self, place: int) -> None:
        self._place = place = max(0, min(place, len(self._ids) - 1))
        self.case = case = self._ids[place]
        if case not in self._pages:
            page = self._pages[case] = Page(self._rubric, self._cases[case])
            for name, control in [*page.choices.items(), (None, page.note)]:
                control.observe(partial(self._edited, case, name), "value")
        self.page = self._pages[case]
        self.previous.disabled, self.next.disabled = place == 0, place == len(self._ids) - 1
        self._change(case, {})
        self._body.children = [self.page]

    def _edited(self, case: str, axis: str | None, change: Any) -> None:
        if not self._filling:
            self._change(case, {axis: change.new} if axis else {}, None if axis else change.new)

    def _skip(self, _: object) -> None:
        # Read first, in case this reviewer has answered in another window.
        if self._change(self.case, {}) and self._change(
            self.case, dict.fromkeys(self._open_axes(self.case), SKIP)
        ):
            self._go(self._place + 1)

    def _change(self, case: str, levels: Mapping[str, str | None], note: str | None = None) -> bool:
        """Save any change, then show what is on disk. Jupyter would hide an error raised here."""
        changed, problem = bool(levels) or note is not None, ""
        try:
            if changed:
                self._save(case, levels, note)
            self._answers = self._load()
        except CaresnbError as error:
            problem = f"{'NOT SAVED. ' * changed}{error}"
        self._fill(case, with_note=note is None and not changed)
        self._report(tinted(problem, BAD) if problem else tinted("Saved.", GOOD) * changed)
        return not problem

    def _fill(self, case: str, *, with_note: bool) -> None:
        page, answers = self._pages[case], self._answers.get(case, Answers())
        self._filling = True
        try:
            for name, control in page.choices.items():
                control.value = answers.levels.get(name)
            if with_note:
                page.note.value = answers.note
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
        self.status.value = inert(block(f"{' · '.join(parts)} {outcome}"))
