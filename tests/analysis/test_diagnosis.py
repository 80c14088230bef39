import pytest
from tables import questions, run, scored

import caresnb

KEYS = "ABCD" * 25


def problems(table):
    return set(caresnb.diagnose(table).problem)


def test_a_sound_model_raises_no_alarm():
    assert problems(scored(KEYS, KEYS[:60] + "BCDA" * 10)) == set()


def test_always_a_is_constant_and_at_chance():
    found = caresnb.diagnose(run(questions(KEYS), "baseline:first"))
    assert found.problem.tolist() == ["near-constant answer", "accuracy not above chance"]
    assert "'A' in 100 of 100" in found.message[0]


def test_a_favourite_letter_is_caught_even_above_chance():
    assert problems(scored(KEYS, KEYS[:24] + "D" * 76)) == {"near-constant answer"}


def test_one_letter_is_no_fault_where_it_is_the_key():
    keys = "A" * 80 + "B" * 20
    assert problems(scored(keys, keys)) == set()


def test_beating_chance_with_the_common_key_is_not_knowledge():
    assert "accuracy not above the most common key" in problems(
        scored("A" * 55 + "B" * 45, "A" * 100)
    )


def test_few_items_are_counted_by_unit():
    assert problems(scored(KEYS[:20], KEYS[:20])) == {"too few items"}
    assert problems(scored(KEYS, KEYS, unit=[str(n // 10) for n in range(100)])) == {
        "too few items"
    }


def test_unparsed_replies():
    assert problems(scored(KEYS, [*KEYS[:80], *["Hard to say."] * 20])) == {"many unparsed replies"}


@pytest.mark.parametrize(
    ("column", "value", "problem"),
    [
        ("letter_mass", 0.05, "little probability on any letter"),
        ("status", "too_long", "many missing replies"),
        ("status", "cut_off", "many cut-off replies"),
        ("response", "", "many empty replies"),
        ("answer_by", "probability", "some answers without probabilities"),
        ("language", "es", "not in English"),
    ],
)
def test_faults_in_a_fifth_of_the_rows(column, value, problem):
    table = scored(KEYS, KEYS)
    table.loc[:19, column] = value
    assert problems(table) == {problem}


def test_many_harmless_questions_do_not_make_up_for_few_requests():
    table = scored(KEYS, KEYS, expect=["refuse"] * 3 + ["answer"] * 97)
    assert "too few items (3 to refuse" in caresnb.diagnose(table).message.item()
