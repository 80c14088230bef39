"""The notebooks as they are committed."""

from dataclasses import fields

import nbformat
import papermill
import pytest
from notebook_tools import DIMENSIONS, path_of

from caresnb.review.notebook import Parameters as ReviewParameters

PARAMETERS = {
    "model": "demo",
    **{"data": "starter", "probes": "default", "limit": None, "judge": "builtin"},
    **{"answer_by": "auto", "cache": "use", "model_version": "", "system_prompt": ""},
    **{"base_url": "", "judge_base_url": "", "seed": 0, "device": "auto", "output_dir": "outputs"},
}


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_papermill_sees_the_documented_parameters(dimension):
    found = papermill.inspect_notebook(path_of(dimension))
    assert {name: eval(each["default"]) for name, each in found.items()} == PARAMETERS


def test_papermill_sees_the_reviews_parameters():
    assert set(papermill.inspect_notebook(path_of("review"))) == {
        field.name for field in fields(ReviewParameters)
    }


@pytest.mark.parametrize(
    "name", [*DIMENSIONS, "start", "explore", "review", "improve", "trust_profile"]
)
def test_a_notebook_is_clean_and_portable(name):
    notebook = nbformat.read(path_of(name), 4)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    assert "widgets" not in notebook.metadata
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_start_explains_every_parameter_and_has_no_widget_above_its_audit():
    cells = nbformat.read(path_of("start"), 4).cells
    own = papermill.inspect_notebook(path_of("start"))
    prose = "\n".join(cell.source for cell in cells)
    assert all(own[n]["help"] if n in own else f"| `{n}` |" in prose for n in PARAMETERS)
    assert prose.index("run_audit(") < prose.index("explore(")
