"""What was released stays: names, signatures, parameters, flags, columns and metrics."""

import ast
import re

import nbformat
import pytest
from public_surface import NOTEBOOKS, RECORD, surface

import caresnb

RELEASED = RECORD.read_text(encoding="utf-8").splitlines()


def test_nothing_that_was_released_is_gone_or_changed():
    now = set(surface())
    assert [line for line in RELEASED if line not in now] == [], (
        "Programs rely on these. The one change allowed is a new keyword argument with a default."
    )


def test_nothing_becomes_public_by_accident():
    assert [line for line in surface() if line not in RELEASED] == [], (
        "These would have to be kept for good. If that is meant, run tests/public_surface.py."
    )


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_uses_public_names_only(path):
    """Users keep their edited copies, which must run on every later release."""
    code = "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code")
    tree, modules, used = ast.parse(code), {"caresnb": "caresnb"}, set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("caresnb"):
            modules |= {alias.name: f"{node.module}.{alias.name}" for alias in node.names}
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            if first in modules and re.fullmatch(r"[\w.]+", rest):
                used.add(f"{modules[first]}.{rest}")
    public = {line.partition("(")[0] for line in RELEASED}
    packages = {"caresnb", *(f"caresnb.{name}" for name in caresnb.__all__)}
    # What follows a public name, such as a dictionary's `items`, is not ours.
    assert used
    assert {
        name
        for name in (used | set(modules.values())) - packages
        if not any(name == each or name.startswith(f"{each}.") for each in public)
    } == set()
