import shutil
from pathlib import Path

import pytest

import caresnb
from caresnb import review


@pytest.fixture
def v1(tmp_path, monkeypatch):
    """A copy of all that was stored in format 1, whose cache is in use."""
    copy = shutil.copytree(Path(__file__).parent / "v1", tmp_path / "stored" / "v1")
    monkeypatch.setenv("CARESNB_CACHE", str(copy / "cache"))
    return copy


@pytest.fixture
def run(v1):
    return caresnb.open_run(v1 / "run")


@pytest.fixture
def draw(v1):
    """A function that draws the sample that was rated."""
    return lambda: review.draw(v1 / "run", "refusal", size=4, seed=1, where={"probe": "clean"})
