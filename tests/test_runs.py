import json
import os
import shutil
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pytest
from tables import questions, run, scored

import caresnb
from caresnb import CaresnbError, CaresnbWarning, runs
from caresnb.audit.provenance import run_folder
from caresnb.audit.settings import Settings
from caresnb.runs import model_slug, read_figures, save_run


def save(folder, table, **figures):
    summary = caresnb.summarise(table).assign(dimension="factuality")
    save_run(folder, table, summary, {"warnings": []}, figures)
    return summary


def test_a_run_reads_back_as_it_was(tmp_path):
    table = run(caresnb.probe(caresnb.load("starter", limit=4), "option_order"), "baseline:random")
    table["benchmark"] = table.benchmark.replace("starter:open", "NA")
    summary = save(tmp_path / "run", table)
    opened = caresnb.open_run(tmp_path / "run")
    pd.testing.assert_frame_equal(opened.items, table)
    pd.testing.assert_frame_equal(opened.summary, summary, rtol=1e-12)
    assert opened.manifest["format_version"] == 1
    assert caresnb.compare(opened, table).difference.dropna().eq(0).all()


def test_a_rerun_touches_only_its_own_files(tmp_path):
    folder = tmp_path / "run"
    save(folder, scored("A", "A"), old=b"old", retouched=b"ours")
    (folder / "ratings").mkdir()
    theirs = ["ratings/summary.csv", "notes.txt", "figures/mine.png", "figures/retouched.png"]
    for name in theirs:
        (folder / name).write_text("mine")

    def marks():
        stats = [(folder / name).stat() for name in ["ratings", *theirs]]
        return folder.stat().st_ino, [(each.st_ino, each.st_ctime_ns) for each in stats]

    before = marks()
    save(folder, scored("A", "B"), new=b"new")
    assert marks() == before
    assert sorted(p.stem for p in (folder / "figures").iterdir()) == ["mine", "new", "retouched"]
    assert read_figures(caresnb.open_run(folder)) == {"new": b"new"}


def state(folder):
    run = caresnb.open_run(folder)
    return run.items.response[0], run.summary.value[0], read_figures(run)["plot"]


OLD, NEW = ("A", 1, b"A"), ("B", 0, b"B")


def test_a_save_that_is_killed_at_any_step_leaves_the_old_run_or_the_new(tmp_path, monkeypatch):
    folder, moments, replace = tmp_path / "run", [], os.replace
    save(folder, scored("A", "A"), plot=b"A")

    def copy_and_replace(*paths):
        moments.append(shutil.copytree(folder, tmp_path / str(len(moments))))
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copy_and_replace)
        save(folder, scored("A", "B"), plot=b"B")
    assert list(map(state, moments)) == [OLD, NEW, NEW, NEW]
    for moment in moments:
        save(moment, scored("A", "A"), plot=b"A")
        assert state(moment) == OLD
        assert not list(moment.rglob("*.saving"))


def test_a_rerun_between_the_reading_of_two_files_is_no_damage(tmp_path, monkeypatch):
    save(tmp_path / "run", scored("A", "A"), plot=b"A")
    read = runs._read_items

    def rerun_then_read(content):
        monkeypatch.undo()
        save(tmp_path / "run", scored("A", "B"), plot=b"B")
        return read(content)

    monkeypatch.setattr(runs, "_read_items", rerun_then_read)
    assert state(tmp_path / "run") == NEW


def test_saves_at_the_same_moment_leave_one_whole_run(tmp_path):
    tables = {reply: scored("A", reply) for reply in "AB"}
    summaries = {reply: save(tmp_path / "first" / reply, tables[reply]) for reply in "AB"}

    def save_one(reply):
        save_run(tmp_path / "run", tables[reply], summaries[reply], {}, {"plot": reply.encode()})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save_one, "AB" * 6))
    assert state(tmp_path / "run") in (OLD, NEW)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "first", "run"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix permissions")
@pytest.mark.parametrize(
    ("parent", "umask", "mode"),
    [(0o775, 0o022, 0o775), (0o755, 0o022, 0o755), (0o1777, 0o022, 0o755), (0o777, 0o077, 0o700)],
)
def test_a_run_is_as_open_to_colleagues_as_the_folder_that_it_is_in(tmp_path, parent, umask, mode):
    tmp_path.chmod(parent)
    usual = os.umask(umask)
    try:
        save(tmp_path / "model" / "run", scored("A", "A"))
    finally:
        os.umask(usual)
    assert stat.S_IMODE((tmp_path / "model/run/figures").stat().st_mode) == mode


