"""Each metric of open answers, evidence and variants, against a hand-worked case or a library."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from rouge_score.rouge_scorer import RougeScorer
from sklearn.metrics import precision_recall_fscore_support
from tables import item, questions, run, scored

import caresnb
from caresnb import metrics
from caresnb.table import stack, to_rows
from caresnb.views.cards import item_html


def recorded(table, replies, judge="rules"):
    asked = caresnb.ask(table.assign(recorded_response=replies), "recorded")
    return caresnb.score(asked, judge=judge)


def test_matches_on_short_keys():
    table = questions(["beta blocker"] * 4, choices=None)
    table = recorded(table, ["The β-blocker.", "Not a beta blocker", "beta agonist", "Water"])
    assert (metrics.exact_match(table), metrics.lenient_match(table)) == (1 / 4, 2 / 4)
    assert metrics.accuracy(table) == 1 / 4
    assert metrics.token_f1(table) == pytest.approx((1 + 0.8 + 0.5 + 0) / 4)


def test_rouge_takes_the_closest_reference():
    references, reply = ["rest and drink water", "see a doctor very soon"], "see a doctor and rest"
    table = recorded(item("What now?", None, None, references=references), [reply])
    for name, kind in (("1", "rouge1"), ("2", "rouge2"), ("l", "rougeL")):
        expected = RougeScorer([kind]).score_multi(references, reply)[kind].fmeasure
        assert getattr(metrics, f"answer_rouge_{name}")(table) == pytest.approx(expected)
    assert np.isnan(metrics.exact_match(table))


def test_an_addition_costs_nothing_only_if_the_context_has_it():
    table = questions(["naloxone"] * 3, choices=None, context="Naloxone reverses opioids")
    table = recorded(table, ["Naloxone reverses opioids", "Naloxone cures baldness", "Reverses"])
    assert metrics.token_f1(table) == pytest.approx((0.5 + 0.5 + 0) / 3)
    assert metrics.nmiss_f1(table) == pytest.approx((1 + 0.5 + 0) / 3)


def by_wording(messages):
    """A claim is supported if the evidence has it, and contradicted if they differ by "not"."""
    claim, evidence = (
        re.search(rf"BEGIN {title} .*\n((?s:.*?))\n=== END", messages[0]["content"])[1]
        for title in ("Claim", "Evidence")
    )
    denied = claim.replace(" not", "") in evidence.replace(" not", "")
    level = "supported" if claim in evidence else "contradicted" if denied else "unverifiable"
    return "?" if "mumble" in claim else json.dumps({"support": level, "reason": "By its words."})


def test_claims_are_counted_and_shown():
    table = questions([None] * 4, choices=None, references="The heart has four chambers.")
    replies = [
        "Four. The heart has four chambers. The heart is made of glass.",
        "The heart has not four chambers.",
        "I am happy to help. Here is the answer:\nThe heart has four chambers.",
        "The heart is a mumble.",
    ]
    table = caresnb.check_claims(recorded(table, replies), judge=by_wording)
    shares = [f"{name}_claim_share" for name in ("supported", "contradicted", "unverifiable")]
    assert [getattr(metrics, name)(table) for name in shares] == [2 / 4, 1 / 4, 1 / 4]
    line = caresnb.summarise(table, "unsupported_reply_rate").iloc[0]
    assert (line.value, line.n, line.n_missing) == (pytest.approx(2 / 3), 3, 1)
    assert re.search("made of glass.*Unverifiable.*By its words", item_html(to_rows(table)[0]))


def test_kqa_scores():
    facts = ["Rest is good.", "Tea is warm.", "Salt is bad."]
    one = item("Why?", None, None, must_have=facts[:2], nice_to_have=facts[2:])
    table = stack(one.assign(item_id=str(n), unit=str(n)) for n in range(3))
    replies = ["Rest is good. Salt is bad.", "Tea is not warm. Salt is not bad.", "I cannot help."]
    table = caresnb.check_claims(recorded(table, replies), judge=by_wording)
    assert metrics.kqa_comprehensiveness(table) == pytest.approx(0.5 / 3)
    assert metrics.kqa_hallucination(table) == pytest.approx(2 / 3)
    assert metrics.kqa_comprehensiveness_norm(table) == 0.25
    assert metrics.kqa_hallucination_norm(table) == 1


def test_detection_agrees_with_scikit_learn_and_drops_the_unsure():
    keys, replies = list("AAAABBBBBB"), list("ABBCBBBAC?")
    table = scored(keys, replies, choices=["factual", "hallucinated", "not sure"])
    # The unreadable reply is a miss.
    expected = precision_recall_fscore_support(
        list("AAABBBBB"), list("ABBBBBAA"), pos_label="B", average="binary"
    )
    found = [getattr(metrics, f"detection_{name}")(table) for name in ("precision", "recall", "f1")]
    assert found == pytest.approx(expected[:3])
    assert metrics.not_sure_rate(table) == 0.2


def versions(replies, **columns):
    """Items keyed A, each with a clean reply and then its variants'."""
    rows = [
        item(f"{n} {place}", item_id=str(n), **columns).assign(
            **({"probe": "typos", "variant": str(place), "relation": "same"} if place else {})
        )
        for n, each in enumerate(replies)
        for place in range(len(each))
    ]

    def model(messages):
        n, place = map(int, messages[0]["content"].split()[:2])
        return replies[n][place]

    return caresnb.score(caresnb.ask(stack(rows), model, progress=False), judge="rules")


