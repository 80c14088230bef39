"""The explorer's filters, and the rows that they stand for."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from typing import Any

import ipywidgets as widgets
import numpy as np

from caresnb.explorer.findings import Offered
from caresnb.explorer.pairing import UNKNOWN, Pairs
from caresnb.explorer.rows import ANY_CONFIDENCE, GRAVEST, ORDERS, Rows, Scope
from caresnb.explorer.tagging import Tagging
from caresnb.views.markup import inert

# To a dropdown, None would mean that nothing is chosen, and it would show a blank.
_ANY = ("(any)", "")
_MARKED, _UNMARKED = "(any tag or note)", "(none yet)"
# With more filters on the question than this, the facets are folded away.
_OPEN_FILTERS = 7
#: What `show` calls the rows behind any finding on the model.
FOUND = "findings"


class Filters(widgets.VBox):
    """`controls` holds the usual inputs by name, and `columns` a list for each column's values."""

    def __init__(
        self,
        rows: Rows,
        pairs: Pairs | None,
        findings: Offered,
        order: str,
        show: str,
        on_change: Callable[[], None],
    ) -> None:
        self._rows, self._on_change, self._held = rows, on_change, False
        self._shows = _shows(rows, pairs)
        found = FOUND in self._shows
        self.controls: dict[str, Any] = {
            "show": _dropdown("show", list(self._shows)),
            "verdict": _dropdown("verdict", [_ANY, *((name, name) for name in rows.verdicts)]),
            "tag": _dropdown("tag", [_ANY]),
            "order": _dropdown("order", [*ORDERS, *[GRAVEST] * found], value=order),
            "search": widgets.Text(placeholder="question, option, reply or id", tooltip="search"),
        }
        if not np.isnan(rows.confidence).all():
            self.controls["confidence"] = widgets.FloatRangeSlider(
                value=ANY_CONFIDENCE, min=0, max=1, step=0.05, continuous_update=False
            ).add_class("caresnb-confidence")
        self._findings = findings
        if findings:
            labels = [(line.label, key) for key, line in findings.items()]
            self.controls["finding"] = _dropdown("finding", [_ANY, *labels])
        self.columns = {
            name: _dropdown(name, [_ANY, *((value, value) for value in values)])
            for name, (_, values) in rows.columns.items()
        }
        if not self._shows[self.controls["show"].value].any() and pairs:
            self.controls["show"].value = "failures"
        if show == FOUND and found:
            self.controls["show"].value = FOUND
            self.controls["order"].value = GRAVEST if order == ORDERS[0] else order
        self._opening = self.controls["show"].value
        self.reset = widgets.Button(description="Clear filters", layout={"width": "104px"})
        self.reset.on_click(lambda _: self.choose({}, self._opening))
        self._widened = False
        own = {"finding": self._finding_chosen, "tag": self._tag_chosen, "show": self._show_chosen}
        for name, control in self.controls.items():
            control.observe(own.get(name, self._changed), "value")
        for control in self.columns.values():
            control.observe(self._changed, "value")
        self._more: widgets.Accordion | None = None
        super().__init__(self._laid_out())

    @property
    def scope(self) -> Scope:
        """The filters that rates follow."""
        values = {name: box.value for name, box in self.columns.items() if box.value}
        values.pop("status", None)
        sure = self.controls["confidence"].value if "confidence" in self.controls else None
        return Scope(values, self.controls["search"].value, sure or ANY_CONFIDENCE)

    @property
    def wants_tagged(self) -> bool:
        """Whether the tag filter asks for rows that someone has marked."""
        return self.controls["tag"].value not in ("", _UNMARKED)

    def shown(self) -> np.ndarray:
        """Whether each row is of the kind that `show` names."""
        return self._shows[self.controls["show"].value]

    def with_outcome(self, tagging: Tagging) -> np.ndarray:
        """Whether each row has the chosen verdict, finding, status and tag."""
        kept = np.ones(len(self._rows), dtype=bool)
        if verdict := self.controls["verdict"].value:
            kept &= self._rows.verdicts[verdict]
        if self._findings and (key := self.controls["finding"].value):
            kept &= self._findings[key].rows
        if "status" in self.columns and (status := self.columns["status"].value):
            kept &= self._rows.having("status", status)
        if (tag := self.controls["tag"].value) in (_MARKED, _UNMARKED):
            kept &= tagging.having(None) == (tag == _MARKED)
        elif tag:
            kept &= tagging.having(tag)
        return kept

    def offer_tags(self, names: list[str]) -> None:
        """List the tags in use. The chosen one stays, even when its last row has lost it."""
        box = self.controls["tag"]
        chosen = box.value
        offered = dict.fromkeys(filter(None, [_MARKED, _UNMARKED, *names, chosen]))
        if (options := (_ANY, *((name, name) for name in offered))) != tuple(box.options):
            with self._holding():
                box.options = options
                box.value = chosen

    def choose(self, values: Mapping[str, str], show: str, finding: str = "") -> None:
        """Set the columns' filters to these values and any `finding`, and clear every other."""
        self._widened = False
        with self._holding():
            for name, box in self.columns.items():
                box.value = values.get(name, "")
            cleared = {"verdict": "", "tag": "", "search": "", "confidence": ANY_CONFIDENCE}
            for name, value in (cleared | {"show": show, "finding": finding}).items():
                if name in self.controls:
                    self.controls[name].value = value
        self._changed()

    def _finding_chosen(self, change: Any) -> None:
        # No other filter may hide some of its rows.
        if not self._held:
            self.choose({}, "everything" if change.new else self._opening, change.new)

    def _tag_chosen(self, _: Any) -> None:
        # Any row can have a tag, so `show` makes way for it, unless the reader has set that too.
        if self._held:
            return
        show = self.controls["show"]
        if self._widened or show.value == self._opening:
            self._widened = self.wants_tagged
            with self._holding():
                show.value = "everything" if self._widened else self._opening
        self._changed()

    def _show_chosen(self, _: Any) -> None:
        self._widened &= self._held
        self._changed()

    @contextmanager
    def _holding(self) -> Iterator[None]:
        self._held = True
        try:
            yield
        finally:
            self._held = False

    def _changed(self, *_: Any) -> None:
        if self._held:
            return
        if self._more:
            # A filter that is folded away must not work unseen.
            used = sum(bool(self.columns[name].value) for name in self._rows.facets)
            self._more.set_title(0, f"More filters ({used} in use)" if used else "More filters")
        self._on_change()

    def _laid_out(self) -> list[widgets.Widget]:
        wide = {"order": "1 1 136px", "search": "2 1 170px", "confidence": "1 1 200px"}
        wide["finding"] = "1 1 100%"
        names = sorted(self.controls, key=lambda name: name != "finding")
        usual = [_field(name, self.controls[name], wide.get(name, "1 1 110px")) for name in names]
        fields = {name: _field(name, box, "0 1 130px") for name, box in self.columns.items()}
        crowded = len(fields) > _OPEN_FILTERS
        more = [fields.pop(name) for name in self._rows.facets] if crowded else []
        parts = [_wrapped(usual), _wrapped([*fields.values(), self.reset])]
        if more:
            self._more = widgets.Accordion([_wrapped(more)], selected_index=None)
            self._more.set_title(0, "More filters")
        return [*parts, self._more] if self._more else parts


