"""Controls and tables in real JupyterLab, with a kernel and then without."""

import json

import nbformat
from nbconvert import HTMLExporter
from notebooks.test_browser import lab, page  # noqa: F401
from playwright.sync_api import expect

CELLS = [
    """
import caresnb
questions = caresnb.probe(caresnb.load("starter:choice", limit=20), "typos")
scored = caresnb.score(caresnb.ask(questions, "baseline:first"), judge="rules")
caresnb.views.typo_slider(scored, "baseline:first")
""",
    'caresnb.explore(scored, show="findings")',
    """
clean, varied = scored[scored.probe == "clean"], scored[scored.probe != "clean"]
widest = caresnb.compare(clean, varied, "accuracy").assign(
    benchmark="medhalt:reasoning_false_confidence", probe="irrelevant_sentence", n=12730,
    group="difficulty_and_condition=medium, with knowledge", n_missing=1273, basis="screened",
    metric="equal_mass_calibration_error_missing_as_wrong", verdict="no effect shown",
    a=-0.5, b=-0.5, difference=-0.5, low=-0.5, high=-0.5, p_value=0.0, p_adjusted=0.0,
)
caresnb.views.markup.show_table(widest, [])
widest
""",
    """
import ipywidgets, json, pathlib
pathlib.Path("state.json").write_text(json.dumps(ipywidgets.Widget.get_manager_state()))
print("All", "done")
""",
]


def shows_still_copies(tab):
    copies = tab.locator(".caresnb-saved-copy:visible, .jp-RenderedHTML:visible:has-text('still')")
    expect(copies.first).to_contain_text("strength 0.3", timeout=60_000)
    expect(copies.last).to_contain_text("40 rows")
    for words in ("model not found", "Loading widget", "<explorer"):
        expect(tab.get_by_text(words).locator("visible=true")).to_have_count(0)
    expect(tab.get_by_role("slider")).to_have_count(0)


def test_a_reader_turns_up_the_typos_and_opens_the_notebook_later(page, lab, tmp_path):  # noqa: F811
    """One test, as JupyterLab is slow to start."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [*map(nbformat.v4.new_code_cell, CELLS)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "n.ipynb")
    page.set_viewport_size({"width": 1366, "height": 3600})
    page.goto(lab("n.ipynb"))
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=120_000)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")

    control = page.locator(".caresnb-live").first
    expect(control).to_contain_text("strength 0.3", timeout=120_000)
    misspelt = control.locator("span[style*='230,159,0']")
    before = " ".join(misspelt.all_inner_texts()).split()
    control.get_by_role("slider").press("End")
    expect(control).to_contain_text("strength 1", timeout=60_000)
    assert set(before) < set(" ".join(misspelt.all_inner_texts()).split())
    expect(page.get_by_text("All done")).to_be_visible(timeout=60_000)
    expect(page.locator(".caresnb-saved-copy:visible")).to_have_count(0)

    expect(page.locator("#filebrowser")).to_be_visible()
    tables = page.locator(".jp-OutputArea-output:has(th:text('medhalt'))")
    assert tables.evaluate_all("all => all.map(e => e.scrollWidth - e.clientWidth)") == [0, 0]

    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.reload()
    expect(page.get_by_text("model not found")).to_have_count(2, timeout=60_000)
    shows_still_copies(page)

    # papermill also saves the widgets' state, and its notebooks are not trusted.
    saved = nbformat.read(tmp_path / "n.ipynb", 4)
    plain = HTMLExporter().from_notebook_node(saved)[0]
    state = json.loads((tmp_path / "state.json").read_text())
    saved.metadata.widgets = {"application/vnd.jupyter.widget-state+json": state}
    nbformat.write(saved, tmp_path / "headless.ipynb")
    page.evaluate("jupyterapp.commands.execute('application:close-all')")
    page.evaluate("jupyterapp.commands.execute('docmanager:open', {path: 'headless.ipynb'}) && 0")
    shows_still_copies(page)
    page.evaluate("jupyterapp.commands.execute('notebook:trust') && 0")
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".caresnb-live.jupyter-widgets-disconnected")).to_have_count(
        2, timeout=60_000
    )
    shows_still_copies(page)

    # The exported page would fetch its scripts from the internet.
    page.route("**/*", lambda route: route.abort())
    page.set_content(plain)
    shows_still_copies(page)