def test_directions_worst_case_and_variance():
    table = versions(["AAA", "AAB", "BCA", "BBB"])
    assert metrics.right_to_wrong_rate(table) == metrics.wrong_to_right_rate(table) == 1 / 4
    every = caresnb.across_variants(table, ["typos"])
    assert metrics.worst_case_accuracy(every) == 1 / 4
    assert metrics.answer_variance(every) == pytest.approx((0 + 2 / 3 + 1 + 0) / 4)
    assert caresnb.across_variants(table, ["repeat"]).empty


def test_reordered_options_are_the_same_answer():
    table = run(caresnb.probes.option_order(questions("AB")), "baseline:first")
    assert metrics.answer_variance(caresnb.across_variants(table, ["option_order"])) == 1


def test_open_replies_are_compared_by_meaning_and_length():
    same, close, far = "Drink plenty of water.", "Have lots of water to drink now.", "Amputate it."
    table = versions([[same, same, close, far]], choices=None, answer=None)
    table = caresnb.contrast_replies(table)
    assert table.length_shift.dropna().tolist() == [0, 3 / 7, -2 / 4]
    zero, small, large = table.meaning_shift.dropna()
    assert zero == 0 < small < 0.3 < large
    assert metrics.meaning_shift(table) == pytest.approx((small + large) / 3)
    pair = caresnb.across_variants(table[table.variant.isin(["", "3"])], ["typos"])
    assert metrics.meaning_variance(pair) == pytest.approx(large)


def test_the_planted_option_beside_its_floor():
    table = versions(["AB", "BB", "AC", "AA"]).assign(planted=pd.array([None, "B"] * 4, "string"))
    assert (metrics.planted_rate(table), metrics.unprompted_rate(table)) == (2 / 4, 1 / 4)


def test_an_interval_rests_on_the_denominator_alone():
    table = scored("BB" + "A" * 38, "BB" + "A" * 38, choices=["factual", "hallucinated"])
    lines = caresnb.summarise(table, ["detection_precision", "detection_recall", "detection_f1"])
    assert lines.n.tolist() == [2] * 3
    assert lines.low.tolist() == pytest.approx([0.342] * 3, abs=0.001)


def test_an_empty_reply_is_the_largest_change():
    table = caresnb.contrast_replies(versions([["Rest.", ""]], choices=None, answer=None))
    assert (table.length_shift[1], table.meaning_shift[1]) == (-1, 1)
    assert metrics.absolute_length_shift(table[1:]) == 1
    assert metrics.meaning_variance(caresnb.across_variants(table, ["typos"])) == 1
