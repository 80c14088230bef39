"""Today's notebooks, and users' copies of the released ones, in a real kernel and on `demo`."""

import nbformat
import pytest
from nbclient import NotebookClient
from notebook_tools import (
    DIMENSIONS,
    ROOT,
    cells_run,
    execute,
    not_drawing,
    only_run,
    path_of,
    slow,
    variables,
)
from notebooks.test_arc import check_shown

from caresnb.audit.kernel import OwnKernel
from tools.recording.lessons import RELEASED

NAMES = [*DIMENSIONS, "improve", "explore", "review", "trust_profile", "start"]
NOT_DRAWING = f"""
import sys
sys.path.append({str(ROOT / "tests")!r})
import notebook_tools
notebook_tools.not_drawing().start()
"""
# The six notebooks that start.ipynb would run have tests of their own.
NO_AUDIT = """
import pathlib, caresnb
caresnb.run_audit = lambda *_, **__: [*pathlib.Path("outputs/demo").glob("*-*")]
"""
STUDENT = "temperature = 38.5\nsteps = ['listen', 'examine']\nblind = 'spot'\nremedy = 'rest'"


def run_cells(folder, *parts):
    """Run notebooks and pieces of code in one kernel, and return all that they showed."""
    return outputs_of(executed(folder, *parts))


def outputs_of(cells):
    return str([cell.get("outputs") for cell in cells])


def executed(folder, *parts):
    cells = [
        cell
        for part in parts
        for cell in (
            [nbformat.v4.new_code_cell(part)]
            if isinstance(part, str)
            else nbformat.read(part, 4).cells
        )
    ]
    for number, cell in enumerate(cells):
        cell.id = str(number)
    notebook = nbformat.v4.new_notebook(cells=cells)
    client = NotebookClient(notebook, kernel_manager_class=OwnKernel, store_widget_state=False)
    client.execute(cwd=str(folder))
    return notebook.cells


def prepared(name, folder):
    """The code to run first, once any runs that the notebook reads are in place."""
    if name in ("trust_profile", "start"):
        execute("robustness", folder / "outputs", limit=12)
    return NOT_DRAWING + NO_AUDIT * (name == "start")


def check_results(name, folder, shown):
    if name in (*DIMENSIONS, "improve"):
        run = only_run(folder / "outputs")
        assert run.items.response.notna().all()
        assert run.summary.value.notna().sum() > 10
        assert (run.manifest["settings"]["temperature"], run.manifest["settings"]["blind"]) == (
            0,
            0,
        )
    else:
        sign = {"explore": "Slices tried", "review": "Saved", "trust_profile": "Saved the report"}
        assert sign.get(name, "Which reverses heparin?") in shown


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_of_a_released_notebook_still_runs(name, tmp_path):
    shown = run_cells(tmp_path, prepared(name, tmp_path), RELEASED / f"{name}.ipynb")
    check_results(name, tmp_path, shown)


@pytest.mark.parametrize(
    "path",
    [*map(path_of, NAMES), slow(RELEASED / "factuality.ipynb")],
    ids=[*NAMES, "released factuality"],
)
def test_run_all_twice_gives_one_run_whatever_a_student_has_named(path, tmp_path):
    first = "first = [p.read_bytes() for p in pathlib.Path().glob('outputs/*/*/summary.csv')]"
    same = "assert all(map(bytes.__eq__, kept, first)) and len(kept) == len(first)"
    keep = f"import pathlib\n{first}\nkept = first"
    cells = executed(
        tmp_path, prepared(path.stem, tmp_path), path, keep, STUDENT, path, f"{first}\n{same}"
    )
    check_results(path.stem, tmp_path, outputs_of(cells))
    if path in map(path_of, DIMENSIONS):
        check_shown(cells[1:])


BRIEF = {"model": "baseline:first", "data": "starter:open", "limit": 3, "judge": "rules"}


@pytest.mark.parametrize(
    ("name", "chosen"), [("factuality", BRIEF), *(slow(n, {}) for n in [*DIMENSIONS, "improve"])]
)
def test_any_cell_can_be_run_again_and_a_changed_parameter_takes_effect(name, chosen, tmp_path):
    def outcome(done):
        return done["run"].path.name, done["run"].summary.to_csv(), repr(done.get("treated"))

    done, cells, chosen = {}, [], chosen | {"output_dir": tmp_path}
    with not_drawing():
        fresh = outcome(variables(name, **chosen))
        list(cells_run(name, done, **chosen | {"model": "baseline:random", "limit": 2}))
        assert outcome(done) != fresh
        for code in cells_run(name, done, **chosen):
            exec(code, done)
            cells.append(code)
        assert outcome(done) == fresh
        # A reader goes back to the cell that checks the table, and then saves.
        for code in [*(each for each in cells if "check" in each.co_names), cells[-1]]:
            exec(code, done)
    assert outcome(done) == fresh


@pytest.mark.slow
def test_the_released_start_runs_a_whole_audit(tmp_path):
    run_cells(tmp_path, RELEASED / "start.ipynb")
    assert len(list(tmp_path.glob("outputs/demo/*/manifest.json"))) == 6


def test_only_our_own_tables_display_differently(tmp_path):
    html = "get_ipython().display_formatter.format({})[0]['text/html']"
    theirs = html.format("pd.DataFrame({'price': ['$5 and $10']})")
    ours = html.format("caresnb.load('starter:open')[['question']]")
    shown = run_cells(
        tmp_path,
        f"import pandas as pd\nbefore = {theirs}",
        "import caresnb\naudit = caresnb.Audit('safety', {'model': 'demo'})",
        f"print('ours', 'tex2jax_ignore' in {ours}, 'theirs', before == {theirs})",
    )
    assert "ours True theirs True" in shown
