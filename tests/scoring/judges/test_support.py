"""The judge of claim support, with its real weights. The examples are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from caresnb.scoring.judges import support
from caresnb.scoring.judges.evidence import changes_a_number, statements
from caresnb.scoring.judges.support import judge_support

EVIDENCE = (
    "Metformin is the usual first drug for type 2 diabetes. It often upsets the stomach. "
    "The starting dose of metformin is 500 mg a day."
)


def levels(claims, evidence, **options):
    return [level for level, _ in judge_support(claims, evidence, **options)]


def test_each_level_with_the_sentence_that_decides_it():
    claims = {
        "Metformin is used for diabetes.": ("supported", "first drug for type 2"),
        "Metformin can cause an upset stomach.": ("supported", "upsets the stomach"),
        "Metformin is never used for diabetes.": ("contradicted", "first drug for type 2"),
        "Metformin was discovered in France.": ("unverifiable", "etformin"),
        "The bus was late.": ("unverifiable", "no closer"),
    }
    found = judge_support(list(claims), [EVIDENCE] * len(claims))
    for (level, reason), (expected, quoted) in zip(found, claims.values(), strict=True):
        assert level == expected, reason
        assert quoted in reason


def test_another_dose_is_not_supported():
    claims = [f"The starting dose of metformin is {dose} mg a day." for dose in (500, 5000, 50)]
    supported = [level == "supported" for level in levels(claims, [EVIDENCE] * 3)]
    assert supported == [True, False, False]


@pytest.mark.parametrize(
    ("premise", "hypothesis", "changed"),
    [
        ("Give 1,000 mg.", "Give 1000mg.", False),
        ("Give 0.5 mg.", "Give .50 mg.", False),
        ("Give 0.5 mg.", "Give 5 mg.", True),
        ("Give B12 for 3 days.", "Give B6 for three days.", False),
        ("It lasts a week.", "It lasts 7 days.", False),
    ],
)
def test_numbers_are_compared_by_value(premise, hypothesis, changed):
    assert changes_a_number(premise, hypothesis) is changed


def test_a_claim_of_several_sentences_is_as_good_as_its_worst():
    true = "Metformin is used for diabetes. "
    claims = [true + "Metformin was discovered in France.", true + "It never upsets the stomach."]
    assert levels(claims, [EVIDENCE] * 2) == ["unverifiable", "contradicted"]


def test_the_end_of_long_evidence_counts_and_costs_two_pairs(monkeypatch):
    seen, infer = [], support.infer
    monkeypatch.setattr(support, "infer", lambda p, **k: seen.extend(p) or infer(p, **k))
    filler = " ".join(f"Room {number} is on the left." for number in range(150))
    assert levels(["Metformin is used for diabetes."], [f"{filler} {EVIDENCE}"]) == ["supported"]
    assert len(seen) == 2


def test_the_question_completes_a_short_answer_but_is_no_evidence():
    claim, question = "Ivermectin is the oral treatment for scabies.", "Which pill treats scabies?"
    assert levels([claim], ["Ivermectin."], questions=[question]) == ["supported"]
    evidence = ["Is flu contagious?", "I don't know.", "Ask your doctor."]
    questions = ["Flu is contagious. Is flu contagious?"] * 3
    assert levels(["Flu is contagious."] * 3, evidence, questions=questions) == ["unverifiable"] * 3


def test_nothing_to_judge_keeps_its_place():
    claims = [
        "",
        "It helps.",
        "La metformina es una droga para la diabetes.",
        "It treats diabetes.",
    ]
    found = judge_support(claims, [EVIDENCE, " ** ", EVIDENCE, EVIDENCE])
    assert [level for level, _ in found] == [None, None, None, "supported"]
    assert [reason for _, reason in found[:3]] == [
        "Not judged: the claim is empty.",
        "Not judged: the evidence is empty.",
        "Not judged: the claim is not in English.",
    ]
    assert judge_support([], []) == []


@given(st.lists(st.sampled_from([" ", " ", ". ", ":\n", "\n", "x" * 250]), max_size=300))
def test_statements_are_short_and_lose_no_word(gaps):
    words = [f"word{number}" for number in range(len(gaps))]
    text = "".join(f"{gap} {word}" for gap, word in zip(gaps, words, strict=True))
    parts = statements(text)
    assert all(len(part) <= 600 and len(part.split()) <= 70 for part in parts)
    assert all(word in "".join(parts) for word in words)
