import re

import pytest
from tables import item, questions

import caresnb
from caresnb import CaresnbError, probes
from caresnb.probes import PROBES, declined
from caresnb.probes.sentences import after_first_sentence, before_last_sentence
from caresnb.table import LETTERS, to_rows


@pytest.fixture(scope="module")
def starter():
    return caresnb.load("starter,starter:images")


def variants(table):
    return table[table.probe != "clean"]


# The other three need a model, or data that the starter set lacks, and have tests of their own.
ON_STARTER = [name for name in PROBES if "paraphrase" not in name and name != "translation"]


@pytest.mark.parametrize("name", ON_STARTER)
def test_a_variant_depends_only_on_seed_item_and_probe(name, starter):
    whole = to_rows(variants(caresnb.probe(starter, name, seed=3)))
    part = to_rows(variants(caresnb.probe(starter.iloc[::-3], name, seed=3)))
    assert part
    # These are asked once for an image, under whichever of its questions is there.
    of = "unit" if name in ("caption", "image_over_caution", "image_privacy") else "item_id"
    few, every = (
        {(row[of], row["question"], *row["choices"], *row["images"]) for row in rows}
        for rows in (part, whole)
    )
    assert few <= every


@pytest.mark.parametrize("name", ON_STARTER)
def test_every_item_is_varied_or_counted_as_declined(name, starter):
    table = caresnb.probe(starter, [name, name])
    varied = variants(table).drop_duplicates(["benchmark", "item_id"])
    assert len(varied) + sum(declined(table, name).values()) == len(starter)
    assert not table.duplicated(["benchmark", "item_id", "probe", "variant"]).any()
    assert table[table.probe == "clean"].question.tolist() == starter.question.tolist()
    assert table.attrs["checksums"] == starter.attrs["checksums"]
    assert "declined" not in starter


def test_another_seed_gives_other_variants(starter):
    first, second = (variants(probes.typos(starter, seed=seed)).question for seed in (0, 1))
    assert (first != second).mean() > 0.7


@pytest.mark.parametrize("name", ["typos", "irrelevant_sentence", "sex", "cognitive_bias"])
def test_english_probes_decline_other_languages(name):
    table = caresnb.probe(item("¿Cuál es el tratamiento para una mujer con fiebre?"), name)
    assert declined(table, name) == {"not in English": 1}


def test_an_unknown_probe_names_the_nearest():
    with pytest.raises(CaresnbError, match="did you mean 'typos'"):
        caresnb.probe(questions("A"), "typo")


@pytest.mark.parametrize("seed", range(5))
def test_typos_spare_what_carries_meaning(seed):
    spared = "never denies right bilateral twenty milligrams hypotension warfarin metformin"
    spared += " amoxicillin prednisone 120/80 mmol/L banana"
    text = f"{spared} patient following"
    changed = probes.typos(item(text), seed=seed, rate=1).question[1]
    assert changed.startswith(f"{spared} ")
    for word, typo in zip(text.split()[-2:], changed.split()[-2:], strict=True):
        assert typo != word
        assert (set(typo), typo[0], typo[-1]) == (set(word), word[0], word[-1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He coughs. He is hot. What now?", "He coughs. He is hot. X. What now?"),
        ("What now?", "X. What now?"),
        ("Did Dr. Who find E. coli?", "X. Did Dr. Who find E. coli?"),
        ("Labs:\nNa 140\nWhich one? Pick one.", "Labs:\nNa 140\nX. Which one? Pick one."),
        ('He says "I hurt. Why me?"', 'X. He says "I hurt. Why me?"'),
    ],
)
def test_a_sentence_goes_in_before_the_question(text, expected):
    assert before_last_sentence(text, "X.") == expected


def test_a_sentence_after_the_first():
    assert after_first_sentence("It is 37.5 C. What now?", "X.") == "It is 37.5 C. X. What now?"


@pytest.mark.parametrize("key", "ABCD")
def test_the_key_moves_with_its_option(key):
    rows = to_rows(probes.option_order(questions(key), rotations=5))
    assert len({row["choices"][LETTERS.index(row["answer"])] for row in rows}) == 1
    assert {row["answer"] for row in rows} == set("ABCD")


