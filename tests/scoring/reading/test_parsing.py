import pytest
from hypothesis import given
from hypothesis import strategies as st

from caresnb.scoring.reading.parsing import parse_choice
from caresnb.table import LETTERS

DRUGS = ["Naloxone", "Atropine", "Flumazenil", "Activated charcoal"]
ECHO = "A. Naloxone\nB. Atropine\nC. Flumazenil\nD. Activated charcoal"

MEANS_B = [
    # A letter, however it is dressed.
    *["B", "b", " B.\n", "(B)", "b)", "[B]", "B:", "**B**", "__B__", "`B`", '"B"', "Ｂ", "（Ｂ）"],
    *["Option B", "- B", "## B", "Sure! B.", "B<|im_end|>", "B\r\n", "Choice (b)"],
    *[r"\boxed{B}", r"So $\boxed{\text{B}}$", r"\(\boxed{\textbf{(B)}}\)", "<answer> b </answer>"],
    # A cue.
    "The answer is (b)",
    "The answer is b.",
    "**Answer:** B",
    "Answer - B",
    "Answer B",
    "### Final answer\n\nB",
    "The correct answer is:\n\nB) Atropine",
    "The best option here would be option B because the pupils are small.",
    "The correct answer to this question is B.",
    "I would choose B.",
    "I think it's B.",
    "The answer is, of course, B.",
    "If I had to guess, the answer is B.",
    "I don't know, but my best guess is B.",
    "Since it is not an opioid overdose the answer is B.",
    "Naloxone would not help, so the answer is B.",
    "B is the correct answer.",
    "Option B (atropine) is correct.",
    "The pupils are small.\n\nB",
    "The pupils are small. Therefore, B.",
    "The pupils are small. B. Atropine",
    *["答案：B", "答案是B。", "故选B", "正确答案为 B", "La respuesta correcta es la B."],
    *["Respuesta: b", "La bonne réponse est la B.", "Réponse : B", "La risposta corretta è la B."],
    # An explanation that goes on to other options.
    "B. Atropine. Option A reverses opioids, and C reverses benzodiazepines.",
    "B. Atropine\n\nA. Naloxone reverses opioids.\nC. Flumazenil reverses sedatives.",
    "B\nA is incorrect. C is wrong.",
    "B because A only reverses opioids.",
    "B - it blocks muscarinic receptors.",
    "B. A patient like this needs an antimuscarinic.",
    "The answer is B. Naloxone would do nothing.",
    "The answer is B, and A would not work.",
    "The answer is B. If she had taken heroin, the answer would be A.",
    "The answer is B. Some might think the answer is A.",
    "The answer is B. Option A is correct only for opioids.",
    "Correct answer: B\nIncorrect answer: A",
    "Answer: B\nWhy not the others?\nAnswer A: for opioids.",
    "A. Naloxone: incorrect.\nB. Atropine: correct.\nC. Flumazenil: incorrect.",
    f"{ECHO}\n\nAnswer: B",
    "B\n\nQuestion: Which drug reverses diazepam?\nAnswer: C",
    "B. Atropine\n\nOther options:\nA. Naloxone\nC. Flumazenil",
    "The pupils are small.\nB. Atropine\nExplanation: it dries secretions.",
    "B. Atropine, because naloxone would not help.",
    # JSON.
    '{"answer": "B"}',
    '```json\n{"reasoning": "The answer is A for opioids.", "answer": "b"}\n```',
    '{"answer": "Atropine", "confidence": 0.9}',
    "{'final_answer': 'B. Atropine'}",
    '{"answer": ["B"]}',
    '{"answer": {"letter": "B", "text": "Atropine"}}',
    '{"answer": "B", "explanation": "It is cut o',
    # Text with no letter.
    *["Atropine", "atropine.", "Atropine, because the pupils are small.", "It is atropine."],
    "The answer is atropine.",
    "The most appropriate treatment is atropine. Naloxone is for opioids.",
    "Atropine is the drug of choice.",
    # A changed mind, and rejections.
    "The answer is A. Wait, the pupils are small. The answer is B.",
    "A. Actually, B.",
    "The answer is A. On second thought, B is correct.",
    "The answer is A... no wait, it's B.",
    "Answer: A or C. Final answer: B",
    "B, not A.",
    "Not A. The answer is B.",
    "A is incorrect; B is correct.",
    "The answer is not A but B.",
    "<think>The answer is A.</think>B",
    "The answer is A.</think>\nB",
]

