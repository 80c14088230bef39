import json
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pytest
from tables import questions, run, scored

import caresnb
from caresnb import CaresnbError
from caresnb.provenance import run_folder
from caresnb.runs import model_slug, save_run
from caresnb.settings import Settings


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


def test_a_rerun_keeps_what_users_added(tmp_path):
    save(tmp_path / "run", scored("A", "A"), old=b"")
    (tmp_path / "run" / "ratings").mkdir()
    (tmp_path / "run" / "ratings" / "summary.csv").write_text("mine")
    save(tmp_path / "run", scored("A", "A"), new=b"")
    assert (tmp_path / "run" / "ratings" / "summary.csv").read_text() == "mine"
    assert [path.name for path in (tmp_path / "run" / "figures").iterdir()] == ["new.png"]


def test_a_failed_save_leaves_no_half_run(tmp_path, monkeypatch):
    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    save(tmp_path / "kept", scored("A", "A"))
    monkeypatch.setattr(Path, "write_text", full)
    for name in ("kept", "new"):
        with pytest.raises(CaresnbError, match="No space left on device"):
            save(tmp_path / name, scored("A", "B"))
    assert [path.name for path in tmp_path.iterdir()] == ["kept"]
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
