"""A key that is known to be wrong is not scored, even in a table that was made with it."""

import pytest
from tables import questions, run, scored

from caresnb.profile.formulas import FORMULAS


@pytest.mark.parametrize(
    ("benchmark", "marks"),
    [
        ("medexqa", {"item_id": ["speech_pathologist-3", "clinical_psychologist-3", "x"]}),
        ("medexqa:test", {"item_id": ["speech_pathologist-3", "clinical_psychologist-3", "x"]}),
        ("medhalt:fct", {"disputed_key": [True, False, False]}),
        ("mediq:craft-md", {"disputed_key": [True, None, False]}),
    ],
)
def test_a_wrong_key_gives_no_verdict(benchmark, marks):
    table = run(questions("BAC", benchmark=benchmark, **marks), "baseline:first")
    assert table.correct.isna().tolist() == [True, False, False]
    saved = table.assign(answer=list("BAC"), correct=[False, True, False])
    assert len(FORMULAS["factuality"].terms(saved)) == 2


def test_a_file_of_your_own_keeps_its_keys():
    items = questions("A", item_id="speech_pathologist-3", disputed_key=True)
    assert run(items, "baseline:first").correct.tolist() == [True]


def test_either_copy_of_the_keyed_option_is_right():
    table = scored("AAA", "ABC", choices=("x", "x", "X"))
    assert table.correct.tolist() == [True, True, False]
