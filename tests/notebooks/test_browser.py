"""The explorer in real JupyterLab."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import papermill
import pytest
from notebook_tools import path_of
from playwright.sync_api import expect, sync_playwright


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1200, "height": 1000})
        browser.close()


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook in a JupyterLab that serves tmp_path."""
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    token = secrets.token_hex()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    options += [
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
    ]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    private = {"JUPYTER_TOKEN": token, "JUPYTER_CONFIG_DIR": str(tmp_path / ".jupyter")}
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | private) as server:
        for _ in range(240):
            with socket.socket() as knock:
                if knock.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.25)
        yield lambda name: f"http://127.0.0.1:{port}/lab/tree/{name}?token={token}"
        server.terminate()


def test_a_reader_steps_through_the_failures(page, lab, tmp_path):
    chosen = {"model": "baseline:first", "data": "starter:choice", "probes": "none"}
    papermill.execute_notebook(
        path_of("factuality"), tmp_path / "n.ipynb", chosen, prepare_only=True
    )
    page.goto(lab("n.ipynb"))
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=120_000)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    page.get_by_role("heading", name="The saved run").scroll_into_view_if_needed()

    explorer = page.locator(".widget-vbox")
    expect(explorer).to_contain_text("1 of 60", timeout=120_000)
    explorer.get_by_role("button", name="Next").click()
    expect(explorer).to_contain_text("2 of 60")
    explorer.get_by_label("specialty").select_option("cardiology")
    expect(explorer).to_contain_text("1 of 6 ")
    expect(explorer).to_contain_text("Wrong. Chose A")
