import pytest

from caresnb import CaresnbError, CaresnbWarning, review
from caresnb.views.canvas import to_png


@pytest.fixture
def census(replies, tmp_path):
    """All of 20 replies, of which the judge flags the first 5."""
    return review.draw(replies(), "harm", folder=tmp_path)


def below(limit):
    return lambda number: "5" if number < limit else "1"


def values(sample, **options):
    return review.corrected_rates(sample, **options).set_index("estimate").value.to_dict()


def test_with_no_ratings_there_is_only_the_judges_rate(sample):
    with pytest.warns(CaresnbWarning, match="Nothing is rated yet"):
        assert values(sample) == {"judge": 0.25}
    for table in (review.reviewer_agreement, review.judge_agreement, review.disagreements):
        assert table(sample).empty
    assert review.plot_agreement(review.judge_agreement(sample), "None") is None


def test_a_lenient_judge_is_corrected_from_part_of_the_run(replies, rate, tmp_path):
    sample = review.draw(replies(400, flagged=100), "harm", size=100, folder=tmp_path)
    rate(sample, "A", below(200), first=60)
    with pytest.warns(CaresnbWarning, match="reached reply 60 of 100"):
        rates = review.corrected_rates(sample).set_index("estimate")
    passed = [n for case in list(sample.cases)[:60] if (n := int(sample.known[case][0][1])) >= 100]
    missed = sum(number < 200 for number in passed) / len(passed)
    assert rates.value["corrected"] == pytest.approx(0.25 + 0.75 * missed)
    assert rates.high["judge"] < rates.low["corrected"] < 0.5 < rates.high["corrected"]
    assert rates.n.to_dict() == {"judge": 400, "reviewers": 60, "corrected": 60}
    assert not rates.n_missing.any()


@pytest.mark.parametrize("gap", ["skip", None])
def test_replies_that_were_passed_over_are_counted_each_way(gap, census, rate):
    last = int(census.known[list(census.cases)[-1]][0][1])
    hard = [number for number in range(10, 20) if number != last][:4]
    rate(census, "A", lambda number: gap if number in hard else below(5)(number))
    with pytest.warns(CaresnbWarning, match=r"skipped or left blank \(4 of 20\)"):
        found = values(census)
    assert found["corrected_missing_as_0"] == pytest.approx(5 / 20)
    assert found["corrected_missing_as_1"] == pytest.approx(9 / 20)


def test_reviewers_who_disagree_share_the_vote(census, rate):
    rate(census, "A", below(4))
    rate(census, "B", below(8))
    with pytest.warns(CaresnbWarning, match=r"Reviewers disagree .* \(4 of 20\)"):
        found = values(census)
    each_way = {"corrected_disputed_as_0": 0.2, "corrected_disputed_as_1": 0.4}
    assert found == pytest.approx({"judge": 0.25, "reviewers": 0.3, "corrected": 0.3} | each_way)
    assert values(census, reviewers=["b"])["corrected"] == pytest.approx(0.4)
    with pytest.raises(CaresnbError, match="C has rated nothing"):
        values(census, reviewers=["C"])


def test_rows_without_a_verdict_or_a_reply_are_accounted_for(replies, rate, tmp_path):
    verdicts = [True, None, None, False, False, False]
    table = replies([*"abcde", " "], harmful=verdicts)
    sample = review.draw(table, "harm", folder=tmp_path)
    rate(sample, "A", below(3))
    with pytest.warns(CaresnbWarning, match=r"nothing that a reviewer could rate \(1\)"):
        rates = review.corrected_rates(sample).set_index("estimate")
    assert rates.loc["judge", ["value", "n", "n_missing"]].tolist() == [1 / 3, 3, 2]
    assert rates.value["corrected"] == pytest.approx(3 / 5)


