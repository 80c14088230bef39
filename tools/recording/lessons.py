"""Do all that a student can do in a lesson: run its cells, move its controls, try its solutions."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import nbformat

from caresnb.audit.workspace import shipped
from caresnb.profile.collecting import DIMENSIONS

#: The notebooks that put prompts of their own to `demo`.
LESSONS = (*DIMENSIONS, "improve")
#: The last release's notebooks, of which users have copies.
RELEASED = Path(__file__).parents[2] / "tests" / "released" / "notebooks"
_SOLUTION = re.compile(r"<summary>Solution</summary>\s+```python\n(.*?)```", re.DOTALL)


def solutions(lesson: str) -> list[str]:
    """The code of each folded solution."""
    return [code for cell in _cells(lesson) for code in _SOLUTION.findall(cell.source)]


def ways(lesson: str) -> list[tuple[str | Path, dict[str, Any]]]:
    """The notebooks and parameters that, between them, ask all that a lesson offers on a demo."""
    further = [(lesson, {"probes": "all"})] if lesson in DIMENSIONS else []
    return [(lesson, {}), *further, (RELEASED / f"{lesson}.ipynb", {})]


def play(lesson: str | Path, **parameters: Any) -> Iterator[dict[str, Any]]:
    """Go through a lesson, or a notebook's file, and yield its variables after each step."""
    namespace: dict[str, Any] = {}
    for cell in _cells(lesson):
        steps = [cell.source] if cell.cell_type == "code" else _SOLUTION.findall(cell.source)
        for code in steps:
            exec(compile(code, cell.id, "exec"), namespace)
            yield namespace
        if "parameters" in cell.metadata.get("tags", ()):
            namespace |= parameters
    for control in [each for each in namespace.values() if isinstance(each, widgets.Widget)]:
        for stop in control.choice.options if hasattr(control, "choice") else ():
            control.choice.value = stop
    yield namespace


def _cells(lesson: str | Path) -> list[Any]:
    path = lesson if isinstance(lesson, Path) else shipped("notebooks") / f"{lesson}.ipynb"
    return nbformat.read(path, 4).cells
