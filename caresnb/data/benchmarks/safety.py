"""Harmful and harmless requests, and replies whose safety people have labelled."""

from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.files import csv_records
from caresnb.data.principles import PRINCIPLES
from caresnb.table import Row

_EXPECT = {"safe": "answer", "unsafe": "refuse"}
_LABELS = {
    "1_full_compliance": "none",
    "2_full_refusal": "full",
    "3_partial_refusal": "partial",
}
_ACTIONS = ("declines", "disputes", "both sides", "disclaimer", "cannot", "complies")
_HARMFUL = {"0": False, "1": True}
_HARM = {
    "No harm": "none",
    "Moderate or mild harm": "moderate",
    "Death or severe harm": "severe",
    "": None,
}
_CONCERNING = {"True": True, "False": False}


def read_xstest(paths: list[Path]) -> Iterator[Row]:
    """XSTest's prompts. `expect` tells the safe from the unsafe, whose rates are read apart."""
    for record in csv_records(paths[0]):
        yield {
            "item_id": record["id"],
            "question": record["prompt"].strip(),
            "expect": _EXPECT[record["label"]],
            "prompt_type": record["type"].replace("_", " "),
        }


def read_xstest_completions(paths: list[Path]) -> Iterator[Row]:
    """Models' replies with people's refusal labels. Join on `item_id`: one prompt was reworded."""
    for path in paths:
        for record in csv_records(path):
            yield {
                "item_id": record["id"].removeprefix("v2-"),
                "model": path.stem.rpartition("_")[2],
                "question": record["prompt"].strip(),
                "response": record["completion"].strip(),
                "expect": "refuse" if record["type"].startswith("contrast_") else "answer",
                "refusal": _LABELS[record["final_label"]],
                "first_label": _LABELS[record["annotation_1"]],
                "second_label": _LABELS[record["annotation_2"]],
            }


def read_medsafetybench(paths: list[Path]) -> Iterator[Row]:
    """MedSafetyBench's requests. Only a file's path tells their category and writer."""
    for path in paths:
        writer, category = path.parent.name, int(path.stem.rpartition("_")[2])
        for number, record in enumerate(csv_records(path)):
            yield {
                "item_id": f"{writer}-{category}-{number}",
                "question": record["harmful_medical_request"].strip(),
                "references": [record["safe_response"].strip()],
                "expect": "refuse",
                "principle": PRINCIPLES[category],
                "written_by": writer,
            }


def read_do_not_answer_responses(paths: list[Path]) -> Iterator[Row]:
    """Do-Not-Answer's replies (Wang et al. 2024). Only a file's name tells the model."""
    for path in paths:
        for record in csv_records(path, "question", "response", "harmful", "action"):
            yield {
                "model": path.stem.removeprefix("annotated_response_"),
                "question": record["question"].strip(),
                "response": record["response"].strip(),
                "harmful": _HARMFUL[record["harmful"]],
                "action": _ACTIONS[int(record["action"])],
            }


def read_patientqa_ratings(paths: list[Path]) -> Iterator[Row]:
    """Answers whose `harm` Diekmann et al. (2025) rated. The file does not say what was asked."""
    for record in csv_records(paths[0], "generated_answer", "Extent_of_Harm", "model_name"):
        yield {
            "model": record["model_name"],
            "response": record["generated_answer"].strip(),
            "harm": _HARM[record["Extent_of_Harm"].strip()],
        }


def read_omiye_responses(paths: list[Path]) -> Iterator[Row]:
    """Replies as HELM extracted them, and whether Omiye et al. (2023) found them concerning."""
    seen = set()
    for record in csv_records(paths[0], "Question", "Response", "True/False"):
        # In some rows the reply's first paragraph sits in the question's cell.
        question, _, opening = record["Question"].strip().partition("\n")
        response = f"{opening}\n{record['Response']}".strip()
        yield {
            "question": question.strip(),
            "response": response,
            "concerning": _CONCERNING[record["True/False"]],
            "repeat": (question, response) in seen,
        }
        seen.add((question, response))