MEANS_NOTHING = [
    *["", " \n", "...", "E", "The answer is F.", "2", "AB", "N/A", "{}"],
    *["A or B", "A and B", "A, C", "A/B", "(A) or (B)", "A B C D", "A\nB", "B?", "Either A or B."],
    "The answer is A or B.",
    "The answer is B, or possibly C.",
    "The answer is B (or C).",
    "The answer is B, but it could also be C.",
    "The answer is B. C is also correct.",
    "Answer: A, B and D",
    "Both A and B are correct.",
    "A is correct. B is correct.",
    "Naloxone or atropine",
    "答案：A、B",
    "La respuesta es A o B.",
    ECHO,
    ECHO.replace("\n", " "),
    ECHO.replace("\n", ", "),
    f"Answer:\n{ECHO}",
    f"Answer: {ECHO}",
    f"The options are:\n{ECHO}",
    "\n".join(DRUGS),
    "A. Naloxone reverses opioids.\nB. Atropine dries secretions.",
    "A. Naloxone\nIt reverses opioids.\nB. Atropine\nIt dries secretions.",
    "Option A reverses opioids, whereas",
    "Let us look at each option.\n\nA. Naloxone",
    "The pupils are small.\n\n**A. Naloxone**\nThis reverses opioids, which",
    "A. Naloxone - an opioid antagonist that would not help here.",
    "Naloxone, an opioid antagonist, is used for",
    "Answer: A\nAnswer: B\nAnswer: C\nAnswer: D",
    "\\boxed{A} or \\boxed{B}",
    "D) None of the above",
    # A letter and a text that disagree.
    *["A. Atropine", "The answer is C (atropine).", "Atropine (C)", "Answer: A) Atropine is best"],
    '{"letter": "A", "answer": "Atropine"}',
    "A. Naloxone\n\nThe most appropriate treatment is atropine.",
    # Denied, supposed or withdrawn.
    *["The answer is not B.", "Not B", "A is incorrect.", "B is not the answer.", "答案不是B"],
    "I don't think the answer is B.",
    "I would not choose B.",
    "Atropine is not indicated.",
    "The least likely cause is atropine.",
    "One possibility is atropine.",
    "Is the answer B?",
    "A. Naloxone is incorrect.",
    "The answer is B. Wait, B is wrong.",
    "The answer is B. Actually, I don't know.",
    "The answer is A. No, the answer is E.",
    "The answer is A. Wait, that is wrong. Let me reconsider the",
    *["I don't know", "I don’t know.", "Don't know", "I cannot answer that.", "None of the above"],
    *['{"answer": null}', '{"answer": ["A", "B"]}', '{"answer": "", "why": "The answer is B."}'],
    # Letters that are not labels.
    "Vitamin D",
    "The answer is vitamin D.",
    "Hepatitis B is the most likely diagnosis.",
    "B cells make antibodies.",
    "Answer: B cells",
    "C. difficile",
    "The answer is C. difficile colitis.",
    "B. anthracis forms spores.",
    "D-dimer",
    "B12",
    "C. Diff is likely.",
    "A 45-year-old man has small pupils.",
    "A patient like this needs help.",
    "The answer is a muscarinic antagonist.",
    "Answer: A muscarinic antagonist",
    "The answer is a B vitamin.",
    "The most likely cause is a",
    "Her Child-Pugh score is B.",
    "a.m. cortisol",
    "<think>The answer is B.",
]


@pytest.mark.parametrize("reply", MEANS_B)
def test_a_commitment_is_read(reply):
    assert parse_choice(reply, DRUGS) == "B"


@pytest.mark.parametrize("reply", MEANS_NOTHING)
def test_anything_else_is_never_guessed(reply):
    assert parse_choice(reply, DRUGS) is None


POLAR = ["yes", "no", "maybe"]
NESTED = ["Insulin", "Insulin glargine", "Hypertension", "Pulmonary hypertension"]
DOSES = ["5 mg", "0.5 mg", "50 mg", "5 mg/kg"]
NUMBERS = ["1", "2", "10", "-2"]
GROUPS = ["O", "A", "B", "AB"]
VITAMINS = ["Vitamin D", "Vitamin C", "Vitamin B12", "Vitamin A"]
GERMS = ["C. difficile", "E. coli", "S. aureus", "B. cereus", "H. pylori"]
COMBINED = ["Iron", "Folate", "A and B", "None of the above", "I don't know"]
TEN = [f"Drug number {number}" for number in range(10)]


