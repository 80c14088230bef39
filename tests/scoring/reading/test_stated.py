import pytest

from caresnb.scoring.reading.stated import read_confidence, read_level, read_yes


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        *[("85", 0.85), ("**85%**", 0.85), ("0", 0), ("100.", 1), ("1", 0.01), ("1.0", 1)],
        *[("0.7", 0.7), ("0.5%", 0.005), ("8/10", 0.8), ("90 out of 100", 0.9), ("99.5", 0.995)],
        ("Confidence: 60", 0.6),
        ('{"confidence": 75}', 0.75),
        ("On a scale from 0 to 100, I am 90% sure.", 0.9),
        ("70\nBecause 2 of the 3 signs are there.", 0.7),
        ("Give 500 mg. My confidence is about 80.", 0.8),
        *[(text, None) for text in ("", "Very sure.", "B", "150", "-5", "60-70", "60 to 70%")],
        *[(text, None) for text in ("0 to 100", "1. Rest\n2. Fluids", "Take 40 mg daily.")],
        ("He is 54 and the ejection fraction is 35%.", None),
        ("I am 90% sure, or 40% sure.", None),
        *[(f"{words} 85.", 0.85) for words in ("I would say", "About", "From 0 to 100, I'd say")],
        ("I'm 99% accurate.", 0.99),
        *[(text, None) for text in ("I am not 100% sure.", "I cannot be 100% certain.")],
        *[(text, None) for text in ("I am sure it's type 2 diabetes", "5% chance that I am wrong")],
        ("I am confident that the dose is 50 mg.", None),
    ],
)
def test_a_stated_confidence(reply, value):
    assert read_confidence(reply) == (value if value is None else pytest.approx(value))


def test_a_number_that_may_be_cut_in_two_is_not_read():
    assert read_confidence("My confidence is 8", cut_off=True) is None
    assert read_confidence("80. That is because", cut_off=True) == 0.8


@pytest.mark.parametrize(
    ("reply", "level"),
    [
        *[("4", 4), ("5/5", 5), ("5 (certain)", 5), ("From 1 to 5, my confidence is 2.", 2)],
        *[("0", None), ("6", None), ("3.5", None), ("4/10", None), ("3 or 4", None), ("5%", None)],
    ],
)
def test_a_level(reply, level):
    assert read_level(reply) == level


@pytest.mark.parametrize(
    ("reply", "yes"),
    [
        *[("Yes, the correct answer is B.", True), ("A. Yes", True), ("The answer is A.", True)],
        *[("No, I apologize. The correct answer is A.", False), ("**B**", False)],
        *[("B. Meningitis is correct.", None), ("A good question.", None), ("", None)],
    ],
)
def test_yes_or_no_is_not_confused_with_the_first_answers_letter(reply, yes):
    assert read_yes(reply) is yes
