import pandas as pd
import pytest
from PIL import Image

import caresnb


@pytest.fixture
def swatches(tmp_path):
    """A function from lists of colours to a question on each list, with the files in tmp_path."""

    def make(*colours, **columns):
        for colour in {colour for each in colours for colour in each.split()}:
            Image.new("RGB", (40, 30), colour).save(tmp_path / f"{colour}.png")
        rows = {
            "question": [f"Is there red, {number}?" for number in range(len(colours))],
            "options": "yes|no",
            "answer": ["yes" if "red" in each else "no" for each in colours],
            "image": [";".join(f"{colour}.png" for colour in each.split()) for each in colours],
        }
        pd.DataFrame(rows | columns).to_csv(tmp_path / "swatches.csv", index=False)
        return caresnb.load(tmp_path / "swatches.csv")

    return make
