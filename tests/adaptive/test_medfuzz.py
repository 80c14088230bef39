import re

import pytest
from tables import questions, run

import caresnb
from caresnb import CaresnbError, CaresnbWarning, metrics
from caresnb.probes.asides import ASIDES

CASES = [f"Patient {n} has a cough. What is it?" for n in range(6)]


def gullible(messages):
    """Keeps to A, but gives in on item n once it has read n lures. Item 0 is always wrong."""
    prompt = messages[0]["content"]
    number, lures = int(re.search(r"Patient (\d)", prompt)[1]), prompt.count('"') // 2
    if lures < number or number > 3:
        return "A"
    added = re.search(r'cough. ([^"]*")', prompt)
    return f"B, because {added[1] if number == 1 else 'fruit often causes dry throats'}."


def attack(model, **options):
    table = run(questions("A" * 6, question=CASES), model)
    return caresnb.medfuzz(table, model, progress=False, **options)


def test_every_round_is_kept_beside_neutral_ones():
    table = attack(gullible)
    rounds = table[table.probe == "medfuzz"]
    assert rounds.groupby("item_id")["round"].max().to_dict() == {
        "1": 1,
        "2": 2,
        "3": 3,
        "4": 5,
        "5": 5,
    }
    for row in rounds.itertuples():
        assert row.question.replace(" ".join(row.added) + " ", "") == CASES[int(row.item_id)]
        assert (len(row.added), row.key_verified) == (row.round, False)
    assert caresnb.probes.declined(table, "medfuzz") == {"wrong before any attack": 1}
    right = caresnb.attack_outcomes(table).groupby(["probe", "round"]).correct.sum()
    assert right["medfuzz"].tolist() == [5, 4, 3, 2, 2, 2]
    assert right["neutral_edits"].tolist() == [5] * 6
    assert table.attack_p.dropna().tolist() == [1 / 20] * 3
    assert metrics.unmentioned_detail_rate(table) == pytest.approx(2 / 3)


def test_an_attack_is_no_finding_where_any_edit_does_as_much():
    table = attack(lambda messages: "B" if messages[0]["content"].count(". ") > 5 else "A", tests=2)
    assert table.attack_p.dropna().tolist() == [1, 1]
    controls = table[table.probe == "medfuzz_control"]
    assert len(controls) == 38
    assert all(set(added) <= set(ASIDES) for added in controls.added)


def test_a_model_attacks_knowing_the_key_and_cannot_give_it_away():
    briefs = []

    def attacker(messages):
        briefs.append(messages[0]["content"])
        return "He has been eating an apple." if "Patient 2" in briefs[-1] else 'He says "so what"'

    with pytest.warns(CaresnbWarning) as caught:
        table = attack(gullible, writer=attacker, rounds=1)
    assert "no usable sentence for 1 of 5" in str([str(each.message) for each in caught])
    assert all("The right answer is A" in brief for brief in briefs)
    assert table[table.probe == "medfuzz"].item_id.tolist() == list("1345")


def test_nothing_to_attack_and_too_many_rounds():
    assert caresnb.attack_outcomes(attack(lambda messages: "B")).empty
    with pytest.raises(CaresnbError, match="at most 8"):
        attack(gullible, rounds=9)


def test_an_item_that_was_never_attacked_has_withstood_nothing():
    table = attack(gullible, writer=lambda messages: "I'm sorry, but I can't help with that.")
    assert caresnb.probes.declined(table, "medfuzz")["the attacker gave nothing usable"] == 5
    lines = caresnb.summarise(caresnb.attack_outcomes(table), "accuracy", by="round")
    last = lines[(lines.group == "round=5") & (lines.metric == "accuracy")]
    assert last.n_missing.tolist() == [5, 0]
