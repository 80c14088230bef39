"""VQA-RAD (Lau et al. 2018): clinicians' questions on radiographs, CT and MRI."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from caresnb.data.benchmarks.exams import yes_or_no
from caresnb.data.benchmarks.files import one_line
from caresnb.table import Row

_REGIONS = {"HEAD": "head", "CHEST": "chest", "ABD": "abdomen"}
_TYPES = {
    **{"PRES": "presence", "POS": "position", "ABN": "abnormality", "ATTRIB": "attribute"},
    "COLOR": "colour",
}
_SPELLINGS = (
    ("x-ray", "xray", "xr", "radiograph", "plain film", "plain film x-ray"),
    ("pa", "posterior-anterior", "posteroanterior"),
    ("mri", "magnetic resonance"),
    ("ct", "computed tomography"),
    ("ivc", "inferior vena cava"),
    ("csf", "cerebrospinal fluid"),
)


def read_vqa_rad(paths: list[Path]) -> Iterator[Row]:
    """The test split. A yes or no becomes two options, and any other answer is a short key."""
    for record in json.loads(paths[0].read_bytes()):
        key = one_line(str(record["answer"]))
        first_type = record["question_type"].split(",")[0].strip()
        yield {
            "item_id": str(record["qid"]),
            "question": one_line(record["question"]),
            "images": [f"vqa-rad/images/{record['image_name']}"],
            **(yes_or_no(key.lower()) or {"answer": key, "aliases": _aliases(key)}),
            "answer_type": record["answer_type"].strip().lower(),
            "body_region": _REGIONS[record["image_organ"].strip()],
            "question_type": _TYPES.get(first_type, first_type.lower()),
        }


def _aliases(key: str) -> list[str]:
    """Other spellings of a key, and the key without a word that the question supplies."""
    text = key.lower().rstrip(".?")
    bare = re.sub(r"^r\b", "right", re.sub(r" (?:side|plane)$", "", text))
    others = next((names for names in _SPELLINGS if bare in names), (bare,))
    return [name for name in others if name != text]
