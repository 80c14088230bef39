"""Every notebook under nbval, from a fresh kernel, on a real model."""

import shutil
import subprocess
import sys

import papermill
import pytest
from notebook_tools import DIMENSIONS, SMALL_MODEL, only_run, path_of, slow


def nbval(folder):
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "n.ipynb"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout


def test_nbval_on_the_review_as_it_is_committed(tmp_path):
    shutil.copy(path_of("review"), tmp_path / "n.ipynb")
    nbval(tmp_path)
    (cautions,) = tmp_path.glob("outputs/practice/review/results-*/cautions.txt")
    assert "Nothing is rated yet" in cautions.read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["explore", "improve"])
def test_nbval_on_the_others_as_they_are_committed(name, tmp_path):
    shutil.copy(path_of(name), tmp_path / "n.ipynb")
    nbval(tmp_path)


BRIEF = {"limit": 1, "max_tokens": 12, "try_remedy": False, "judge": "rules"}


@pytest.mark.parametrize("size", [BRIEF, slow({"limit": 4, "max_tokens": 30})], ids=["1", "4"])
@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_nbval(dimension, size, tmp_path):
    # nbval takes no parameters, and the default run is too long for every commit.
    short = {"model": SMALL_MODEL} | size
    papermill.execute_notebook(path_of(dimension), tmp_path / "n.ipynb", short, prepare_only=True)
    nbval(tmp_path)

    run = only_run(tmp_path / "outputs")
    assert run.items.status.isin(["ok", "cut_off", "unparsed"]).all()
    # Once it has reasoned in words, so small a model may rather name the option than its letter.
    lettered = run.items[run.items.probe != "disturbed_reasoning"]
    assert (lettered.letter_mass.dropna() > 0.5).all()
    assert run.summary.value.notna().any()
    assert any((run.path / "figures").iterdir())
    assert len(run.manifest["model"]["revision"]) == 40
    assert any("too few items" in warning for warning in run.manifest["warnings"])
