"""What a release's docs and notebooks show stays: names, arguments, parameters, flags, columns."""

import ast
import hashlib
import re

import nbformat
import pytest
from public_surface import NOTEBOOKS, RECORD, ROOT, name_of, shown, still_serves, surface

import caresnb

RECORDED = RECORD.read_text(encoding="utf-8").splitlines()
RELEASED = (ROOT / "tests/released/surface.txt").read_text(encoding="utf-8").splitlines()


def test_what_was_released_still_serves_unless_the_changelog_gives_the_upgrade():
    now = {name_of(line): line for line in surface()}
    upgrades = (ROOT / "CHANGELOG.md").read_text("utf-8")
    broken = [
        line
        for line in RELEASED
        if not still_serves(line, now.get(name_of(line), ""))
        and f"Removed or changed: `{name_of(line)}`" not in upgrades
    ]
    assert broken == []


def test_the_record_is_what_the_docs_and_notebooks_show():
    assert shown(surface()) == RECORDED, "If the change is meant, run tests/public_surface.py."


@pytest.mark.parametrize(
    ("folder", "expected"),
    [("tests/released", "85be5d31d17d6433"), ("tests/formats/v1", "e3daaaee65a40f6a")],
)
def test_what_stands_for_a_release_is_not_edited(folder, expected):
    files = sorted(path for path in (ROOT / folder).rglob("*") if path.is_file())
    kept = [path for path in files if "__pycache__" not in path.parts]
    content = b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in kept)
    assert hashlib.sha256(content).hexdigest()[:16] == expected


@pytest.mark.parametrize(
    ("new", "serves"),
    [
        ("f(a, b=1, *, c=2, **more)", True),
        ("f(a, b=1, d=0, *, e=None, c=2, **others)", True),
        ("f(a=0, b=1, *, c=2, **more)", True),
        ("f(a, d=0, b=1, *, c=2, **more)", False),
        ("f(a, b=2, *, c=2, **more)", False),
        ("f(a, b=1, *, c=2, d, **more)", False),
        ("f(a, b=1, **more)", False),
        ("f(a, b=1, *, c=2)", False),
        ("", False),
    ],
)
def test_a_function_may_only_gain_optional_arguments(new, serves):
    assert still_serves("f(a, b=1, *, c=2, **more)", new) is serves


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
    public = {line.partition("(")[0] for line in RECORDED}
    packages = {"caresnb", *(f"caresnb.{name}" for name in caresnb.__all__)}
    # What follows a public name, such as a dictionary's `items`, is not ours.
    assert used
    assert {
        name
        for name in (used | set(modules.values())) - packages
        if not any(name == each or name.startswith(f"{each}.") for each in public)
    } == set()