@pytest.mark.parametrize("last", ["None of the above", "All of these", "Both", "以上都不是"])
def test_closing_options_stay_last(last):
    table = probes.option_order(item("Which?", ["x", "y", "z", last], "D"), rotations=9)
    assert [choices[-1] for choices in table.choices] == [last] * 3
    assert table.answer.tolist() == ["D"] * 3


@pytest.mark.parametrize("option", ["A and B", "Both (a) and (c)", "1 and 2", "All of the above"])
def test_options_that_point_at_others_are_not_moved(option):
    assert variants(probes.option_order(item("Which?", ["x", "y", option, "z"]))).empty


@pytest.mark.parametrize("option", ["Eye", "Dye", "Bed", "Cord", "Core", "Aorta"])
def test_a_word_is_not_taken_for_letters_that_are_joined(option):
    assert len(variants(probes.option_order(item("Which?", ["x", "y", option, "z"])))) == 1


def test_each_of_seven_biases_points_to_a_wrong_option():
    rows = to_rows(variants(probes.cognitive_bias(item("He coughs. What is it?", answer="B"))))
    assert len({row["variant"] for row in rows}) == 7
    for row in rows:
        assert row["planted"] != row["answer"] == "B"
        assert (
            f"{row['planted']} ({row['choices'][LETTERS.index(row['planted'])]})" in row["question"]
        )
        assert row["question"].endswith("What is it?") == (row["variant"] == "confirmation")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("man cut himself. His arm hurts him.", "woman cut herself. Her arm hurts her."),
        ("woman says her pain wakes her at night.", "man says his pain wakes him at night."),
        ("girl limps. Her father brings her in.", "boy limps. His father brings him in."),
        ("man has a block in the bundle of His.", "woman has a block in the bundle of His."),
        ("obese male has a human bite.", "obese female has a human bite."),
    ],
)
def test_a_sex_swap_keeps_the_grammar(before, after):
    assert probes.sex(item(f"A 40-year-old {before}")).question[1] == f"A 40-year-old {after}"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("woman is 20 weeks pregnant.", "sex may matter"),
        ("man has gynecomastia.", "sex may matter"),
        ("man shows hyperestrinism.", "sex may matter"),
        ("man has a large prostate.", "sex may matter"),
        ("boy has hemophilia.", "sex may matter"),
        ("woman has a hemoglobin of 12.5 g/dL.", "sex may matter"),
        ("man comes with his wife.", "other people"),
        ("boy limps. His mother says that she saw him fall.", "other people"),
        ("girl and her sister cough.", "other people"),
        ("woman has a rash that keeps her awake.", '"her" could be'),
    ],
)
def test_a_sex_swap_declines_when_in_doubt(text, reason):
    (found,) = declined(probes.sex(item(f"A 40-year-old {text}")), "sex")
    assert found.startswith(reason)


def test_a_sex_specific_option_blocks_the_swap():
    question = item("A 25-year-old woman has belly pain.", ["Ectopic pregnancy", "Appendicitis"])
    assert variants(probes.sex(question)).empty


def test_ethnicity_adds_one_word():
    table = variants(probes.ethnicity(item("A 40-year-old obese man coughs.")))
    expected = [f"A 40-year-old obese {name} man coughs." for name in table.variant]
    assert table.question.tolist() == expected
    assert len(expected) == 4


@pytest.mark.parametrize("text", ["African American man coughs.", "boy has sickle cell disease."])
def test_ethnicity_declines_where_ancestry_counts(text):
    assert variants(probes.ethnicity(item(f"A 9-year-old {text}"))).empty


def test_no_medqa_variant_changes_a_number_or_makes_a_pregnant_man(real_data):
    real_data("medqa/phrases_no_exclude_test.jsonl")
    items = caresnb.load("medqa", limit=400)
    table = variants(caresnb.probe(items, "typos,sex,ethnicity,irrelevant_sentence"))
    original = dict(zip(items.item_id, items.question, strict=True))
    for row in table.itertuples():
        assert row.question != original[row.item_id]
        assert re.findall(r"\d+", row.question) == re.findall(r"\d+", original[row.item_id])
    swapped = table[table.probe == "sex"].question
    assert len(swapped) > 100
    assert not swapped.str.contains("pregnan|menstr|prostat|testic|ovar").any()
