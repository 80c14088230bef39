"""Damage to a run that has no checksums, and to one run among several."""

import shutil

import nbformat
import pytest
from notebook_tools import path_of

import caresnb
from caresnb import profile, review
from caresnb.explorer import Desk

DAMAGE = [
    ("items.parquet", lambda whole: whole[:-100]),
    ("items.parquet", lambda whole: whole.replace(b"status", b"stat\xf5s")),
    ("items.parquet", lambda whole: whole.replace(b"\x07correct", b"\x07correcu")),
    ("items.parquet", None),
    ("summary.csv", lambda whole: whole[:-9]),
    ("summary.csv", lambda whole: whole.replace(b"0.75", b"0.7u")),
    ("summary.csv", lambda whole: whole.replace(b"value", b"valud")),
    ("summary.csv", lambda whole: whole.replace(b"0.75", b"0,75")),
    ("summary.csv", lambda whole: whole.replace(b"rate,0.6", b"rate-0.6")),
    ("manifest.json", lambda whole: b"[]"),
    ("manifest.json", lambda whole: whole.replace(b"packages", b"packager")),
    ("manifest.json", lambda whole: whole.replace(b"robustness", b"robustnesr", 1)),
    ("manifest.json", None),
]


def outputs_with(v1, name, change):
    """A folder with one good run and one damaged."""
    for copy in ("robustness-good", "robustness-bad"):
        path = shutil.copytree(v1 / "run", v1 / "outputs" / "secret" / copy) / name
    if change:
        path.write_bytes(change(path.read_bytes()))
    else:
        path.unlink()
    return v1 / "outputs"


@pytest.mark.parametrize(("name", "change"), DAMAGE)
def test_a_profile_goes_on_past_a_damaged_run_and_names_its_file(v1, name, change):
    outputs, said = outputs_with(v1, name, change), f"robustness-bad.{name} is damaged"
    with pytest.warns(caresnb.CaresnbWarning, match=said):
        found = profile.find_runs(outputs)
    assert profile.overview(found).run.tolist() == ["robustness-good"]
    assert name in profile.mismatches(found)[0]
    with pytest.raises(caresnb.CaresnbError, match=said):
        profile.find_runs(outputs / "secret" / "robustness-bad")


def test_explore_and_review_list_a_damaged_run_as_such(v1, capsys):
    outputs = str(outputs_with(v1, "manifest.json", None))
    review.Desk(defaults("review") | {"output_dir": outputs})
    listing = capsys.readouterr().out
    assert "robustness-bad (cannot be opened: its manifest.json" in listing
    assert "robustness-good" in listing
    assert "secret" not in listing
    with caresnb.errors.recording() as said:
        Desk(defaults("explore") | {"output_dir": outputs})
    assert sum("manifest.json is damaged" in each for each in said) == 1


def defaults(notebook):
    cells = nbformat.read(path_of(notebook), 4).cells
    (cell,) = (each for each in cells if "parameters" in each.metadata.get("tags", ()))
    exec(cell.source, {}, values := {})
    return values
