"""Do all that a student can do in a lesson: run its cells, move its controls, try its solutions."""

import re
from collections.abc import Iterator
from typing import Any

import ipywidgets as widgets
import nbformat

from caresnb.audit.workspace import shipped
from caresnb.profile.collecting import DIMENSIONS

#: The notebooks that put prompts of their own to `demo`.
LESSONS = (*DIMENSIONS, "improve")
_SOLUTION = re.compile(r"<summary>Solution</summary>\s+```python\n(.*?)```", re.DOTALL)


def solutions(lesson: str) -> list[str]:
    """The code of each folded solution."""
    return [code for cell in _cells(lesson) for code in _SOLUTION.findall(cell.source)]


def play(lesson: str, **parameters: Any) -> Iterator[dict[str, Any]]:
    """Go through a lesson in this process, and yield its variables after each step."""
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


def _cells(lesson: str) -> list[Any]:
    return nbformat.read(shipped("notebooks") / f"{lesson}.ipynb", 4).cells
