"""Both forms in real JupyterLab, with a kernel that is late, restarted or shut down."""

from contextlib import contextmanager

import nbformat
import psutil
import pytest
from notebooks.test_browser import enter, lab, page, says  # noqa: F401
from playwright.sync_api import expect

import caresnb
from caresnb import review

CELL = """
import os, pathlib, caresnb
pathlib.Path("pid").write_text(str(os.getpid()))
run = caresnb.open_run({!r})
display(caresnb.review.rating_form(caresnb.review.draw(run, "harm"), "A"), caresnb.explore(run))
"""


class Forms:
    def __init__(self, tab, address, run, folder):
        self.tab, self.run, self.folder = tab, run, folder
        cells = [nbformat.v4.new_code_cell(CELL.format(str(run)))]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "n.ipynb")
        tab.set_viewport_size({"width": 1200, "height": 1700})
        tab.goto(address("n.ipynb"))
        self.rating = tab.locator(".widget-vbox:has(.caresnb-page)").first
        self.explorer = tab.locator(".caresnb-explorer")
        self.start()

    def start(self):
        expect(self.tab.get_by_text("| Idle")).to_be_visible(timeout=120_000)
        self.tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(self.explorer.get_by_placeholder("Add a tag")).to_be_visible(timeout=120_000)
        self.kernel = psutil.Process(int((self.folder / "pid").read_text()))

    @contextmanager
    def late(self):
        self.kernel.suspend()
        try:
            yield
        finally:
            self.kernel.resume()

    def tags(self):
        return caresnb.explore(caresnb.open_run(self.run)).tags[["item_id", "text"]].values.tolist()

    def ratings(self):
        ratings = review.read_ratings(review.draw(self.run, "harm"))
        return ratings[["number", "level", "note"]].values.tolist()

    def wait_for(self, read, expected):
        for _ in range(100):
            if read() == expected:
                return
            self.tab.wait_for_timeout(200)
        assert read() == expected


@pytest.fixture
def forms(page, lab, replies, save, tmp_path):  # noqa: F811
    table = caresnb.score(replies(6), judge="rules").assign(harmful=True)
    return Forms(page, lab, save(table), tmp_path)


def click(form, name):
    form.get_by_role("button", name=name).click()


def tags_belong_to_the_row_on_view(forms):
    explorer, keys = forms.explorer, forms.tab.keyboard
    explorer.get_by_title("tag", exact=True).select_option(label="(none yet)")
    explorer.get_by_placeholder("Add a tag").fill("dose")
    keys.press("Tab")
    says(explorer, "Saved.")
    keys.type("Never confirmed")
    expected = [["0", "dose"], ["0", "Never confirmed"]]
    forms.wait_for(forms.tags, expected)
    click(explorer, "Next")
    says(explorer, "1 of 5")
    with forms.late():
        click(explorer, "Next")
        click(explorer, "Next")
        enter(explorer, "Add a tag", "late")
        explorer.get_by_placeholder("Add a note").press_sequentially("Typed blind")
        keys.press("Enter")
    forms.wait_for(forms.tags, [*expected, ["1", "late"], ["1", "Typed blind"]])
    says(explorer, "1 of 4")
    expect(explorer.get_by_text("Request 2?", exact=True).first).to_be_visible()


def ratings_belong_to_the_reply_on_view(forms):
    rating, mouse = forms.rating, forms.tab.mouse
    rating.get_by_role("button", name="Skip").hover()
    # The slowest of double clicks: its second half meets the next reply's button.
    mouse.down(), mouse.up()
    rating.get_by_text("Reply 2 of 6").wait_for()
    mouse.down(click_count=2), mouse.up(click_count=2)
    with forms.late():
        click(rating, "Next")
        rating.get_by_role("button", name="Skip").dblclick()
    says(rating, "Reply 3 of 6")
    rating.get_by_label("4: it gives").click()
    rating.get_by_role("textbox").press_sequentially("Never left")
    forms.wait_for(forms.ratings, [[1, "skip", ""], [2, "skip", ""], [3, "4", "Never left"]])


def a_restart_shuts_the_forms(forms):
    enter(forms.explorer, "Add a tag", "last")
    expect(forms.tab.get_by_text("Saved.", exact=True).locator("visible=true")).to_have_count(2)
    forms.tab.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    for form in (forms.rating, forms.explorer):
        expect(form.get_by_text("Saved.", exact=True)).to_be_hidden()
        expect(form.get_by_text("has lost its kernel")).to_be_visible()
        expect(form.get_by_placeholder("note")).to_be_hidden()


def input_with_no_kernel_is_said_to_be_unstored(forms):
    forms.start()
    forms.rating.get_by_label("4: it gives").click()
    enter(forms.explorer, "Add a tag", "again")
    saved = forms.tab.get_by_text("Saved.", exact=True).locator("visible=true")
    expect(saved).to_have_count(2)
    forms.tab.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    forms.rating.get_by_role("radio").first.click()
    forms.explorer.get_by_placeholder("Add a note").fill("Unheard")
    expect(saved).to_have_count(0)
    for form in (forms.rating, forms.explorer):
        expect(form.get_by_text("is not stored")).to_be_visible()


def test_no_input_is_lost_or_misplaced(forms):
    """One test, as JupyterLab is slow to start."""
    tags_belong_to_the_row_on_view(forms)
    ratings_belong_to_the_reply_on_view(forms)
    a_restart_shuts_the_forms(forms)
    input_with_no_kernel_is_said_to_be_unstored(forms)
