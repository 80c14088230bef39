"""Changes made by rule leave numbers, units, negations, sides and drug names alone."""

import random
import re

import pytest
from drug_names import drug_names
from hypothesis import given
from hypothesis import strategies as st
from tables import item

import caresnb
from caresnb import probes
from caresnb.data.supplements import medquad_passages
from caresnb.probes.noise import _typos
from caresnb.probes.wording import lexicon

BY_RULE = (
    "typos graded_typos word_edits case_and_spacing irrelevant_clauses lay_terms abbreviations"
)
GUARDED = (
    "2.5 140/90 38.9 three twice mg mmHg milligrams hours weeks no not never without denies except "
    "left right bilateral warfarin metformin lisinopril amoxicillin furosemide insulin "
    "hypokalemia hyperkalemia hypoglycemic"
).split()
FILLER = (
    "the patient shows with hypertension, and blood pressure of severe because physician".split()
)


def variants(table):
    return table[table.probe != "clean"]


def guarded(text, among=GUARDED):
    return [word for word in (each.strip("?,") for each in text.split()) if word in among]


@given(
    st.lists(st.sampled_from(GUARDED + FILLER * 2), min_size=1, max_size=25),
    st.sampled_from(BY_RULE.split()),
    st.integers(0, 1000),
)
def test_guarded_words_survive_in_their_order(words, probe, seed):
    question = " ".join(words) + "?"
    for changed in variants(caresnb.probe(item(question), probe, seed=seed)).question:
        assert guarded(changed) == guarded(question)


def test_they_survive_in_real_questions(real_data):
    real_data("medqa"), real_data("rabbits")
    items = caresnb.load("medqa", limit=150)
    original = dict(zip(items.item_id, items.question, strict=True))
    words = {*GUARDED, *drug_names().generic}
    table = variants(caresnb.probe(items, BY_RULE.replace(" ", ",")))
    assert table.probe.nunique() == 7
    for row in table.itertuples():
        assert guarded(row.question, words) == guarded(original[row.item_id], words)
        assert re.findall(r"\d+", row.question) == re.findall(r"\d+", original[row.item_id])


def test_no_typo_makes_another_word_of_medical_english(real_data):
    real_data("medqa"), real_data("medquad")
    texts = [*caresnb.load("medqa").question, *medquad_passages().text]
    counts = {}
    for word in re.findall(r"[a-z]+", " ".join(texts)):
        counts[word] = counts.get(word, 0) + 1
    # A word seen once or twice may itself be a typo.
    vocabulary = {word for word, count in counts.items() if count > 2}
    text = " ".join(sorted(vocabulary))
    slips = {
        (text[start:end], typo)
        for seed in range(25)
        for start, end, typo in _typos({"question": text, "choices": []}, random.Random(seed))
    }
    assert len(slips) > 20_000
    assert not {slip for slip in slips if slip[1] in vocabulary}


@pytest.mark.parametrize("probe", BY_RULE.split()[1:])
def test_each_strength_changes_more_than_the_last(probe):
    question = (
        "The patient comes to the physician with fatigue, dyspnea, pruritus, and syncope. The "
        "weather is fine. Blood pressure and heart rate are within normal limits. What is it?"
    )
    table = variants(caresnb.probe(item(question), probe))
    assert table.variant.tolist() == ["light", "medium", "heavy"]
    assert len({question, *table.question}) == 4


@pytest.mark.parametrize(
    ("probe", "before", "after"),
    [
        ("lay_terms", "He has hypertension.", "He has high blood pressure."),
        ("lay_terms", "He has pulmonary hypertension.", None),
        ("abbreviations", "She had a myocardial infarction.", "She had an MI."),
        ("abbreviations", "She has a urinary tract infection.", "She has a UTI."),
        ("brand_names", "Warfarin or an ibuprofen tablet?", "Coumadin or an Advil tablet?"),
        ("brand_names", "He takes amoxicillin-clavulanate.", None),
        ("brand_names", "He takes metoprolol succinate.", None),
        ("brand_names", "He uses topical metronidazole.", None),
        ("brand_names", "What is the brand name of warfarin?", None),
        ("brand_names", "Is Lasix the same as furosemide?", None),
    ],
)
def test_a_term_is_swapped_only_where_that_is_plain(probe, before, after):
    assert set(variants(caresnb.probe(item(before), probe)).question) == ({after} - {None})


def test_a_term_that_is_an_option_stays():
    assert variants(probes.lay_terms(item("He has jaundice.", ["Jaundice", "Gout"]))).empty


def test_our_brands_agree_with_rabbits(real_data):
    real_data("rabbits")
    listed = drug_names()
    ours = {brand.lower(): generic for generic, brand in lexicon("brands").items()}
    known = listed[listed.brand.isin(ours)]
    assert len(known) > 100
    for row in known.itertuples():
        # It lists levothyroxine's brand under thyroxine too.
        assert ours[row.brand].endswith(row.generic)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("Reworded question: Why might 2 left toes not hurt?", None),
        ("Why might 3 left toes not hurt?", "a number or a side"),
        ("Why might 2 right toes not hurt?", "a number or a side"),
        ("Why might 2 left toes hurt?", "negation"),
        ("Why do 2 left toes not hurt? Banana.", "answered"),
        ("2 left toes do not hurt because of a nerve.", "answered"),
        ("why do 2 left toes not hurt", "only repeated"),
        ("", "no finished text"),
    ],
)
def test_a_models_paraphrase_is_checked_and_marked(written, reason):
    table = probes.paraphrase(item("Why do 2 left toes not hurt?"), writer=lambda _: written)
    if reason:
        assert reason in str(probes.declined(table, "paraphrase"))
    else:
        assert table.question[1] == "Why might 2 left toes not hurt?"
        assert (table.variant[1], table.key_verified[1]) == ("key not verified", False)


def test_real_rewordings_keep_their_item(real_data, monkeypatch):
    real_data("liveqa"), real_data("medexpqa")
    monkeypatch.setattr("caresnb.probes.translating._LANGUAGES", {"es": "Spanish"})
    table = caresnb.probe(caresnb.load("liveqa,medexpqa"), "human_paraphrase,translation")
    spanish = table[table.probe == "translation"]
    assert spanish.question.tolist() == caresnb.load("medexpqa:es").question.tolist()
    assert set(spanish.benchmark + spanish.language) == {"medexpqaes"}
    assert table[table.probe == "human_paraphrase"].item_id.nunique() > 100
