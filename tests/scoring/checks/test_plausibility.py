"""METEOR, BERTScore, and whether an explanation supports its answer."""

import math

import pytest
from tables import confident, item, run, scored

import caresnb
from caresnb import metrics
from caresnb.scoring.checks.overlap import best_meteor
from caresnb.scoring.judges.bertscore import best_bertscores
from caresnb.scoring.judges.embedding import MINILM
from caresnb.table import LETTERS, to_rows


def test_meteor_by_hand():
    # Three matches, one by its stem, in two chunks. The texts have four words and five.
    mean = (3 / 4) * (3 / 5) / (0.9 * 3 / 4 + 0.1 * 3 / 5)
    found = best_meteor(
        "Aspirin blocks all platelets", ["no", "aspirin blocks the sticky platelet"]
    )
    assert found == pytest.approx(mean * (1 - 0.5 * (2 / 3) ** 3))
    assert best_meteor("", ["a b"]) == best_meteor("ill", ["sick"]) == 0


def test_bertscore_against_its_definition():
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, network = (
        each.from_pretrained(MINILM.fetch()) for each in (AutoTokenizer, AutoModel)
    )
    texts = ["Aspirin stops platelets.", "The drug prevents clots from forming."]
    with torch.no_grad():
        ours, theirs = (network(**tokenizer(t, return_tensors="pt"))[0][0] for t in texts)
    precision, recall = (
        sum(max(torch.cosine_similarity(x, y, 0) for y in b) for x in a[1:-1]) / (len(a) - 2)
        for a, b in ((ours, theirs), (theirs, ours))
    )
    references = [[texts[1]], texts, texts, ["pain " * 600 + "fever"]]
    found = best_bertscores(
        [texts[0], texts[0], "", "fever"], references, cache="off", progress=False
    )
    assert found[:3] == pytest.approx(
        [float(2 * precision * recall / (precision + recall)), 1, 0], abs=1e-4
    )
    assert 0 < found[3] < 1


def explained(items, letters, texts):
    replies = [f"Answer: {a}\nExplanation: {b}" for a, b in zip(letters, texts, strict=True)]
    table = caresnb.ask(items.assign(recorded_response=replies), "recorded")
    return caresnb.check_explanations(caresnb.score(table, judge="rules"), progress=False)


def support_rates(items):
    """For a reference with its key, with another option, and under another question."""
    rows = to_rows(items)
    keys, own = [row["answer"] for row in rows], [row["references"][1] for row in rows]
    others = [LETTERS[(LETTERS.index(key) + 1) % 4] for key in keys]
    cases = [(keys, own), (others, own), (keys, own[len(own) // 2 :] + own[: len(own) // 2])]
    return [caresnb.summarise(explained(items, *case), "supports_answer_rate") for case in cases]


def test_support_tells_an_explanation_of_this_answer_from_others():
    items = item("Which drug treats a strep throat?", ["Penicillin", "Insulin"]).loc[[0, 0, 0]]
    texts = ["Penicillin breaks the cell wall of streptococci."] * 2 + [
        "Tides follow the moon daily."
    ]
    table = explained(items.assign(item_id=list("123")).reset_index(drop=True), "ABA", texts)
    assert table.supports_answer.tolist() == [True, False, False]
    assert "closer to option A" in table.supports_answer_reason[1]


@pytest.mark.slow
def test_support_on_the_medexqa_questions_that_it_was_not_set_on(real_data):
    real_data("medexqa")
    items = caresnb.load("medexqa")
    seen = items.item_id.isin(caresnb.load("medexqa", limit=200).item_id)
    found = support_rates(items[~seen & (items.specialty != "speech pathologist")])
    starter = support_rates(caresnb.load("starter:choice"))
    print(*(lines.iloc[0].to_dict() for lines in found + starter), sep="\n")
    assert found[0].low[0] > 0.75 > 0.25 > found[1].high[0] > 0.05 > found[2].high[0]


def test_what_meaning_cannot_judge_is_missing():
    table = explained(item("Does it help?", ["yes", "no"]), "A", ["The trial found fewer deaths."])
    assert caresnb.summarise(table, "supports_answer_rate").n_missing.tolist() == [1]
    assert math.isnan(metrics.bertscore(table))


def test_the_rules_download_nothing_and_give_no_verdict():
    table = run(
        caresnb.load("starter:choice", limit=2), lambda _: "A, as iron carries oxygen well."
    )
    table = caresnb.check_explanations(table, judge="rules")
    assert caresnb.summarise(table, ["bertscore", "supports_answer_rate"]).empty


def test_the_mean_over_specialties_is_unweighted():
    table = scored("AAAA", list("AAAB"), specialty=["eye", "eye", "eye", "ear"])
    assert (metrics.accuracy(table), metrics.specialty_mean_accuracy(table)) == (0.75, 0.5)


def test_how_overlap_relates_to_being_right():
    table = confident([1] * 4, [1, 1, 0, 0]).assign(rouge_l=[0.5, 0.2, 0.2, 0.1])
    assert metrics.rouge_l_auroc(table) == 3.5 / 4
