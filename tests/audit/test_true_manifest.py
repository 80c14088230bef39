"""Only parameters set settings, and a run is what its manifest says."""

import warnings

import pandas as pd
import pytest

import caresnb
from caresnb import CaresnbError
from caresnb.audit.settings import read_settings

CELL = 'model = "m"\ndata = "starter"\nprobes = "none"\nlimit = None\nseed = 0\n'


def after(*cells):
    """The settings once these cells have run in one kernel."""
    namespace = {"In": ["", *cells]}
    for cell in cells:
        exec(cell, namespace)
    return read_settings("safety", namespace)


def test_a_students_variable_sets_nothing(capsys):
    assert after(CELL, "temperature = 38.5").temperature == 0
    assert "temperature is not in the parameters cell" in capsys.readouterr().out
    assert after("temperature = 38.5", CELL, "remedy = 'retrieval'", CELL).remedy == ""


@pytest.mark.parametrize(
    "cells",
    [
        [CELL + "max_tokens = 7"],
        [CELL + "max_tokens: int = 3 + 4"],
        [CELL, "# Parameters\nmax_tokens = 7\n"],
        ["model = 'm'\nmax_tokens = 7", "temperature = 38.5"],
        [CELL + "max_tokens = 5", CELL + "max_tokens = 7"],
    ],
)
def test_a_rarer_setting_counts_in_a_parameters_cell(cells):
    settings = after(*cells)
    assert (settings.max_tokens, settings.temperature) == (7, 0)


def test_a_line_that_is_taken_out_no_longer_counts():
    assert after(CELL + "max_tokens = 7", CELL).max_tokens is None
    assert after(CELL, "# Parameters\nmax_tokens = 7\n", CELL).max_tokens is None


def audit_of(folder, **changes):
    given = {"model": "baseline:first", "judge": "rules", "data": "starter:choice", "limit": 8}
    names = given | {"output_dir": folder} | changes
    return caresnb.Audit("robustness", names, default_probes=["typos"])


def table_of(audit, model, *, adapt=True):
    settings = audit.settings
    items = caresnb.load(settings.data, **settings.for_load)
    if adapt:
        audit.adapt_to(items)
    questions = caresnb.probe(items, settings.probes, **audit.for_probe(model))
    return caresnb.score(caresnb.ask(questions, model, **settings.for_ask), **audit.for_score)


def save(audit, scored, model):
    audit.check(scored)
    audit.report(caresnb.summarise(scored, "accuracy"))
    return audit.save(scored, model)


@pytest.mark.parametrize("adapt", [True, False])
@pytest.mark.parametrize(
    "change",
    [
        *({"limit": limit} for limit in (4, 20, None)),
        *({"seed": 1}, {"data": "starter:pairs"}, {"probes": "none"}, {"probes": "default,sex"}),
        *({"model": "baseline:random"}, {"remedy": "option_voting"}, {"judge": "builtin"}),
        *({"system_prompt": "Be brief."}, {"temperature": 0.5}, {"max_tokens": 9}),
        *({"answer_by": "generate"}, {"model_version": "2"}),
    ],
    ids=str,
)
def test_a_table_from_other_settings_is_refused(change, adapt, tmp_path):
    first = audit_of(tmp_path)
    scored = table_of(first, model := first.load_model(), adapt=adapt)
    good = save(first, scored, model)
    with pytest.raises(CaresnbError, match=f"would name {next(iter(change))} .* from the top"):
        save(audit_of(tmp_path, **change), scored, model)
    assert [path.parent for path in tmp_path.glob("*/*/manifest.json")] == [good.path]
    assert caresnb.open_run(good.path).manifest == good.manifest


def test_one_demos_replies_are_not_saved_as_the_others(tmp_path):
    large, small = (audit_of(tmp_path, model=name) for name in ("demo", "demo:small"))
    stale = large.load_model()
    for model in (stale, small.load_model()):
        with pytest.raises(CaresnbError, match=r"model 'demo:small', but .* model 'demo'"):
            save(small, table_of(small, stale), model)


def test_a_table_that_pandas_has_rebuilt_is_checked_by_its_rows(tmp_path):
    audit = audit_of(tmp_path, probes="none")
    scored = table_of(audit, model := audit.load_model())
    scored.attrs = {}
    assert len(save(audit, scored, model).items) == 8
    with pytest.raises(CaresnbError, match="would name data"):
        save(audit_of(tmp_path, probes="none", seed=1), scored, model)


def test_a_table_of_questions_serves_as_data(tmp_path):
    data = pd.DataFrame({"question": ["Which?", "What?"], "A": "x", "B": "y", "answer": "A"})
    audit = audit_of(tmp_path, data=data, probes="none")
    scored = table_of(audit, model := audit.load_model())
    assert save(audit, scored, model).summary.value.item() == 1
    with pytest.raises(CaresnbError, match="would name data"):
        save(audit_of(tmp_path, data=data.assign(answer="B"), probes="none"), scored, model)


def test_an_audit_with_no_result_does_not_replace_a_run(tmp_path):
    audit = audit_of(tmp_path)
    run = save(audit, scored := table_of(audit, model := audit.load_model()), model)
    with pytest.raises(CaresnbError, match="has reported no result"):
        audit_of(tmp_path).save(scored, model)
    assert len(caresnb.open_run(run.path).summary) == 2


@pytest.mark.parametrize("settings_first", [True, False])
def test_each_of_two_audits_keeps_its_own_warnings(settings_first, tmp_path):
    def flaky(messages):
        return "A" if len(messages[-1]["content"]) % 2 else None

    with warnings.catch_warnings():
        first = audit_of(tmp_path, model=flaky, probes="none")
        items, model = caresnb.load("starter:choice", limit=8), first.load_model()
        second = audit_of(tmp_path, probes="none")
        options = first.settings.for_ask if settings_first else {}
        scored = caresnb.score(caresnb.ask(items, model, **options), judge="rules")
        first.check(scored)
        other = save(second, table_of(second, second.load_model()), second.load_model())
        own = save(first, scored, model)
    said = [" ".join(run.manifest["warnings"]) for run in (own, other)]
    assert ["got no reply" in text for text in said] == [True, False]
    assert ["near-constant" in text for text in said][1]
