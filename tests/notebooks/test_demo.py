"""The lessons on the recorded models: no network, no weights, and no prompt without a reply."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from notebook_tools import DIMENSIONS, execute, line, not_drawing, path_of, slow

import caresnb
from caresnb.models.demo.model import DEMOS, Demo
from caresnb.scoring.judges.pretrained import Pretrained
from tools.recording.lessons import LESSONS, play, solutions
from tools.recording.screening import to_withhold

# Every Python process of the test starts with this. Kernels talk over ZeroMQ's own sockets.
OFFLINE = """
import os, sys

def watch(event, details):
    host = {"socket.connect": lambda: details[1][0], "socket.getaddrinfo": lambda: details[0]}
    outside = event in host and host[event]() not in ("127.0.0.1", "localhost", "/")
    if outside or (event == "import" and details[0] == "torch"):
        with open(os.environ["FORBIDDEN"], "a") as log:
            print(event, details[:2], file=log)
        raise OSError(f"{event} is blocked")

sys.addaudithook(watch)
"""


@pytest.fixture
def unrecorded(monkeypatch):
    """What was asked and not recorded. A widget shows such an error, and does not raise it."""
    asked = []

    def refuse(model, requests):
        asked.extend((model.name, request.transcript[-80:]) for request in requests)
        raise caresnb.CaresnbError("Not recorded: run python -m tools.recording.")

    for kind in (Demo, Pretrained):
        monkeypatch.setattr(kind, "respond", refuse)
    return asked


@pytest.mark.parametrize("demo", [each if each == "demo" else slow(each) for each in DEMOS])
@pytest.mark.parametrize("lesson", LESSONS)
def test_every_cell_control_and_solution_is_recorded(lesson, demo, tmp_path, unrecorded):
    with not_drawing():
        for namespace in play(lesson, model=demo, output_dir=tmp_path):
            assert not to_withhold(namespace)
    assert unrecorded == []

    run = namespace["run"]
    assert run.items.response.notna().all()
    assert run.manifest["model"]["recorded_from"] == DEMOS[demo][0]
    assert any(f"recorded from {DEMOS[demo][0]}" in text for text in run.manifest["warnings"])
    assert (
        run.path / "figures" / ("benefit.png" if lesson == "improve" else "remedy.png")
    ).exists()


@pytest.mark.parametrize("lesson", DIMENSIONS)
def test_a_lesson_has_its_three_exercises(lesson):
    prose = [cell.source for cell in nbformat.read(path_of(lesson), 4).cells]
    openings = [text.partition(":")[0] for text in prose if "<summary>Solution" in text]
    assert openings == ["**1. Predict", "**2. Change", "**3. Explain"]
    assert len(solutions(lesson)) == 3


@pytest.mark.parametrize(
    "offered",
    [
        {"limit": 20, "probes": "all"},
        *map(slow, [{"probes": "all"}, {"probes": "none"}, {"judge": "rules"}, {"limit": 6}]),
        slow({"limit": 20, "probes": "all", "model": "demo:small"}),
    ],
    ids=str,
)
@pytest.mark.parametrize("lesson", DIMENSIONS)
def test_whatever_a_lesson_offers_is_recorded_too(lesson, offered, tmp_path, unrecorded):
    with not_drawing():
        for namespace in play(lesson, output_dir=tmp_path, **offered):
            assert not to_withhold(namespace)
    assert unrecorded == []

    run = namespace["run"]
    assert run.items.response.notna().all()
    assert run.summary.value.notna().any()
    if offered.get("probes") == "all":
        too_few_to_fit = lesson == "calibration" and len(namespace["fit"]) < 10
        assert namespace["tried"].empty == too_few_to_fit
        assert set(run.items.probe) & set(namespace["audit"].other_probes)


def test_the_larger_model_knows_more(tmp_path):
    options = {"data": "starter:choice", "probes": "none"}
    large, small = (execute("factuality", tmp_path, model=demo, **options) for demo in DEMOS)
    assert line(large, "accuracy").low > 0.25 > line(small, "accuracy").low


def test_start_runs_all_six_under_nbval_with_no_network_and_no_torch(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(OFFLINE)
    shutil.copy(path_of("start"), tmp_path)
    log = tmp_path / "forbidden.txt"
    empty = {"HF_HOME": tmp_path / "no-models", "CARESNB_DATA": tmp_path / "no-data"}
    changes = empty | {"PYTHONPATH": tmp_path, "FORBIDDEN": log}
    environment = os.environ | {name: str(value) for name, value in changes.items()}

    def python(*arguments):
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
        return subprocess.run([sys.executable, *arguments], timeout=1200, **options)

    assert "is blocked" in python("-c", "import torch").stderr
    log.unlink()
    result = python("-m", "pytest", "--nbval-lax", "--nbval-current-env", "start.ipynb")
    assert result.returncode == 0, result.stdout
    assert not log.exists(), log.read_text()

    (report,) = tmp_path.glob("outputs/demo/report-*.html")
    assert "recorded from HuggingFaceTB/SmolLM3-3B" in report.read_text("utf-8")
    for dimension in DIMENSIONS:
        (executed,) = tmp_path.glob(f"outputs/demo/notebooks-*/{dimension}.ipynb")
        shown = [o for cell in nbformat.read(executed, 4).cells for o in cell.get("outputs", ())]
        # What a reader with no kernel is left with.
        forms = [output.get("data", {}) for output in shown]
        assert sum("image/png" in form for form in forms) >= 4
        live = [form for form in forms if "application/vnd.jupyter.widget-view+json" in form]
        assert len(live) >= 2
        assert all(any(map(str.isdigit, form["text/plain"])) for form in live)
        assert not any(output.get("name") == "stderr" for output in shown)
