"""A control in real JupyterLab."""

import nbformat
from notebooks.test_browser import lab, page  # noqa: F401
from playwright.sync_api import expect

CELL = """
import caresnb
questions = caresnb.probe(caresnb.load("starter:choice", limit=20), "typos")
scored = caresnb.score(caresnb.ask(questions, "baseline:first"), judge="rules")
caresnb.views.typo_slider(scored, "baseline:first")
"""


def test_a_reader_turns_up_the_typos(page, lab, tmp_path):  # noqa: F811
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel)
    nbformat.write(notebook, tmp_path / "n.ipynb")
    page.goto(lab("n.ipynb"))
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=120_000)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")

    control = page.locator(".widget-vbox")
    expect(control).to_contain_text("strength 0.3", timeout=120_000)
    misspelt = control.locator("span[style*='230,159,0']")
    before = " ".join(misspelt.all_inner_texts()).split()
    control.get_by_role("slider").press("End")
    expect(control).to_contain_text("strength 1", timeout=60_000)
    assert set(before) < set(" ".join(misspelt.all_inner_texts()).split())
