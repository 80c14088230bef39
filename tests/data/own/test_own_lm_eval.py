import json
import math

import pytest

from caresnb.errors import CaresnbError, CaresnbWarning

pytestmark = pytest.mark.filterwarnings("error::caresnb.errors.CaresnbWarning")

DOC = {
    "sent1": "Antidote?",
    "ending0": "Water",
    "ending1": "Naloxone\nIV",
    "label": 1,
    "topic": "x",
}
EXAMPLE = "Question: Example?\nA. one\nB. two\nC. three\nAnswer: C\n\n"
PROMPT = EXAMPLE + "Question: Antidote?\nA. Water\nB. Naloxone\nIV\nAnswer:"


def likelihood(scores, *, doc=DOC, prompt=PROMPT, target="1", doc_id=0, **metrics):
    """A sample as lm-eval saves it, with its numbers as text."""
    responses = [[str(score), "False"] for score in scores.values()]
    requests = [{"arg_0": prompt, "arg_1": f" {ending}"} for ending in scores]
    return {
        **{"doc_id": doc_id, "doc": doc, "target": target, "filter": "none", **metrics},
        "arguments": {f"gen_args_{n}": request for n, request in enumerate(requests)},
        "resps": [[response] for response in responses],
        "filtered_resps": responses,
    }


def generation(text, *, doc=DOC, prompt=PROMPT, target="(B)", doc_id=0, name="strict-match"):
    return {
        **{"doc_id": doc_id, "doc": doc, "target": target, "filter": name},
        "arguments": {"gen_args_0": {"arg_0": prompt, "arg_1": {"until": ["\n\n"]}}},
        **{"resps": [[text]], "filtered_resps": [f"[{name}]"]},
    }


def test_a_likelihood_task_gives_the_likeliest_letter_and_probabilities(read_lines):
    (row,) = read_lines(likelihood({"A": -1000 + math.log(3), "B": -1000}, acc=0.0))
    assert (row["item_id"], row["question"], row["topic"]) == ("0", "Antidote?", "x")
    assert row["choices"] == ["Water", "Naloxone\nIV"]
    assert (row["answer"], row["recorded_response"]) == ("B", "A")
    assert row["recorded_probs"] == pytest.approx([0.75, 0.25])


def test_options_are_in_the_order_that_the_model_saw(read_lines):
    prompt = "Antidote? (A) Naloxone\nIV (B) Water<|im_end|>"
    (row,) = read_lines(likelihood({"(A)": -1, "(B)": -2}, prompt=prompt, target="(A)", acc=1.0))
    assert (row["choices"], row["answer"]) == (["Naloxone\nIV", "Water"], "A")


def test_continuations_that_are_not_letters_are_the_options(read_lines):
    doc = {"QUESTION": "Does it work?", "CONTEXTS": ["Aim.", "Result."], "final_decision": "no"}
    prompt = "Abstract: Aim.\nResult.\nQuestion: Does it work?\nAnswer:"
    scores = {"yes": -2, "no": -1, "maybe": "-inf"}
    (row,) = read_lines(likelihood(scores, doc=doc, prompt=prompt, target="no", acc=1.0))
    assert (row["context"], row["choices"]) == ("Aim.\n\nResult.", ["yes", "no", "maybe"])
    assert (row["answer"], row["recorded_response"], row["recorded_probs"][2]) == ("B", "B", 0)


@pytest.mark.parametrize(("acc", "key"), [(1.0, "A"), (0.0, "B")])
def test_the_logged_accuracy_tells_an_index_from_a_text(read_lines, acc, key):
    assert read_lines(likelihood({"1": -1, "2": -2}, acc=acc))[0]["answer"] == key


def test_an_early_log_with_unconditional_scores(read):
    sample = likelihood({"A": -2, "B": -1}, target=1, acc=1.0)
    sample["arguments"] = [[PROMPT, " A"], [PROMPT, " B"], ["", "A"], ["", "B"]]
    sample["resps"] = [[[score, False]] for score in (-2.0, -1.0, -0.1, -9.0)]
    (row,) = read(json.dumps([sample], indent=2), "early.jsonl")
    assert (row["recorded_response"], len(row["recorded_probs"])) == ("B", 2)


def test_several_filters_give_one_row_with_the_raw_reply(read_lines):
    open_question = {"doc": {"question": "Dose?"}, "prompt": EXAMPLE + "Dose?", "target": "5 mg"}
    rows = read_lines(
        *(
            sample
            for name in ("strict-match", "flexible-extract")
            for sample in (
                generation(" So (B).", name=name),
                generation("Five", doc_id=1, name=name, **open_question),
            )
        )
    )
    assert [(r["item_id"], r["kind"], r["answer"], r["recorded_response"]) for r in rows] == [
        ("0", "choice", "B", " So (B)."),
        ("1", "open", "5 mg", "Five"),
    ]


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (generation(""), "counts as missing"),
        (generation("B") | {"resps": [["B", "A"]]}, "several replies"),
        (generation("B", doc={"odd": "Antidote?"}), "whole prompt"),
        (likelihood({"A": -2, "B": -1}, acc=1.0, acc_norm=0.0), "acc_norm differs"),
    ],
)
def test_a_difference_from_lm_evals_own_scoring_warns(read_lines, sample, message):
    with pytest.warns(CaresnbWarning, match=message):
        assert read_lines(sample)[0]["answer"] == "B"


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([generation("A"), generation("B")], "line 2, column 'doc_id'.*one task and one run"),
        ([generation("A"), {"question": "Why?"}], "line 2 has no 'doc_id'"),
        ([generation("A") | {"resps": []}], "not as lm-eval 0.4 writes it"),
        ([generation("A", doc=DOC | {"image": "<PIL>"})], "does not hold its images"),
        ([likelihood({"A": -1})], "2 to 26 options"),
        ([likelihood({"A": -1, "B": "nan"})], "not numbers"),
        ([likelihood({"A": -1, "B": -2}, acc=1.0)], "column 'target'.*logged 'acc'"),
        ([likelihood({"A": -1, "B": -2}, target="[0, 1]")], "several right options"),
    ],
)
def test_a_log_that_cannot_be_scored_is_refused(read_lines, samples, message):
    with pytest.raises(CaresnbError, match=message):
        read_lines(*samples)


def test_a_chat_apis_prompt_is_read_from_its_messages(read_lines):
    logged = [json.dumps([{"role": "user", "content": PROMPT}])]
    (row,) = read_lines(generation("B", prompt=logged))
    assert (row["question"], row["answer"]) == ("Antidote?", "B")
    assert row["choices"] == ["Water", "Naloxone\nIV"]


def test_a_letter_for_a_target_without_options_warns(read_lines):
    with pytest.warns(CaresnbWarning, match="no lettered options"):
        read_lines(generation("B", prompt="Antidote?"))
