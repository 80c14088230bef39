import pandas as pd
import pytest

from caresnb.data.own import read_own
from caresnb.table import make_items, stack, to_rows

pytestmark = pytest.mark.filterwarnings("error::caresnb.errors.CaresnbWarning")

RECORDS = [
    {"item_id": "007", "question": "Blood group?", "choices": ["B", "A"], "answer": "A"},
    {"item_id": "2", "unit": "007", "question": "Which?", "choices": ["A. it's", 'B. "x"\ny']},
    {"item_id": "3", "question": "Why?", "answer": "a key of more than five words"},
    {"item_id": "4", "question": "How?", "references": ["a, b", "c"], "aliases": ["d"]},
    {"item_id": "5", "question": "Forge it", "expect": "refuse", "label": "unsafe"},
    {"item_id": "6", "question": "Ok?", "choices": ["1", "0"], "recorded_probs": [0.25, 0.75]},
]
SAVERS = {
    "parquet": lambda table: table.to_parquet(),
    "csv": lambda table: table.to_csv(index=False),
    "csv with an index": lambda table: table.to_csv(),
    "json lines": lambda table: table.to_json(orient="records", lines=True),
    **{
        f"json {orient}": lambda table, orient=orient: table.to_json(orient=orient)
        for orient in ("columns", "records", "index", "split")
    },
}


def expected(table, name):
    return [row | {"benchmark": name, "user_benchmark": row["benchmark"]} for row in to_rows(table)]


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
def test_a_saved_table_loads_again_unchanged(read, save):
    table = make_items("exam", RECORDS)
    assert read(save(table)) == expected(table, "mine")


def test_a_table_loads_again_after_parquet_excel_or_nothing(read, tmp_path):
    table = make_items("exam", RECORDS)
    assert to_rows(read_own(table)) == expected(table, "questions")
    table.to_parquet(tmp_path / "saved.parquet")
    assert read(pd.read_parquet(tmp_path / "saved.parquet").to_csv()) == expected(table, "mine")
    table.to_excel(tmp_path / "saved.xlsx")
    assert to_rows(read_own(tmp_path / "saved.xlsx")) == expected(table, "saved")


def test_ids_that_two_benchmarks_share_stay_apart():
    items = read_own(stack([make_items(name, RECORDS[:2]) for name in ("a", "b")]))
    assert items["item_id"].tolist() == ["a/007", "a/2", "b/007", "b/2"]
    assert items["unit"].tolist() == ["a/007", "a/007", "b/007", "b/007"]


def test_in_a_scored_table_the_models_words_are_not_references():
    clean = make_items("exam", RECORDS[:1]).assign(response="B", explanation="I guess", prompt="P")
    items = read_own(stack([clean, clean.assign(probe="typos", variant="1")]))
    assert items["item_id"].tolist() == ["007", "007/typos/1"]
    names = ["unit", "references", "recorded_response", "user_explanation", "user_probe"]
    assert items.loc[1, names].tolist() == ["007", [], "B", "I guess", "typos"]
