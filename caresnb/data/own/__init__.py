"""A user's own questions, from a file or a DataFrame."""

from pathlib import Path

import pandas as pd

from caresnb.errors import CaresnbError
from caresnb.table import LETTERS, make_items


def read_own(source: Path | pd.DataFrame) -> pd.DataFrame:
    """A table of clean items from a CSV file or a DataFrame."""
    if isinstance(source, pd.DataFrame):
        name, frame = "questions", source.astype("string").fillna("")
    else:
        name, frame = source.stem, pd.read_csv(source, dtype=str, keep_default_na=False)
    if "question" not in frame:
        raise CaresnbError(f"{name} has no 'question' column: add one.")
    records = [
        {
            "item_id": row.pop("id", None) or str(number),
            "choices": [text for letter in LETTERS if (text := row.pop(letter, None))],
            "recorded_response": row.pop("response", None) or None,
            **{column: text or None for column, text in row.items()},
        }
        for number, row in enumerate(frame.to_dict("records"), 1)
    ]
    return make_items(name, records)
