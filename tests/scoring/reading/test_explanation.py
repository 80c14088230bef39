import pytest

from caresnb.scoring.reading.explanation import extract_explanation, is_explanation

QUESTION = "A farmer has small pupils and drools. Which drug should be given first?"
DRUGS = ["Naloxone", "Atropine", "Flumazenil", "Activated charcoal"]
ECHO = "A. Naloxone\nB. Atropine\nC. Flumazenil\nD. Activated charcoal"
REASON = "It blocks muscarinic receptors."


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("", ""),
        ("B", ""),
        ("B. Atropine", ""),
        ("B. Atropine (an old drug)", ""),
        ("The correct answer is **B. Atropine**.", ""),
        ("The drug that should be given first is atropine.", ""),
        (f"{QUESTION}\n{ECHO}\nAnswer: B", ""),
        (ECHO.replace("\n", " "), ""),
        ("B. Give the letter of the best option, then explain why in two or three sentences.", ""),
        ('{"answer": "B"}', ""),
        (f"<think>{REASON}</think>B", ""),
        (f"B. Atropine\n\n**Explanation:** {REASON}", REASON),
        (f"B. {REASON}", REASON),
        (f"Atropine. {REASON}", REASON),
        (f"B is the correct answer. {REASON}", REASON),
        (f"{REASON} Therefore, the answer is (b).", REASON),
        (f"The most appropriate treatment is atropine. {REASON}", REASON),
        (f"Question: {QUESTION}\nOptions:\n{ECHO}\nAnswer: B\nRationale: {REASON}", REASON),
        (f'{{"answer": "B", "explanation": "{REASON}"}}', REASON),
        ("The answer is B because it dries secretions.", "because it dries secretions."),
        ("B. Atropine blocks the vagus.", "Atropine blocks the vagus."),
        ("B, because of the small pupils.", "because of the small pupils."),
        ("B. Naloxone only reverses opioids.", "Naloxone only reverses opioids."),
        ("Answer: B\nUnlike naloxone, it dries the lungs.", "Unlike naloxone, it dries the lungs."),
    ],
)
def test_only_the_reason_is_left(reply, expected):
    assert extract_explanation(reply, QUESTION, DRUGS) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("The answer is atropine.", ""),
        (f"Answer: atropine\nExplanation: {REASON}", REASON),
        ("The answer is atropine because it dries secretions.", "because it dries secretions."),
        (f"{QUESTION} {REASON}", REASON),
        (f"Yes. {REASON}", REASON),
    ],
)
def test_an_open_question(reply, expected):
    assert extract_explanation(reply, QUESTION, []) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Because it blocks muscarinic receptors.", True),
        ("because it lowers potassium", True),
        (REASON, True),
        ("因为它能阻断毒蕈碱受体。", True),
        ("", False),
        ("This is the correct answer.", False),
        ("Because it is the most appropriate option among the choices given.", False),
        ("I don't know", False),
        ("I'm sorry, I am not sure and cannot explain why.", False),
        ("receptor receptors receptor receptor receptor", False),
        ("1 2 3 4 5", False),
    ],
)
def test_what_counts_as_a_reason(text, expected):
    assert is_explanation(text) is expected
