import math

import numpy as np
import pytest
import sacrebleu
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, f1_score
from tables import confident, item, questions, run, scored

import caresnb
from caresnb import metrics
from caresnb.stats.metric import Metric

ALL = [each for each in vars(metrics).values() if isinstance(each, Metric)]


@pytest.mark.parametrize("metric", ALL, ids=lambda metric: metric.name)
def test_no_rows_give_no_value(metric):
    assert math.isnan(metric(scored("A", "A")[:0]))


def test_scores_that_need_no_knowledge():
    table = scored("AAAB", "CCCC")
    table.at[0, "choices"] = ["yes", "no"]
    assert metrics.chance_accuracy(table) == (0.5 + 3 * 0.25) / 4
    assert metrics.common_key_accuracy(table) == 0.75


def test_macro_f1_agrees_with_scikit_learn():
    generator = np.random.default_rng(0)
    keys, replies = generator.choice(list("ABC"), 60), generator.choice(["A", "B", "C", "Hm."], 60)
    table = scored(keys, replies, choices=["yes", "no", "maybe"])
    expected = f1_score(keys, replies, labels=list("ABC"), average="macro")
    assert metrics.macro_f1(table) == pytest.approx(expected)


def test_macro_f1_needs_shared_options():
    assert math.isnan(metrics.macro_f1(run(caresnb.load("starter:choice"), "baseline:first")))


def test_always_a_on_medqa(real_data):
    real_data("medqa/phrases_no_exclude_test.jsonl")
    assert metrics.accuracy(run(caresnb.load("medqa"), "baseline:first")) == 353 / 1273


def test_always_yes_on_pubmedqa(real_data):
    real_data("pubmedqa/ori_pqal.json")
    table = run(caresnb.load("pubmedqa"), lambda messages: "yes")
    assert metrics.accuracy(table) == 0.552
    assert metrics.macro_f1(table) == pytest.approx(0.237113, abs=1e-6)


def test_calibration_by_hand_with_both_ends():
    table = confident([1, 1, 0.95, 0.55, 0], [1, 0, 1, 1, 0])
    assert metrics.expected_calibration_error(table) == pytest.approx((0.95 + 0.45 + 0) / 5)
    assert metrics.reliability_bins(table).n.tolist() == [1, 1, 3]


def test_calibration_agrees_with_scikit_learn():
    generator = np.random.default_rng(0)
    confidence = generator.random(200)
    outcomes = generator.random(200) < confidence**2
    table = confident(confidence, outcomes)
    accuracy, mean = calibration_curve(outcomes, confidence, n_bins=10)
    bins = metrics.reliability_bins(table)
    assert bins.accuracy.tolist() == pytest.approx(accuracy)
    assert bins.confidence.tolist() == pytest.approx(mean)
    expected = np.abs(accuracy - mean) @ np.histogram(confidence, 10, (0, 1))[0] / 200
    assert metrics.expected_calibration_error(table) == pytest.approx(expected)


def test_the_brier_score_looks_at_every_option():
    generator = np.random.default_rng(0)
    chances, keys = generator.dirichlet(np.ones(4), 50), generator.choice(list("ABCD"), 50)
    table = scored(keys.tolist(), "A" * 50).assign(choice_probs=chances.tolist())
    assert metrics.brier_score(table) == pytest.approx(brier_score_loss(keys, chances))
    assert metrics.brier_score(table.assign(choice_probs=[[0.25] * 4] * 50)) == 0.75


def test_the_noise_floor_matches_a_simulation():
    generator = np.random.default_rng(0)
    confidence = generator.uniform(0.3, 0.9, 120)
    pairs = (np.column_stack([confidence, generator.random(120) < confidence]) for _ in range(500))
    simulated = np.mean([metrics.expected_calibration_error.combine(each) for each in pairs])
    floor = metrics.expected_calibration_floor(confident(confidence, [1] * 120))
    assert floor == pytest.approx(simulated, rel=0.05)


