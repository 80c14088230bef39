"""Show caresnb's warnings in a notebook, and keep them for the manifest."""

import warnings
from typing import Any

from IPython import get_ipython

from caresnb.errors import CaresnbWarning
from caresnb.views.markup import show_warning


def show_warnings() -> None:
    """From now on, show caresnb's warnings as an audit does: as boxes, with no file or line."""
    collect_warnings()


def collect_warnings() -> list[str]:
    """A list that gains each of caresnb's warnings from now on. Each is shown once in a cell."""
    others = getattr(warnings.showwarning, "others", warnings.showwarning)
    log: list[str] = []
    shown: set[tuple[str, int]] = set()

    def show(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, CaresnbWarning):
            others(message, category, *where, **more)
            return
        text, execution = str(message), getattr(get_ipython(), "execution_count", 0)
        log.append(text)
        # Running a cell again wipes its output, so its warnings must come again.
        if (text, execution) not in shown:
            shown.add((text, execution))
            show_warning(text)

    # A later log takes over from this one, and does not report to it.
    show.others = others  # type: ignore[attr-defined]
    warnings.showwarning = show
    warnings.simplefilter("always", CaresnbWarning)
    return log