def _shows(rows: Rows, pairs: Pairs | None) -> dict[str, np.ndarray]:
    shows = {"failures": rows.failed, "the rest": ~rows.failed}
    shows["everything"] = np.ones(len(rows), dtype=bool)
    if (found := ~np.isnan(rows.gravity)).any():
        shows[FOUND] = found
    if not pairs:
        return shows
    changes = ("broken", "fixed", "failing in both", "passing in both", UNKNOWN)
    each = {change: pairs.changes == change for change in changes}
    moved = each["fixed"] | each["broken"]
    return {"changed": pairs.changed | moved, "fixed or broken": moved} | each | shows


def _dropdown(name: str, options: Sequence[Any], **more: Any) -> widgets.Dropdown:
    return widgets.Dropdown(options=options, tooltip=str(name), **more)


def _field(name: str, control: Any, flex: str) -> widgets.VBox:
    """A control under its name. A widget's own description would be read as a formula."""
    control.layout.width = "auto"
    caption = inert(f'<div class="caresnb-caption">{escape(str(name).replace("_", " "))}</div>')
    label = widgets.HTML(caption, layout={"margin": "2px 2px -2px"})
    return widgets.VBox([label, control], layout={"flex": flex, "overflow": "hidden"})


def _wrapped(fields: list[Any]) -> widgets.HBox:
    return widgets.HBox(fields, layout={"flex_flow": "row wrap", "align_items": "flex-end"})
