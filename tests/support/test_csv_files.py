"""CSV that a spreadsheet cannot take for formulas."""

import csv

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import scored

import caresnb
from caresnb._support.csv_files import guarded, unguarded
from caresnb.analysis.summary import COLUMNS
from caresnb.runs import save_run


@given(st.text("'=+-@ \t\ra1", max_size=5))
def test_the_guard_holds_and_can_be_undone(text):
    assert not guarded(text).lstrip().startswith(tuple("=+-@"))
    assert unguarded(guarded(text)) == text


def test_headings_and_a_named_index_are_guarded_and_numbers_are_not(tmp_path):
    table = pd.DataFrame({"=name": ["@x", "a\r=1"], "change": [-0.5, None]}, index=["+1", "b"])
    file = caresnb.write_csv(table.rename_axis("part"), tmp_path / "t.csv")
    with file.open(newline="") as lines:
        rows = list(csv.reader(lines))
    assert rows == [["part", "'=name", "change"], ["'+1", "'@x", "-0.5"], ["b", "a\r=1", ""]]


def test_a_run_reads_back_the_labels_that_it_was_given(tmp_path):
    names = ["=1+1", "'=1+1", "-", "'tis", "a\rb"]
    table = scored("A" * 5, "A" * 5).assign(benchmark=names)
    summary = caresnb.summarise(table, "accuracy").assign(dimension="factuality", low=None)
    save_run(tmp_path / "run", table, summary[["dimension", *COLUMNS]], {}, {})
    read = caresnb.open_run(tmp_path / "run").summary
    assert (read.benchmark.tolist(), read.value.tolist()) == (names, [1] * 5)
    assert read.low.isna().all()


def test_what_cannot_be_saved_says_why(tmp_path):
    with pytest.raises(caresnb.CaresnbError, match="choose a folder"):
        caresnb.write_csv(pd.DataFrame(), tmp_path / "absent" / "t.csv")
    with pytest.raises(caresnb.CaresnbError, match="give it a DataFrame"):
        caresnb.write_csv([1], tmp_path / "t.csv")
