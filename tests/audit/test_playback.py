"""An audit of a demo runs its notebooks side by side, and again only if something has changed."""

import shutil
import threading

import nbformat
import pytest

import caresnb
from caresnb._support.children import environment
from caresnb._support.receipts import note_saved
from caresnb.audit import playback, running
from caresnb.audit.workspace import shipped

BOTH = ["factuality", "safety"]


def save(name, folder, **given):
    chosen = {"model": "baseline:first", "data": "starter:choice", "limit": 2, "judge": "rules"}
    audit = caresnb.Audit(name, chosen | {"output_dir": folder} | given)
    model = audit.load_model()
    return audit.save(audit.score(audit.ask(audit.load(), model)), model).path


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    return {name: save(name, folder) for name in BOTH}


@pytest.fixture
def audit(saved, tmp_path, monkeypatch):
    """`run_audit` with notebooks that copy a saved run. It gives the dimensions that ran."""
    ran, outputs = [], tmp_path / "outputs"

    def execute(folder, executed, name, parameters):
        if name not in BOTH:
            return "report"
        ran.append(name)
        run = executed.parent / saved[name].name
        # A lesson may queue replies for review.
        (run / "review").mkdir(parents=True, exist_ok=True)
        (run / "review/queue.json").touch()
        return str(shutil.copytree(saved[name], run, dirs_exist_ok=True))

    def run(model="demo", **given):
        ran.clear()
        runs = caresnb.run_audit(model, dimensions=BOTH, output_dir=outputs, **given)
        assert [each.name for each in runs] == [saved[name].name for name in BOTH]
        return sorted(ran)

    monkeypatch.setattr(running, "_execute", execute)
    monkeypatch.setattr(running, "_tell_findings", lambda saved: None)
    monkeypatch.setenv("CARESNB_EXAMS", str(tmp_path / "exams"))
    return run


def test_a_demo_is_audited_once_for_the_same_inputs(audit, capsys):
    assert audit(judge="builtin", base_url="") == BOTH
    assert audit(judge="builtin", base_url="") == []
    assert "its runs are reused" in capsys.readouterr().err
    assert audit(judge="builtin", base_url="", limit=3) == BOTH


@pytest.mark.parametrize(
    "given",
    [
        {"model": "baseline:first"},
        {"cache": "refresh"},
        {"judge": "rules"},
        {"notebooks": shipped("notebooks")},
    ],
)
def test_any_other_audit_runs_every_time(audit, given):
    assert audit(**given) == audit(**given) == BOTH


def test_no_stale_or_damaged_run_is_reused(audit, saved, tmp_path, monkeypatch):
    lessons = shutil.copytree(shipped("notebooks"), tmp_path / "lessons")
    monkeypatch.setattr(playback, "shipped", lambda name: lessons)
    monkeypatch.setattr(playback, "__file__", str(tmp_path / "package/audit/playback.py"))
    run = tmp_path / "outputs/demo" / saved["safety"].name
    audit()
    for changed in [
        lessons / "safety.ipynb",
        tmp_path / "package/models/demo.parquet",
        tmp_path / "exams/judge.jsonl",
        run / "review/ratings.jsonl",
        run / "items.parquet",
    ]:
        changed.parent.mkdir(parents=True, exist_ok=True)
        changed.write_text("another")
        assert (audit(), audit()) == (BOTH, [])
    # A lesson has saved a run of its own in that folder.
    shutil.copytree(saved["factuality"], run, dirs_exist_ok=True)
    assert audit() == BOTH


def test_side_by_side_each_notebook_has_its_own_receipt_and_log(tmp_path, monkeypatch):
    together, logs = threading.Barrier(2, timeout=60), set()

    def execute(source, *_, **__):
        if "trust_profile" not in source:
            logs.add(environment()["CARESNB_METER"])
            together.wait()
        note_saved(source)
        return nbformat.v4.new_notebook(metadata={"papermill": {}})

    monkeypatch.setattr("papermill.execute_notebook", execute)
    monkeypatch.setattr(running, "_AT_ONCE", 2)
    runs = caresnb.run_audit("demo", dimensions=BOTH, output_dir=tmp_path)
    assert [each.stem for each in runs] == BOTH
    assert len(logs) == 2
