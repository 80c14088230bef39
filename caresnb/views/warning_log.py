"""Show caresnb's warnings in a notebook, and keep them for the manifest."""

import warnings
from collections.abc import Callable
from typing import Any

from IPython import get_ipython

from caresnb.errors import CaresnbWarning
from caresnb.table.display import keep_text_inert
from caresnb.views.markup import show_warning


class _Shower:
    """Stands in for `warnings.showwarning`. Each of our warnings is shown once in a cell."""

    def __init__(self, others: Callable[..., None]) -> None:
        self.others = others
        self.log: list[str] = []
        # The log's owner has seen its entries up to here, and they are its own.
        self.since = 0
        self.shown: set[tuple[str, int]] = set()

    def __call__(self, message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, CaresnbWarning):
            self.others(message, category, *where, **more)
            return
        # The argument itself, since `str` would drop its kind.
        text = message.args[0] if isinstance(message, Warning) else message
        execution = getattr(get_ipython(), "execution_count", 0)
        self.log.append(text)
        # Running a cell again wipes its output, so its warnings must come again.
        if (text, execution) not in self.shown:
            self.shown.add((text, execution))
            show_warning(text)


def show_warnings() -> None:
    """From now on, show caresnb's warnings as an audit does: as boxes, with no file or line."""
    _shower()


def collect_warnings() -> list[str]:
    """A list that gains each of caresnb's warnings from now on, until another takes over."""
    shower = _shower()
    shower.log, shower.since, shower.shown = [], 0, set()
    return shower.log


def take_over(log: list[str], is_own: Callable[[str], bool] = lambda _: False) -> None:
    """Send warnings to this log again, with those of its own that another gained meanwhile."""
    if not isinstance(shower := warnings.showwarning, _Shower):
        return
    if shower.log is not log:
        recent = shower.log[shower.since :]
        shower.log[shower.since :] = [text for text in recent if not is_own(text)]
        log += filter(is_own, recent)
    shower.log, shower.since = log, len(log)


def _shower() -> _Shower:
    if not isinstance(shower := warnings.showwarning, _Shower):
        warnings.showwarning = shower = _Shower(shower)
    warnings.simplefilter("always", CaresnbWarning)
    keep_text_inert()
    return shower