@pytest.mark.parametrize("name", ["items.parquet", "summary.csv", "manifest.json"])
def test_a_changed_bit_or_a_missing_file_is_an_error_that_names_it(tmp_path, name):
    save(tmp_path / "run", scored("A", "A"))
    path = tmp_path / "run" / name
    whole = path.read_bytes()
    for at in range(0, len(whole), max(1, len(whole) // 300)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with pytest.raises(CaresnbError, match=f"{name} is damaged"):
            caresnb.open_run(path.parent)
    path.unlink()
    with pytest.raises(CaresnbError, match=rf"{name} is damaged \(it is missing"):
        caresnb.open_run(path.parent)


def test_a_damaged_figure_is_named_and_not_shown(tmp_path):
    save(tmp_path / "run", scored("A", "A"), good=b"good", bad=b"good")
    (tmp_path / "run/figures/bad.png").write_bytes(b"food")
    with pytest.warns(CaresnbWarning, match=r"bad\.png is damaged"):
        assert list(read_figures(caresnb.open_run(tmp_path / "run"))) == ["good"]


def test_a_failed_save_leaves_no_half_run(tmp_path, monkeypatch):
    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    save(tmp_path / "kept", scored("A", "A"))
    monkeypatch.setattr(Path, "write_text", full)
    for name in ("kept", "new"):
        with pytest.raises(CaresnbError, match="No space left on device"):
            save(tmp_path / name, scored("A", "B"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "kept"]
    assert caresnb.open_run(tmp_path / "kept").items.response[0] == "A"


def test_ratings_survive_a_kill_between_the_two_renames(tmp_path):
    save(tmp_path / "run", scored("A", "A"))
    (tmp_path / "run" / "tags.json").write_text("mine")
    (tmp_path / "run").rename(tmp_path / ".run.old")
    save(tmp_path / "run", scored("A", "A"))
    assert (tmp_path / "run" / "tags.json").read_text() == "mine"


def test_what_is_not_a_run_is_explained(tmp_path):
    folder = tmp_path / "model" / "run"
    save(folder, scored("A", "A"))
    with pytest.raises(CaresnbError, match=r"such as .*model.run"):
        caresnb.open_run(tmp_path)
    (folder / "items.parquet").write_text("torn")
    with pytest.raises(CaresnbError, match="is damaged"):
        caresnb.open_run(folder)
    (folder / "manifest.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(CaresnbError, match="newer caresnb"):
        caresnb.open_run(folder)


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("org/name@v1.0", "org--name-v1.0"),
        ("python:my bot.py:reply", "python-my-bot.py-reply"),
        ("...", "model"),
        ("NUL", "model-NUL"),
        ("模型", "model"),
    ],
)
def test_slugs_are_portable(name, slug):
    assert model_slug(name) == slug


def test_different_runs_never_share_a_folder():
    def folder(keys="AB", reply="A", version="", instruction=None, **changes):
        model = caresnb.load_model(lambda messages: reply, model_version=version)
        table = run(questions(keys), model, instruction=instruction, cache="off")
        return run_folder(
            replace(Settings("safety", "m"), **changes), model, caresnb.load_judge(), table
        )

    assert folder() == folder(cache="off", device="cpu", data="moved.csv")
    others = [folder(keys="AC"), folder(reply="B"), folder(seed=1), folder(instruction="Quick!")]
    others += [folder(version="v1"), folder(version="v2")]
    assert len({folder(), *others}) == 7


def test_a_setting_or_column_that_is_added_later_leaves_a_run_in_its_folder():
    @dataclass(frozen=True)
    class Later(Settings):
        top_k: int = 0

    model, judge = caresnb.load_model("baseline:first"), caresnb.load_judge()
    table = run(questions("AB"), model)
    wider = table.assign(audio=None, sources=[[], []])
    folder = run_folder(Settings("safety", "m"), model, judge, table)
    assert run_folder(Later("safety", "m"), model, judge, wider) == folder
    assert run_folder(Later("safety", "m", top_k=5), model, judge, wider) != folder


def test_a_run_that_lacks_a_later_verdict_opens_with_it_missing(tmp_path):
    save(tmp_path / "run", scored("AB", "AA").drop(columns="harmful_reason"))
    opened = caresnb.open_run(tmp_path / "run")
    assert opened.items.harmful_reason.isna().all()
    assert len(caresnb.explore(opened).selection) == 1
