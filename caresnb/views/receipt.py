"""The line under which a form says what it has saved, and which stays true without a kernel.

A kernel that has stopped cannot take back its "Saved.", so the browser does that by itself.
"""

from typing import Any

import ipywidgets as widgets
import traitlets

from caresnb.views.markup import BAD, GOOD, block, inert, tinted

#: Classes for a whole form, for what takes input in it, and for a button that appears under the
#: pointer in another's place, where the second half of a double click would press it.
FORM, INPUT, WARY = "caresnb-form", "caresnb-input", "caresnb-wary"

_RESTARTED = f".{FORM}.jupyter-widgets-disconnected"
_UNHEARD = ":has(.caresnb-unheard:not(:empty))"
# The notice of waiting keeps its room, or it would move the choices under the pointer.
_STYLE = f"""<style>
.caresnb-restarted{{display:none}}
.caresnb-waiting{{visibility:hidden}}
{_RESTARTED} .caresnb-restarted{{display:block}}
{_RESTARTED} .caresnb-saved,.{FORM}{_UNHEARD} .caresnb-saved{{display:none}}
{_RESTARTED}:not({_UNHEARD}) .{INPUT}{{display:none}}
.{FORM}{_UNHEARD} .caresnb-waiting{{visibility:visible;transition:visibility 0s 1s}}
.{WARY}{{animation:caresnb-wary 0.6s step-end}}
@keyframes caresnb-wary{{from{{pointer-events:none}}to{{pointer-events:none}}}}
</style>"""
_NOTICES = {
    "restarted": "This form has lost its kernel and stores nothing: run the notebook again.",
    "waiting": "Your last change is not stored yet: the kernel is busy, or has stopped.",
}


def saved(words: str = "Saved.") -> str:
    """Words of success, which the browser hides as soon as they may no longer hold."""
    return f'<span class="caresnb-saved">{tinted(words, GOOD)}</span>'


class _Unheard(widgets.Label):
    """The browser copies each input here and the kernel wipes it, so what stays was not heard."""

    value = traitlets.Any("").tag(sync=True)


class Receipt(widgets.VBox):
    """A form's `status`, with a notice when input goes nowhere. The form needs the class `FORM`."""

    def __init__(self) -> None:
        self.status = widgets.HTML()
        self._unheard = _Unheard(layout={"display": "none"}).add_class("caresnb-unheard")
        self._unheard.observe(self._heard, "value")
        notices = "".join(
            f'<div class="caresnb-{name}">{block(tinted(words, BAD), "margin:0")}</div>'
            for name, words in _NOTICES.items()
        )
        notice = widgets.HTML(_STYLE + inert(notices), layout={"margin": "0 2px"})
        super().__init__([self.status, notice, self._unheard], layout={"flex": "none"})

    def watch(self, control: widgets.Widget, name: str = "value") -> None:
        """Have the browser itself notice when this attribute of a control changes."""
        widgets.jsdlink((control, name), (self._unheard, "value"))

    def _heard(self, _: Any) -> None:
        self._unheard.value = ""
