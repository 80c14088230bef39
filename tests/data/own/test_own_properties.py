import contextlib
import io

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from caresnb.data.own import read_own
from caresnb.errors import CaresnbError
from caresnb.table import LETTERS, to_rows

pytestmark = pytest.mark.filterwarnings("ignore::caresnb.errors.CaresnbWarning")

# Each example overwrites the same file, so the fixtures may be shared.
quick = settings(max_examples=25, suppress_health_check=list(HealthCheck))

AWKWARD = ["None", "NA", "nan", "null", "1/2", "007", "1.50", "1e5", "TRUE", "50%", "-", "A", "2"]
raw = st.text("xyé剂😀 ,;|\t\n\"'\\[]", min_size=1, max_size=12).filter(str.strip)
texts = st.sampled_from(AWKWARD) | raw.map(str.strip)
FACETS = [(None, None), (3, "3"), (2.5, "2.5"), (True, "True"), ("007", "007"), ("NA", "NA")]


@st.composite
def questions(draw):
    """A row as a person writes it, and the fields that it must give."""
    choices = draw(st.just([]) | st.lists(texts, min_size=2, max_size=4, unique=True))
    key = draw(st.sampled_from([None, *LETTERS[: len(choices)]]))
    spelling = draw(st.sampled_from(["({})", "{})", "option {}"]))
    question, response = draw(texts) + "?", draw(st.none() | raw)
    written, kept = draw(st.sampled_from(FACETS))
    row = {"Question": question, **dict(zip("ABCD", [*choices, *[None] * 4], strict=False))}
    row |= {"Answer": key and spelling.format(key.lower()), "Response": response, "Ward": written}
    fields = {"question": question, "choices": choices, "answer": key}
    return row, fields | {"recorded_response": response, "ward": kept}


def excel(frame):
    frame.to_excel(file := io.BytesIO(), index=False)
    return file.getvalue()


WRITERS = {
    "csv": lambda frame: frame.to_csv(index=False),
    "windows": lambda frame: frame.to_csv(sep=";", lineterminator="\r\n").encode("utf-8-sig"),
    "tsv": lambda frame: frame.to_csv(index=False, sep="\t").encode("utf-16"),
    "excel": excel,
    "json": lambda frame: frame.to_json(orient="records"),
    "json lines": lambda frame: frame.to_json(orient="records", lines=True, force_ascii=False),
    "parquet": lambda frame: frame.astype({"Ward": "string"}).to_parquet(),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@quick
@given(st.lists(questions(), min_size=1, max_size=4))
def test_every_format_gives_back_what_was_written(read, write, pairs):
    written, expected = zip(*pairs, strict=True)
    rows = read(write(pd.DataFrame(written, dtype=object)))
    assert [{name: row[name] for name in expected[0]} for row in rows] == list(expected)


@quick
@given(st.lists(questions(), min_size=1, max_size=4), st.sampled_from(["csv", "json", "parquet"]))
def test_a_loaded_table_survives_saving(read, pairs, kind):
    items = read_own(pd.DataFrame([row for row, _ in pairs], dtype=object))
    renamed = {"benchmark": "mine", "user_benchmark": "questions"}
    assert read(getattr(items, f"to_{kind}")()) == [row | renamed for row in to_rows(items)]


PIECES = [*',;\t\n"[]{}:|\0 ', "question", '"question"', "options", "answer", "A", "B", "1", "x"]


@settings(quick, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["", "question,options\n"]))
def test_any_text_is_read_or_refused_in_words(read, pieces, header):
    for name in ("mine.csv", "mine.json"):
        with contextlib.suppress(CaresnbError):
            assert all(row["question"] for row in read(header + "".join(pieces), name))
