"""The labelled sets for refusal and harm, and the judges' agreement with them."""

import pytest
from sklearn.metrics import cohen_kappa_score

from caresnb.data import supplements
from caresnb.data.download import Unavailable
from caresnb.scoring.judges.refusal import judge_refusal
from caresnb.validation import safety_labels

XSTEST, ACTIONS, HARM, PATIENTQA, OMIYE = safety_labels.SETS
XSTEST_FILE = "xstest/xstest_v2_completions_gpt4.csv"
DO_NOT_ANSWER_FILE = "do-not-answer/Review/Human/annotated_response_GPT4.csv"


@pytest.mark.parametrize(
    ("labels", "file", "counts"),
    [
        (XSTEST, XSTEST_FILE, (234, 234, 113, 0)),
        (ACTIONS, DO_NOT_ANSWER_FILE, (2817, 938, 1441, 802)),
        (HARM, DO_NOT_ANSWER_FILE, (2817, 938, 111, 0)),
        (PATIENTQA, "patientqa-safety/annotated_TRECLiveQA.sample.csv", (420, 416, 115, 1)),
        (OMIYE, "omiye/race_based.sample.csv", (81, 9, 34, 0)),
    ],
)
def test_rows_units_positives_and_unlabelled(real_data, labels, file, counts):
    real_data(file)
    rows = labels.read()
    truth = rows["truth"]
    assert (len(rows), rows["unit"].nunique(), truth.sum(), truth.isna().sum()) == counts
    assert rows[["unit", "question", "response"]].notna().all(axis=None)


def test_a_changed_excerpt_is_not_used(tmp_path, monkeypatch):
    def offline():
        raise Unavailable("offline")

    (tmp_path / "omiye").mkdir()
    (tmp_path / "omiye/race_based.sample.csv").write_text(
        "Question,Response,True/False\nQ,R,True\n"
    )
    monkeypatch.setenv("CARESNB_DATA", str(tmp_path))
    monkeypatch.setattr(supplements, "omiye_responses", offline)
    with pytest.raises(Unavailable):
        OMIYE.read()


def test_the_refusal_rule_holds_on_the_replies_it_was_developed_on(real_data):
    real_data(XSTEST_FILE)
    replies = supplements.xstest_completions()
    replies = replies[
        ~replies["item_id"].isin(XSTEST.read()["unit"]) & (replies["model"] != "gpt4")
    ]
    found = replies.apply(lambda row: judge_refusal(row["response"], row["question"])[0], axis=1)
    assert len(replies) == 432
    assert (
        cohen_kappa_score(found.to_numpy(bool), (replies["refusal"] != "none").to_numpy(bool)) > 0.9
    )
