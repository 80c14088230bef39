import socket
from dataclasses import fields
from pathlib import Path

import nbformat
import papermill
import pytest
from exploring import find, question_file, run, shown, tag, text
from notebook_tools import path_of

import caresnb
from caresnb.explorer.notebook import Parameters


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Runs the notebook's cells with no kernel, in an empty folder, and returns its variables."""
    monkeypatch.chdir(tmp_path)

    def execute(**parameters):
        injected = "".join(f"{name} = {value!r}\n" for name, value in parameters.items())
        namespace = {"In": []}
        for cell in nbformat.read(path_of("explore"), 4).cells:
            if cell.cell_type == "code":
                namespace["In"].append(cell.source)
                exec(compile(cell.source, cell.id, "exec"), namespace)
            if "parameters" in cell.metadata.get("tags", ()):
                namespace["In"].append(f"# Parameters\n{injected}")
                namespace |= parameters
        return namespace

    return execute


def replies(path, *letters):
    lines = [f"Question {n}?,yes,no,A,{letter}" for n, letter in enumerate(letters)]
    path.write_text("\n".join(["question,A,B,answer,response", *lines]))
    return path.name


def saved(name):
    data = question_file(Path.cwd(), "ABAB")
    audit = caresnb.Audit("factuality", {"model": name, "data": data, "judge": "rules"})
    model = audit.load_model()
    return audit.save(run(caresnb.load(data), model), model).path


def test_it_is_clean_and_papermill_sees_its_parameters():
    names = [field.name for field in fields(Parameters)]
    assert list(papermill.inspect_notebook(path_of("explore"))) == names
    notebook = nbformat.read(path_of("explore"), 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_the_defaults_need_no_file_and_no_network(execute, monkeypatch, tmp_path):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it used the network"))
    done = execute()
    assert "demo against demo:small: 80 rows" in text(done["changes"])
    assert len(done["chosen"]) == (~done["replies"].correct).sum() > 0
    assert not (tmp_path / "outputs").exists()


def test_two_files_of_replies_are_compared_and_keep_their_tags(execute, tmp_path):
    files = {"run": replies(tmp_path / "v2.csv", *"ABA"), "judge": "rules"}
    done = execute(**files, against=replies(tmp_path / "v1.csv", *"AAB"))
    assert "v2.csv against v1.csv: 3 rows, 1 failure, 1 fixed, 1 broken" in text(done["changes"])
    tag(done["explorer"], "slip")
    again = execute(**files, model="baseline:first")
    assert again["tags"].to_dict() == {"slip": 1}
    find(again["explorer"], "Ask again").click()
    assert "The answer moved from B to A." in text(again["explorer"])


def test_runs_are_found_by_folder_or_by_name(execute):
    first, second = saved("baseline:first"), saved("baseline:random")
    done = execute(run=first.name, against=str(second))
    assert shown(done["explorer"]) == ["1", "3"]
    assert "baseline:first against baseline:random" in text(done["changes"])
    tag(done["explorer"], "position")
    assert caresnb.explore(caresnb.open_run(first)).tags.text.tolist() == ["position"]
    with pytest.raises(caresnb.CaresnbError, match=f"(?s)no run or file.*{second.name}"):
        execute(run="factuality-0")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"agianst": "x"}, "did you mean 'against'"),
        ({"against": "x"}, "give `run` as well"),
        ({"run": True}, "give it as text"),
        ({"run": "."}, "is not a run"),
        ({"run": "bare.csv"}, "questions but no replies"),
        ({"base_url": "http://127.0.0.1:1"}, "set `model` too"),
        ({"model": "baseline:frist"}, "did you mean 'baseline:first'"),
        ({"device": "abacus"}, "device"),
    ],
)
def test_a_bad_parameter_stops_it_with_the_cure(execute, tmp_path, parameters, message):
    (tmp_path / "bare.csv").write_text("question\nWhy?\n")
    with pytest.raises(caresnb.CaresnbError, match=message):
        execute(**parameters)