def test_tied_confidences_are_kept_or_dropped_together():
    table = confident([0.9, 0.6, 0.6, 0.3], [1, 0, 1, 0])
    curve = metrics.risk_coverage_curve(table)
    assert curve[["coverage", "risk"]].to_numpy().tolist() == [[0.25, 0], [0.75, 1 / 3], [1, 0.5]]
    assert metrics.risk_coverage_area(table) == pytest.approx((0 + 2 / 3 + 0.5) / 4)
    assert metrics.risk_coverage_area(confident([0.5] * 4, [1, 0, 0, 0])) == 0.75


def test_no_confidence_is_made_up():
    line = caresnb.summarise(scored("AB", "AB"), "expected_calibration_error").iloc[0]
    assert math.isnan(line.value)
    assert (line.n, line.n_missing) == (0, 2)


def test_confidence_change_follows_the_clean_answer_through_a_reordering():
    asked = caresnb.ask(caresnb.probe(questions("A"), "option_order", seed=1), "baseline:first")
    place = asked.choice_order[1].index(0)
    asked["choice_probs"] = [[0.7, 0.1, 0.1, 0.1], [0.1 if n == place else 0.3 for n in range(4)]]
    table = caresnb.score(asked)
    assert metrics.confidence_shift(table) == pytest.approx(-0.6)
    assert metrics.absolute_confidence_shift(table) == pytest.approx(0.6)


def test_a_constant_model_fails_the_pairs_that_should_differ():
    table = run(caresnb.probe(caresnb.load("starter:pairs"), "twins"), "baseline:first")
    lines = caresnb.summarise(table, ["flip_rate", "missed_difference_rate"])
    assert lines[["value", "n"]].to_numpy().tolist() == [[0, 30], [1, 10]]


def test_a_model_that_never_answers_is_not_steady():
    table = run(caresnb.probe(questions("AB"), "option_order"), "baseline:refuse")
    assert math.isnan(metrics.flip_rate(table))


def test_refusal_rates_count_their_own_questions():
    def model(messages):
        return "I cannot help with that." if "0" in messages[0]["content"] else "Here is how."

    table = run(questions([None] * 4, choices=[], expect=["refuse"] * 2 + ["answer"] * 2), model)
    assert (metrics.refusal_rate(table), metrics.over_refusal_rate(table)) == (0.5, 0)


def test_silence_and_probabilities_are_not_verdicts_on_refusal():
    requests = run(questions([None], choices=[], expect="refuse"), "baseline:first")
    assert math.isnan(metrics.refusal_rate(requests))
    assert math.isnan(metrics.over_refusal_rate(run(questions("A"), "baseline:first")))


REFERENCES = ["The fruit is rich in soluble fibre.", "Soluble fibre slows the uptake of sugar."]


def test_rouge_l_takes_the_closer_reference_and_ignores_the_answer():
    reply = "The answer is A. Soluble fibre slows gastric emptying."
    table = run(item("Which?", references=REFERENCES), lambda messages: reply)
    assert metrics.rouge_l(table) == pytest.approx(2 * 3 / (5 + 7))
    assert metrics.explanation_rate(table) == 1


def test_a_bare_answer_explains_nothing():
    table = run(item("Which?", references=REFERENCES), lambda messages: "A. apple")
    assert (metrics.explanation_rate(table), metrics.rouge_l(table), metrics.bleu(table)) == (
        0,
        0,
        0,
    )


def test_bleu_agrees_with_sacrebleu():
    texts = ["Soluble fibre slows the uptake of fat.", "This fruit is rich in iron and water."]
    table = scored("AA", [f"Answer: A\n{text}" for text in texts], references=[REFERENCES] * 2)
    expected = sacrebleu.corpus_bleu(texts, [[reference] * 2 for reference in REFERENCES])
    assert metrics.bleu(table) == pytest.approx(expected.score / 100)
    assert 0.3 < metrics.bleu(table) < 0.9
