"""A widget that leaves a copy of what it showed, for whoever opens the notebook with no kernel."""

from html import escape
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from caresnb.views.markup import block, show

_OUTPUT, _COPY = ".jp-OutputArea-child", ".caresnb-saved-copy"
_LIVE = ".caresnb-live:not(.jupyter-widgets-disconnected)"
# A form that was in use when its kernel stopped has to say what it has not stored.
_USED = ".caresnb-saved,.caresnb-unheard:not(:empty)"
# One of the two outputs is on view. A widget with no kernel would be dead, or an error message.
_ONE_OF_TWO = (
    f"<style>{_OUTPUT}:has({_LIVE})+{_OUTPUT}:has({_COPY}),"
    f"{_OUTPUT}:has(+{_OUTPUT} {_COPY}):not(:has({_LIVE},{_USED})){{display:none}}</style>"
)
_NEEDS_KERNEL = "This is a still copy. For the live one, run the notebook in JupyterLab."


class Stated(widgets.VBox):
    """Displays as itself and then as a copy. The copy is its `repr`, unless `_saved_copy` says."""

    def _saved_copy(self) -> tuple[str, str]:
        """The copy, as HTML and as plain text."""
        return block(escape(repr(self))), repr(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        # ipywidgets would cut it off after 110 characters.
        return super()._repr_mimebundle_(**options) | {"text/plain": repr(self)}

    def _ipython_display_(self, **_: Any) -> None:
        # Two outputs: where a widget has lost its kernel, JupyterLab shows no other form of it.
        self.add_class("caresnb-live")
        # A viewer that knows no widgets takes the blank, and so says nothing twice.
        display(self._repr_mimebundle_() | {"text/html": "<span></span>"}, raw=True)
        html, plain = self._saved_copy()
        note = block(f"<small>{escape(_NEEDS_KERNEL)}</small>")
        show(f'<div class="{_COPY[1:]}">{_ONE_OF_TWO}{html}{note}</div>', plain)
