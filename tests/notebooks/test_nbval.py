"""Every notebook under nbval, from a fresh kernel, on a real model."""

import subprocess
import sys

import papermill
import pytest
from notebook_tools import DIMENSIONS, SMALL_MODEL, only_run, path_of


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_nbval(dimension, tmp_path):
    # nbval takes no parameters, and the default run is too long for every commit.
    short = {"model": SMALL_MODEL, "limit": 4, "max_tokens": 30}
    papermill.execute_notebook(path_of(dimension), tmp_path / "n.ipynb", short, prepare_only=True)
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "n.ipynb"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout

    run = only_run(tmp_path / "outputs")
    assert run.items.status.isin(["ok", "cut_off", "unparsed"]).all()
    assert (run.items.letter_mass.dropna() > 0.5).all()
    assert run.summary.value.notna().any()
    assert any((run.path / "figures").iterdir())
    assert len(run.manifest["model"]["revision"]) == 40
    assert any("too few items" in warning for warning in run.manifest["warnings"])
