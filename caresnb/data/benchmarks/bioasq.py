"""BioASQ task b: biomedical questions with experts' answers, from the user's own copy."""

import json
from collections.abc import Iterator
from pathlib import Path

from caresnb._support.text_files import read_text
from caresnb.data.benchmarks.files import one_line
from caresnb.errors import require_one_of
from caresnb.table import Row

_TYPES = ("yesno", "factoid", "list", "summary")
_KEYS = {"yes": "A", "no": "B"}


def read_bioasq(paths: list[Path]) -> Iterator[Row]:
    """The questions of the golden files. Snippets state the answer, so they are not `context`."""
    for path in paths:
        for record in json.loads(read_text(path))["questions"]:
            require_one_of(f"question type in {path}:", record["type"], _TYPES)
            yield _key(record) | {
                "item_id": record["id"],
                "question": record["body"].strip(),
                "references": _texts(record["ideal_answer"]),
                "passages": [one_line(snippet["text"]) for snippet in record.get("snippets", [])],
                "question_type": record["type"],
            }


def _key(record: Row) -> Row:
    if record["type"] == "yesno":
        key = _KEYS[record["exact_answer"].strip(" .").lower()]
        return {"choices": list(_KEYS), "answer": key}
    if record["type"] == "factoid":
        answer, *aliases = _texts(record["exact_answer"])
        return {"answer": answer, "aliases": aliases}
    # Naming one member of a list is not getting it right, so a list has no short key.
    return {}


def _texts(value: str | list) -> list[str]:
    """The texts in a string, a list or a list of lists, as the editions differ in this."""
    if isinstance(value, str):
        return [value.strip()] if value.strip() else []
    return [text for part in value for text in _texts(part)]
