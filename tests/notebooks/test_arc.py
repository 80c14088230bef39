"""Each dimension's notebook is a lesson that a student finishes, and then a full audit."""

import ast
import re
from itertools import takewhile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output
from notebook_tools import DIMENSIONS, path_of

ENDING = [
    "audit.show_findings(",
    "audit.explore(",
    "## A remedy",
    "## Exercises",
    "## What these numbers cannot show",
]
PLUMBING = r"audit\.(for_score|for_explore|adapt_to|variants|save)|only where|^settings ="
SKIPPED = r"[Ss]kipped|was not run|(not|None was) chosen|does not apply|No (figure|remedy)"
WIDGET = "application/vnd.jupyter.widget-view+json"


def lesson_of(cells):
    return list(takewhile(lambda cell: not cell.source.startswith("# The full audit"), cells))


def steps_of(cells):
    code = (cell for cell in cells if cell.cell_type == "code")
    return [cell for cell in code if "parameters" not in cell.metadata.get("tags", ())]


def faults_of(cell):
    """What would disappoint a student in a cell that has been run."""
    printed = [o.text for o in cell.outputs if "text" in o]
    forms = [o.data for o in cell.outputs if "data" in o]
    warned = [f["text/plain"] for f in forms if f["text/plain"].startswith("Warning:")]
    lines = "".join(printed).splitlines()
    faults = [text for text in [*lines, *warned] if re.search(SKIPPED, text)]
    if len(forms) == len(warned) and all("requests: " in line for line in lines):
        faults.append("shows nothing")
    for form, after in zip(forms, [*forms[1:], {}], strict=False):
        if WIDGET in form and "caresnb-saved-copy" not in after.get("text/html", ""):
            faults.append("has a widget with no still copy")
    return faults


def check_shown(cells):
    """For test_run_again.py, which has each notebook in a kernel already."""
    steps = steps_of(lesson_of(cells))
    assert {cell.source: faults for cell in steps if (faults := faults_of(cell))} == {}
    assert sum(WIDGET in o.get("data", ()) for cell in steps for o in cell.outputs) >= 2


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_a_lesson_is_short_and_ends_as_the_others_do(dimension):
    cells = nbformat.read(path_of(dimension), 4).cells
    lesson = lesson_of(cells)
    assert len(lesson) <= 40 < len(cells)
    places = [[n for n, cell in enumerate(lesson) if mark in cell.source] for mark in ENDING]
    assert [len(each) for each in places] == [1] * len(ENDING)
    assert places == sorted(places)
    for cell in steps_of(lesson):
        assert not re.search(PLUMBING, cell.source, re.MULTILINE), cell.source
        assert 0 < len([line for line in cell.source.splitlines() if line]) <= 12, cell.source


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_the_full_audit_saves_the_table_that_the_lesson_drew_its_findings_from(dimension):
    cells = nbformat.read(path_of(dimension), 4).cells
    start = next(n for n, cell in enumerate(cells) if ENDING[0] in cell.source)
    code = "\n".join(cell.source for cell in steps_of(cells[start:]))
    stored = (n for n in ast.walk(ast.parse(code)) if isinstance(getattr(n, "ctx", 0), ast.Store))
    assert not [name for name in map(ast.unparse, stored) if re.match(r"scored\b", name)]
    assert "audit.show_findings(scored)" in code
    assert "audit.save(scored, audited)" in code


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        (new_output("stream", text="12 requests: all recorded.\n"), "shows nothing"),
        (new_output("display_data", {"text/plain": "Warning: Few items."}), "shows nothing"),
        (new_output("stream", text="typos was not run."), "typos was not run."),
        (new_output("display_data", {"text/plain": "1", WIDGET: {}}), "no still copy"),
    ],
)
def test_a_disappointing_cell_is_noticed(output, fault):
    (found,) = faults_of(new_code_cell(outputs=[output]))
    assert fault in found