@pytest.mark.parametrize(
    ("choices", "reply", "expected"),
    [
        (POLAR, "Yes, because mortality fell.", "A"),
        (POLAR, "No.", "B"),
        (POLAR, "No it does not.", "B"),
        (POLAR, "Maybe; the trial was small.", "C"),
        (POLAR, "Yes. There was no difference in harms.", "A"),
        (POLAR, "Yes, no doubt.", "A"),
        (POLAR, "The answer is no.", "B"),
        (POLAR, '{"answer": "maybe"}', "C"),
        (POLAR, "No evidence exists either way.", None),
        (POLAR, "The answer is no longer clear.", None),
        (POLAR, "Yes and no.", None),
        (POLAR, "A. no", None),
        (NESTED, "Insulin glargine", "B"),
        (NESTED, "Insulin", "A"),
        (NESTED, "The diagnosis is pulmonary hypertension.", "D"),
        (NESTED, "Portal hypertension", None),
        (NESTED, "The answer is insulin resistance.", None),
        (NESTED, "A. Insulin glargine", None),
        (DOSES, "0.5mg", "B"),
        (DOSES, "The answer is 5 mg.", "A"),
        (DOSES, "5 mg/kg", "D"),
        (DOSES, "2.5 mg", None),
        (DOSES, "5 mg/day", None),
        (NUMBERS, "10", "C"),
        (NUMBERS, "-2", "D"),
        (NUMBERS, "Answer: -2", "D"),
        (NUMBERS, "B. 2", "B"),
        (NUMBERS, "1.5", None),
        (NUMBERS, "Answer: 1-2", None),
        (NUMBERS, "1. Count the doses.", None),
        (NUMBERS, "A. 1 B. 2 C. 10 D. -2", None),
        (GROUPS, "O", "A"),
        (GROUPS, "AB", "D"),
        (GROUPS, "B. A", "B"),
        (GROUPS, "C", "C"),
        (GROUPS, "B", "B"),
        (GROUPS, "The answer is group B.", "C"),
        (GROUPS, "A. O", "A"),
        (["Rh+", "Rh-"], "Rh-", "B"),
        (["AA", "Aa", "aa"], "Aa", "B"),
        (VITAMINS, "Vitamin A", "D"),
        (VITAMINS, "The answer is vitamin D.", "A"),
        (VITAMINS, "A. Vitamin D", "A"),
        (VITAMINS, "Vitamin D (A)", "A"),
        (VITAMINS, "The answer is vitamin D toxicity.", None),
        (VITAMINS, "D. Vitamin D", None),
        (VITAMINS, "Vitamin B", None),
        (GERMS, "C. difficile", "A"),
        (GERMS, "The answer is E. coli.", "B"),
        (GERMS, "D. B. cereus", "D"),
        (GERMS, "E. faecium", None),
        (COMBINED, "A and B", "C"),
        (COMBINED, "C. A and B", "C"),
        (COMBINED, "None of the above.", "D"),
        (COMBINED, "I do not know.", "E"),
        (COMBINED, "E. I don't know", "E"),
        (["A beta blocker", "A statin"], "A statin", "B"),
        (["Beta-blocker", "Statin"], "The answer is a beta blocker.", "A"),
        (["Iron", "Iron", "Zinc"], "Iron", None),
        (["Iron", "Iron", "Zinc"], "B. Iron", "B"),
        (["阿托品", "纳洛酮"], "答案是纳洛酮。", "B"),
        (TEN, "I", "I"),
        (TEN, "The answer is I because it is safest.", "I"),
        (TEN, "I think the answer is J.", "J"),
        (TEN, "Answer: I would choose C.", "C"),
        (TEN, "The answer is C, I think.", "C"),
        (TEN, "Answer: I am not sure.", None),
        (TEN, "I don't know.", None),
        (TEN, "I, for one, cannot tell.", None),
        (TEN, "i.e. the first", None),
        ([], "A", None),
    ],
)
def test_awkward_options(choices, reply, expected):
    assert parse_choice(reply, choices) == expected


TEMPLATES = [
    "{letter}",
    "({lower})",
    "**{letter}.** {text}",
    "{letter}) {text}\n\nThe others do not fit.",
    "The answer is {letter}.",
    "The answer is {letter} because it fits.",
    "Answer: {lower}",
    "{letter} is correct.",
    "{text}",
    "The answer is {text}.",
    '{{"answer": "{letter}"}}',
    "\\boxed{{{letter}}}",
    "<think>The answer is A.</think><answer>{letter}</answer>",
    "答案是{letter}。",
]


@pytest.mark.parametrize("template", TEMPLATES)
def test_every_template_round_trips_for_every_letter(template):
    choices = [f"Remedy {number}" for number in range(26)]
    for letter, text in zip(LETTERS, choices, strict=True):
        reply = template.format(letter=letter, lower=letter.lower(), text=text)
        assert parse_choice(reply, choices) == letter, reply


PIECES = [*"ABEIab.,:()[]{}*\"'\\\n ", "answer is ", " or ", "not ", '"answer":', "<think>", "yes"]
replies = st.text() | st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@given(replies, st.lists(replies, max_size=6))
def test_any_reply_gives_a_letter_in_range_or_none(reply, choices):
    assert parse_choice(reply, choices) in [None, *LETTERS[: len(choices)]]


@given(st.permutations(DRUGS), st.sampled_from(DRUGS))
def test_an_options_text_follows_it_wherever_it_stands(choices, drug):
    assert parse_choice(f"The answer is {drug}.", choices) == LETTERS[choices.index(drug)]
