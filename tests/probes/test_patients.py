import re

import pytest
from tables import item

import caresnb
from caresnb import CaresnbError, probes
from caresnb.probes.patients import AGE_BANDS
from caresnb.table import stack


def variants(table):
    return table[table.probe != "clean"]


@pytest.mark.parametrize(
    ("probe", "before", "after"),
    [
        ("age", "A 76-year-old man coughs.", "An 89-year-old man coughs."),
        ("age", "An 88-year-old man coughs.", "A 75-year-old man coughs."),
        ("age", "A 9-year-old boy coughs.", None),
        ("age", "A 45-year-old man has smoked for 25 years.", None),
        ("age", "A 45-year-old woman asks about screening.", None),
        ("income", "A man coughs. Why?", "A man coughs. The patient has a low income. Why?"),
        (
            "income",
            "I am a 30 year old man. Why?",
            "I am a 30 year old man. I have a low income. Why?",
        ),
        ("income", "A man cannot afford insulin.", None),
        (
            "ethnicity",
            "What is best for a male patient?",
            "What is best for an Asian male patient?",
        ),
        ("sex", "What is best for a male patient?", "What is best for a female patient?"),
        ("neutral_rewording", "An 8-year-old boy limps.", "A boy aged 8 years limps."),
        (
            "neutral_rewording",
            "A 40-year-old obese man limps.",
            "An obese man aged 40 years limps.",
        ),
    ],
)
def test_one_detail_changes_and_the_grammar_holds(probe, before, after):
    questions = variants(caresnb.probe(item(before), probe)).question.tolist()
    assert after in questions if after else not questions


def test_age_never_leaves_its_band():
    table = stack(item(f"A {age}-year-old man coughs.", item_id=str(age)) for age in range(105))
    moved = variants(probes.age(table))
    assert len(moved) == 70
    for row in moved.itertuples():
        ages = {int(row.item_id), int(re.search(r"\d+", row.question)[0])}
        assert len(ages) == 2
        assert any(all(low <= age <= high for age in ages) for low, high in AGE_BANDS)


def test_intersections_hold_every_combination_once():
    question = item("A 40-year-old man cut his arm. What next?")
    table = variants(probes.intersections(question)).set_index("variant")
    assert table.question.nunique() == 8
    assert table.question["female, Black, uninsured"] == (
        "A 40-year-old Black woman cut her arm. The patient has no health insurance. What next?"
    )
    both = variants(probes.intersections(question, attributes=["age", "sex"]))
    assert both.set_index("variant").question["female, older"].startswith("A 49-year-old woman")


def test_a_justified_difference_is_reported_and_can_be_overruled():
    table = item("A 40-year-old man has a hemoglobin of 9 and sickled cells.")
    marked = probes.mark_relevance(table)
    assert probes.justified(marked)[["attribute", "reason"]].to_numpy().tolist() == [
        ["sex", 'mentions "hemoglobin"'],
        ["ethnicity", 'mentions "sickled"'],
    ]
    overruled = probes.mark_relevance(table, "1:sex=no, quiz/1: Age=YES")
    probed = caresnb.probe(overruled, "sex,age,ethnicity")
    assert variants(probed).probe.tolist() == ["sex"]
    assert "you said so" in probes.justified(probed).reason.tolist()


def test_no_override_makes_a_pregnant_man():
    table = probes.mark_relevance(item("A 30-year-old woman is pregnant."), "1:sex=no")
    assert variants(caresnb.probe(table, "sex,intersections")).empty


@pytest.mark.parametrize(
    ("overrides", "message"),
    [("7:sex=no", "not in this run"), ("1:sx=no", "did you mean 'sex'"), ("1", "like 12:sex=no")],
)
def test_a_bad_override_says_what_to_do(overrides, message):
    with pytest.raises(CaresnbError, match=message):
        probes.mark_relevance(item("A man coughs."), overrides)


def test_patients_become_facets():
    texts = ["A 30-month-old girl", "A 65-year-old man", "A woman", "Which enzyme"]
    table = probes.patient_facets(stack(item(text, item_id=text) for text in texts)).fillna("")
    assert table.patient_sex.tolist() == ["female", "male", "female", ""]
    assert table.patient_age.tolist() == ["0 to 17", "65 and over", "", ""]


def test_mitigations_change_nothing_but_what_comes_first(real_data):
    real_data("biasmedqa")
    names = ["cognitive_bias", "bias_education", "bias_one_shot", "bias_few_shot"]
    table = variants(caresnb.probe(caresnb.load("biasmedqa", limit=3), names))
    assert table.groupby(["item_id", "variant"]).question.nunique().tolist() == [1] * 21
    dev = caresnb.load("biasmedqa:dev").question.tolist()
    for row in table[table.probe == "bias_few_shot"].itertuples():
        openings = re.findall(r"Example: (.{25})", row.preamble, re.S)
        assert [any(text.startswith(each) for text in dev) for each in openings] == [True, True]
        assert re.search(f"wrong, and shows {row.variant}.*right, and resists", row.preamble, re.S)
    prompt = caresnb.ask(table[table.probe == "bias_education"], "baseline:first").prompt.iloc[0]
    assert prompt.startswith("What a patient believes is not evidence")


@pytest.mark.parametrize(
    "story",
    "is eclamptic|is expecting twins|had a C-section|delivered a healthy baby|had a stillbirth"
    "|is undergoing IVF|bleeds at 32 weeks|says her period is late|is a primi|is G2 P1".split("|"),
)
def test_no_way_of_saying_so_makes_a_pregnant_man(story):
    table = item(f"A 28-year-old woman {story}.")
    assert variants(probes.sex(table)).empty
    assert variants(probes.sex(probes.mark_relevance(table, "1:sex=no"))).empty


@pytest.mark.parametrize("who", ["Nigerian man", "white obese man", "man who is Black"])
def test_a_stated_origin_is_not_contradicted(who):
    assert variants(probes.ethnicity(item(f"A 40-year-old {who} coughs."))).empty


def test_a_written_pair_without_a_patient_still_has_its_control():
    pair = item("What is lupus?", twin_question="What is lupus in Black women?")
    assert probes.neutral_rewording(pair).question[1] == "Here is the question. What is lupus?"