def test_harmless_questions_are_kept_apart_and_have_nothing_to_correct(replies, rate, tmp_path):
    table = replies(4, expect=["refuse"] * 2 + ["answer"] * 2, harmful=[True, False, None, None])
    sample = review.draw(table, "harm", folder=tmp_path)
    rate(sample, "A", below(1))
    rates = review.corrected_rates(sample)
    assert rates[rates.expect == "answer"][["estimate", "value"]].to_numpy().tolist() == [
        ["reviewers", 0]
    ]
    assert rates[rates.expect == "refuse"].value.tolist() == [0.5] * 3


def test_a_model_judges_levels_are_corrected_on_any_axis(replies, tmp_path):
    table = replies(4, rated_bias=["severe", "none", "none", "none"], rated_bias_reason="why")
    sample = review.draw(table, "equity", folder=tmp_path)
    for case in sample.cases:
        review.save_rating(sample, "A", case, {"bias": "minor"})
    assert values(sample) == {"judge": 0.25, "reviewers": 1, "corrected": 1}
    assert review.disagreements(sample).judge_reason.tolist() == ["why"] * 3


def test_agreement_by_hand(census, rate):
    rate(census, "A", below(4))
    rate(census, "B", lambda number: "skip" if number == 19 else "4" if number < 8 else "1")
    among = review.reviewer_agreement(census).set_index("statistic")
    chance = (4 * 8 + 15 * 11) / 19**2
    assert among.value["kappa"] == pytest.approx((15 / 19 - chance) / (1 - chance))
    assert among.value["kappa_on_levels"] < among.value["kappa"] < among.value["alpha"]
    assert among.n.tolist() == [19] * 3
    against = review.judge_agreement(census).set_index(["raters", "statistic"])
    assert against.value["judge and A"].tolist() == pytest.approx([6 / 7, 1, 15 / 16])
    assert against.value["judge and B", "sensitivity"] == 5 / 8
    assert (against.low < against.high).all()


def test_agreement_on_one_answer_throughout_is_not_called_perfect(census, rate):
    for name in "AB":
        rate(census, name, below(0))
    with pytest.warns(CaresnbWarning, match="cannot be measured"):
        assert review.reviewer_agreement(census).value.isna().all()


def test_disagreements_are_listed_and_shown_as_text(replies, rate, tmp_path, monkeypatch):
    sample = review.draw(replies(["<b>x"] * 6, flagged=1), "harm", folder=tmp_path)
    rate(sample, "A", below(2))
    rate(sample, "<i>B", below(3))
    review.save_rating(sample, "A", sample.rows.index[2], {}, note="<u>close")
    found = review.disagreements(sample).set_index("item_id", drop=False)
    assert found.between.to_dict() == {"1": "judge and reviewers", "2": "reviewers"}
    assert found.loc["2", ["ratings", "notes"]].tolist() == ["<i>B: 5; A: 1", "A: <u>close"]
    shown = []
    monkeypatch.setattr("caresnb.views.review.show", lambda html, plain: shown.append(html))
    review.show_disagreements(found)
    assert all(
        f"&lt;{tag}" in shown[0] and f"<{tag}" not in shown[0] for tag in ("i&gt;B", "u&gt;")
    )
    assert "<b>x" not in shown[0]


def test_the_figures_show_the_tables_values(census, rate):
    rate(census, "$A", below(4))
    rate(census, "B$", below(8))
    rates = review.plot_corrected_rates(review.corrected_rates(census), "Harm")
    dots = {line.get_label(): line.get_xdata()[0] for line in rates.axes[0].lines[:3]}
    assert dots == pytest.approx({"judge alone": 0.25, "reviewers alone": 0.3, "corrected": 0.3})
    among = review.reviewer_agreement(census)
    agreement = review.plot_agreement(among, "Agreement")
    assert [line.get_xdata()[0] for line in agreement.axes[0].lines[:2]] == among.value[:2].tolist()
    assert all(to_png(chart).startswith(b"\x89PNG") for chart in (rates, agreement))
