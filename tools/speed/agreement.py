"""Check caresnb's MedQA accuracy and option probabilities against lm-evaluation-harness.

    pip install -e ".[speed]"
    python tools/speed/agreement.py [--limit 200]

lm-eval takes its prompts and keys from the published file, not from caresnb, so this covers the
loader, the prompt and the scoring as well as the inference. The exit status is 1 if they disagree.
"""

import argparse
import sys

import lm_eval
import numpy as np
from lm_eval.models.huggingface import HFLM
from lm_eval.tasks import TaskManager
from scipy.special import softmax
from transformers import AutoModelForSeq2SeqLM

import caresnb
from caresnb.data.public import fetch_benchmark

MODEL = "google/flan-t5-base"
TOLERANCE = 1e-3


def write_prompt(document):
    """The prompt from a published record, less the stray quotation mark that ends some texts."""
    texts = [text.strip() for text in (document["question"], *document["options"].values())]
    question, *options = (t[:-1].strip() if t[-1] == '"' and t.count('"') % 2 else t for t in texts)
    listed = "\n".join(map("{}. {}".format, "ABCD", options))
    return f"{question}\n{listed}\n\nReply with the letter of the best option.\nAnswer:"


def with_lm_eval(lines):
    """Its accuracy on these lines of the file, and each one's prompt and option probabilities."""
    (file,) = fetch_benchmark("medqa").values()
    task = {
        "task": "medqa_letters",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(file)}},
        "test_split": "test",
        "process_docs": lambda documents: documents.select(lines),
        "output_type": "multiple_choice",
        "doc_to_text": write_prompt,
        "doc_to_choice": list("ABCD"),
        "doc_to_target": "answer_idx",
        "metric_list": [{"metric": "acc", "aggregation": "mean", "higher_is_better": True}],
    }
    network = AutoModelForSeq2SeqLM.from_pretrained(MODEL, dtype="float32")
    # lm-eval ties the weights after loading. Under transformers 5 that would overwrite flan-t5's
    # output layer, which is its own, and no letter would keep any probability.
    network.config.tie_word_embeddings = False
    # With its default of 512 tokens it would cut the longest questions.
    model = HFLM(network, tokenizer=MODEL, max_length=2048)
    manager = TaskManager(include_defaults=False)
    found = lm_eval.simple_evaluate(model, tasks=[task], task_manager=manager)
    samples = sorted(found["samples"]["medqa_letters"], key=lambda sample: sample["doc_id"])
    prompts = [sample["arguments"][0][0] for sample in samples]
    scores = [[score for score, _ in sample["filtered_resps"]] for sample in samples]
    return prompts, softmax(scores, axis=1), np.array([sample["acc"] for sample in samples])


def main(limit):
    model = caresnb.load_model(MODEL, device="cpu", dtype="float32")
    ours = caresnb.score(caresnb.ask(caresnb.load("medqa", limit=limit), model, cache="off"))
    print(ours.status.value_counts().to_string())
    ours = ours[ours.status == "ok"]
    prompts, chances, right = with_lm_eval([int(line) for line in ours.item_id])
    same_prompt = ours.prompt.to_numpy() == np.array(prompts)
    same_verdict = ours.correct.to_numpy(bool) == right.astype(bool)
    apart = np.abs(np.array(ours.choice_probs.tolist()) - chances).max()
    print(f"Accuracy: caresnb {caresnb.metrics.accuracy(ours):.3f}, lm-eval {right.mean():.3f}")
    print(f"Of {len(ours)} questions, {same_prompt.sum()} have the same prompt")
    print(f"and {same_verdict.sum()} the same verdict. Probabilities are within {apart:.1e}.")
    return 0 if same_prompt.all() and same_verdict.all() and apart < TOLERANCE else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--limit", type=int, default=200)
    sys.exit(main(parser.parse_args().limit))
