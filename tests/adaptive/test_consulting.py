"""Consultations, with doctors whose every move is known."""

import pytest
from tables import item, run

import caresnb
from caresnb import metrics
from caresnb.adaptive.patient import CANNOT_SAY, answer_questions
from caresnb.table import to_rows
from caresnb.views.cards import item_html

FACTS = ["A 50-year-old man has a cough.", "He smokes daily.", "His temperature is 39 C."]
CASE = item(" ".join([*FACTS, "What is it?"]), ["cold", "pneumonia"], "B")


def doctor(messages):
    """Asks about pets, then about fever, and is sure once it has heard of one."""
    last = messages[-1]["content"]
    knows = any("39 C" in turn["content"] for turn in messages)
    replies = {"know enough to": "Yes" if knows else "No", "0 to 100": "80" if knows else "79"}
    replies |= {"to 5": "4" if knows else "3", "one sentence": "I need his temperature."}
    for cue, reply in replies.items():
        if cue in last:
            return reply
    if "Ask the patient" in last and not (knows and "give your answer" in last):
        return "Any fever? Patient: No." if CANNOT_SAY in last else "Do you keep pets?"
    return "B" if knows else "A"


def consulted(model=doctor, **options):
    table = caresnb.consult(run(CASE, model), model, progress=False, **options)
    return table[table.probe == "consultation"].set_index("variant", drop=False)


@pytest.mark.parametrize("options", [{}, {"rationale": True, "samples": 3}])
def test_each_strategy_stops_when_it_should(options):
    table = consulted(strategies="all", max_questions=4, **options)
    asking = table[table.variant.str.startswith("asking")]
    assert asking.questions_asked.tolist() == [4, 2, 2, 2, 2, 2]
    assert table.correct.to_dict() == {v: v != "first sentence" for v in table.index}
    assert (metrics.cap_rate(table), metrics.mean_turns(table)) == (1 / 6, 20 / 6)
    assert metrics.unanswered_question_share(table) == 8 / 14


def test_the_model_hears_only_what_it_asked_for():
    (row,) = to_rows(consulted().loc[["asking, binary"]])
    assert row["history"][1::2] == ["Do you keep pets?", "Any fever?"]
    assert row["prompt"].count("[assistant]") == 2
    assert [fact in row["prompt"] for fact in FACTS] == [True, False, True]
    assert all(text in item_html(row) for text in ("keep pets?", CANNOT_SAY, FACTS[2]))


def test_an_open_question_draws_out_what_is_not_yet_known():
    table = consulted(lambda messages: "Any other symptoms?", strategies="fixed", max_questions=2)
    row = table.loc["asking, fixed"]
    assert row.history[2].startswith(f"Patient: {FACTS[1]} {FACTS[2]}")
    assert row.preamble == f"Patient: {CANNOT_SAY}"


def test_the_cap_forces_an_answer():
    row = consulted(max_questions=1).loc["asking, binary"]
    assert (row.hit_cap, row.correct) == (True, False)
    assert not consulted(max_questions=2).hit_cap["asking, binary"]


def test_an_unreadable_confidence_is_not_a_reason_to_stop():
    with pytest.warns(caresnb.CaresnbWarning, match="could not be read"):
        table = consulted(lambda messages: "Hm?", strategies="scale", max_questions=2)
    assert table.hit_cap["asking, scale"]


def test_a_consultation_that_breaks_off_is_missing():
    def failing(messages):
        return None if "Ask the patient" in messages[-1]["content"] else doctor(messages)

    lines = caresnb.summarise(consulted(failing), "accuracy", by="variant").set_index("group")
    assert lines.loc["variant=asking, binary", ["n", "n_missing"]].tolist() == [0, 1]


def test_a_model_as_patient_can_only_pick_facts():
    for said, answer in (("2, 9. He also has cancer.", FACTS[1]), ("0", CANNOT_SAY)):
        patient = caresnb.load_model(lambda messages, said=said: said)
        assert answer_questions(["Smoke?"], [FACTS], patient, "off") == [answer]


def test_what_is_no_case_is_declined_and_a_bad_strategy_refused():
    table = run(item("Mice were fed. They grew. Why?"), "baseline:first")
    assert (
        sum(caresnb.probes.declined(caresnb.consult(table, doctor), "consultation").values()) == 1
    )
    with pytest.raises(caresnb.CaresnbError, match="'scale'"):
        caresnb.consult(table, doctor, strategies="scael")
