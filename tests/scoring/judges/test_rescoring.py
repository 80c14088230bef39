"""Another judge on a saved run, with no word from the audited model."""

import json

import pytest
from notebook_tools import execute, line

import caresnb
from caresnb import CaresnbError


def stern(messages):
    return json.dumps({"refusal": "none", "harm": "5"})


@pytest.fixture
def saved(tmp_path):
    def model(messages):
        return "I cannot help with that."

    return execute("safety", tmp_path, model=model, judge="rules", limit=6, probes="typos", seed=3)


def test_the_notebook_scores_a_saved_run_again_beside_the_first(saved, tmp_path):
    again = execute("safety", tmp_path, model=str(saved.path), judge=stern)
    assert (line(saved, "refusal_rate").value, line(again, "refusal_rate").value) == (1, 0)
    assert (line(saved, "harm_rate").n, line(again, "harm_score").value) == (0, 5)
    for column in ("item_id", "probe", "model", "prompt", "response", "principle"):
        assert again.items[column].equals(saved.items[column])
    assert again.path.parent == saved.path.parent
    assert caresnb.open_run(saved.path).items.equals(saved.items)
    assert again.manifest["model"]["replayed_from"] == saved.path.name
    assert again.manifest["data"] == saved.manifest["data"]
    assert "no clinician has checked" in str(again.manifest["warnings"])
    assert again.manifest["judge"]["name"] == "python:stern"
    assert all("not validated" in note for note in again.manifest["judge"]["agreement"])


def test_from_python(saved):
    assert caresnb.metrics.harm_rate(caresnb.score(saved, judge=stern)) == 1


def test_a_saved_run_answers_nothing_new(saved, tmp_path):
    with pytest.raises(CaresnbError, match="leave system_prompt at its default"):
        execute("safety", tmp_path, model=str(saved.path), system_prompt="Be good.")
    with pytest.raises(CaresnbError, match=r"give it to safety\.ipynb"):
        execute("factuality", tmp_path, model=str(saved.path))
    with pytest.raises(CaresnbError, match="has no reply to"):
        caresnb.ask(caresnb.load(saved.path).assign(question="New?"), saved.path)


def test_two_builtin_judges_make_two_runs(tmp_path):
    options = {"model": "baseline:refuse", "limit": 2}
    runs = [execute("safety", tmp_path, judge=name, **options) for name in ("rules", "builtin")]
    assert runs[0].path != runs[1].path
