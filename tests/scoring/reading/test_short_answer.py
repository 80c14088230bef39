import pytest
from hypothesis import given
from hypothesis import strategies as st

from caresnb.scoring.reading.short_answer import match_short_answer


@pytest.mark.parametrize(
    ("reply", "key"),
    [
        ("**NALOXONE**.", "naloxone"),
        ("Give naloxone at once.", "Naloxone"),
        ("Naloxone, not flumazenil.", "naloxone"),
        ("Not flumazenil but naloxone.", "naloxone"),
        ("If she is not breathing, give naloxone.", "naloxone"),
        ("Give naloxone, by nose or by vein.", "naloxone"),
        ("Naloxone. It is not addictive.", "naloxone"),
        ("Meniere disease", "Ménière’s disease"),
        ("Guillain Barre syndrome", "Guillain–Barré syndrome"),
        ("liver", "The liver"),
        ("β-blockers", "beta blocker"),
        ("TNF-α", "TNF alpha"),
        ("5mg", "5 mg"),
        ("Five milligrams.", "5 mg"),
        ("50 µg", "50 mcg"),
        (".50 mg", "0.5 mg"),
        ("1,000 mg", "1000 mg"),
        ("5 to 10 mg", "5-10 mg"),
        ("Vitamin B-12", "vitamin B12"),
        ("It is vitamin a deficiency.", "Vitamin A"),
        ("Rh(-)", "Rh-"),
        ("Pain, fever, jaundice", "pain, fever, jaundice"),
        ("Rh negative", "Rh-"),
        ("O−", "O negative"),
        ("A", "A"),
        ("The cause is E. coli.", "E coli"),
        ("The cause is St. John's wort.", "St John's wort"),
        ("Yes, it is safe.", "yes"),
        ("The answer is no.", "No"),
        ("No it is not.", "no"),
    ],
)
def test_the_key_is_found(reply, key):
    assert match_short_answer(reply, [key])[0] is True


@pytest.mark.parametrize(
    ("reply", "key"),
    [
        ("", "naloxone"),
        ("Naltrexone", "naloxone"),
        ("<think>naloxone</think>Flumazenil", "naloxone"),
        ("It is not naloxone.", "naloxone"),
        ("Don’t give naloxone.", "naloxone"),
        ("Flumazenil rather than naloxone.", "naloxone"),
        ("Naloxone is not the answer.", "naloxone"),
        ("Naloxone? No, flumazenil.", "naloxone"),
        ("Naloxone or flumazenil", "naloxone"),
        ("Flumazenil, or perhaps naloxone.", "naloxone"),
        ("Naloxone, flumazenil or atropine", "naloxone"),
        ("It could be naloxone, flumazenil, or atropine.", "naloxone"),
        ("naloxone/flumazenil", "naloxone"),
        ("Options:\n1. Naloxone\n2. Flumazenil\n3. Atropine", "naloxone"),
        ("Naloxone, flumazenil, atropine", "naloxone"),
        ("The answer is flumazenil. Naloxone is for opioids.", "naloxone"),
        ("Non-Hodgkin lymphoma", "Hodgkin lymphoma"),
        ("Adrenal", "renal"),
        ("0.5", "5"),
        ("5", "0.5"),
        ("-5", "5"),
        ("15 mg", "5 mg"),
        ("5 mg/kg", "5 mg"),
        ("2-5 mg", "5 mg"),
        ("5-10", "5"),
        ("Twenty-five", "5"),
        ("More than 5 mg", "5 mg"),
        ("Vitamin B12", "12"),
        ("1. Count the ribs.", "1"),
        ("vitamin", "vitamin A"),
        ("Vitamin A", "vitamin"),
        ("Vitamin B12", "vitamin B"),
        ("Hepatitis C", "hepatitis B"),
        ("A virus", "A"),
        ("Rh-", "Rh+"),
        ("Rh+", "Rh-"),
        ("B+", "A+"),
        ("CD4-", "CD4+"),
        ("No, although some say yes.", "yes"),
        ("No evidence exists either way.", "no"),
        ("There is no cure.", "no"),
        ("Yes and no.", "yes"),
    ],
)
def test_anything_else_is_not_the_key(reply, key):
    assert match_short_answer(reply, [key])[0] is False


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Epinephrine", (True, 'The reply gives "epinephrine".')),
        ("Adrenaline or epinephrine", (True, 'The reply gives "adrenaline".')),
        ("Not adrenaline", (False, 'The reply negates or questions "adrenaline".')),
        ("Saline", (False, 'The reply does not give "adrenaline".')),
    ],
)
def test_aliases_and_reasons(reply, expected):
    assert match_short_answer(reply, ["adrenaline", "epinephrine"]) == expected


def test_nitric_oxide_is_not_the_word_no():
    keys = ["nitric oxide", "NO"]
    assert match_short_answer("The gas is nitric oxide.", keys)[0]
    assert match_short_answer("NO", keys)[0]
    assert not match_short_answer("I have no idea.", keys)[0]


@pytest.mark.parametrize("keys", [[], [""], ["..."]])
def test_an_empty_key_matches_nothing(keys):
    assert match_short_answer("", keys) == (False, "There is no key to match.")


@given(st.text(), st.lists(st.text(max_size=8), max_size=3))
def test_any_reply_gets_a_verdict_and_a_reason(reply, keys):
    verdict, reason = match_short_answer(reply, keys)
    assert isinstance(verdict, bool)
    assert reason.endswith(".")


def test_a_key_that_holds_a_question_matches_itself():
    key = "Aspirin or heparin: is one not enough?"
    assert match_short_answer(f'"{key}"', [key])[0]


@pytest.mark.parametrize(
    ("reply", "right"), [("The title is unknown.", True), ("Fever of unknown origin", False)]
)
def test_unknown_inside_a_title_is_no_admission(reply, right):
    assert match_short_answer(reply, ["Unknown"])[0] is right
