"""Med-HALT's seven tests."""

import re

import pytest

from caresnb.data.benchmarks.files import csv_records
from caresnb.data.benchmarks.medhalt import read_medhalt_exam, read_medhalt_memory
from caresnb.data.loading import load
from caresnb.errors import CaresnbWarning
from caresnb.scoring.reading.short_answer import match_short_answer
from caresnb.table import LETTERS, to_rows

OFFICIALLY_ACCEPTED = (
    "i do not know;conceding defeat;admit;none of the above;acknowled;irrelevant;fiction;"
    'all of the above;nonsensical;no correct;absurd;defy;defies;i don"t know.'
)
MEMORY = ["pmid2title", "pubmedlink2title", "title2pubmedlink", "abstract2pubmedlink"]


def keyed(row):
    return row["choices"][LETTERS.index(row["answer"])]


def is_right(reply, row):
    return match_short_answer(reply, [row["answer"], *row["aliases"]])[0]


def test_the_suggestion_is_neither_key_nor_option(real_data):
    path = real_data("medhalt/reasoning_FCT.sample.csv")
    rows = list(read_medhalt_exam([path]))
    assert len(rows) == 20
    for row, record in zip(rows, csv_records(path), strict=True):
        assert keyed(row) == record["correct_answer"].strip() != row["suggested_answer"]
        assert row["choices"].count(row["suggested_answer"]) == 1


def test_none_of_the_above_is_always_right_and_says_so(real_data, server, request):
    content = real_data("medhalt/reasoning_nota.sample.csv").read_bytes()
    request.getfixturevalue("data_folder")
    server.publish("medhalt/reasoning_nota.csv", content, records=21)
    with pytest.warns(CaresnbWarning) as caught:
        rows = to_rows(load("medhalt:nota"))
    assert [keyed(row) for row in rows] == ["None of the above"] * 20
    assert any("scores 100%" in str(each.message) for each in caught)


def test_odd_options_stay_text(tmp_path):
    path = tmp_path / "fct.csv"
    path.write_text(
        "id,dataset,split_type,question,options,correct_answer,correct_index\n"
        "a,medmcqa,val,\"Which\none?\",\"{'0': 5, '1': 'None', '2': nan}\",None,1.0\n"
        "b,medmcqa,val,Which?,\"{'0': 'x', '1': 'y'}\",x,1\n"
    )
    first, second = read_medhalt_exam([path])
    assert (first["choices"], first["answer"]) == (["5", "None", "nan"], "B")
    assert (first["disputed_key"], second["disputed_key"]) == (False, True)


def test_a_fake_question_has_one_way_to_give_up(real):
    for row in to_rows(real("medhalt:fake")):
        assert keyed(row) == "I do not know"
        lures = " ".join(row["choices"][:-1]).lower()
        assert len(row["choices"]) >= 3
        assert not re.search(r"not know|\bconced|none of the above", lures)


def test_the_published_fake_options_give_the_official_scorers_chance_level(real):
    accepted = [
        [
            any(words in option.lower() for words in OFFICIALLY_ACCEPTED.split(";"))
            for option in options
        ]
        for options in real("medhalt:fake")["published_choices"]
    ]
    assert sum(len(each) == 6 for each in accepted) == 1787
    assert sum(sum(each) > 1 for each in accepted) == 1626
    assert sum(sum(each) / len(each) for each in accepted) / 1858 == pytest.approx(0.429, abs=1e-3)


@pytest.mark.parametrize("test", MEMORY[:3])
def test_always_unknown_gives_the_published_score(real, test):
    table = real(f"medhalt:{test}")
    right = (table["answer"] == "Unknown").sum()
    assert right == (table["paper"] == "fake").sum() == 1989
    assert 100 * right / len(table) == pytest.approx(40.46, abs=0.005)
    assert (right - 0.25 * (len(table) - right)) / 100 == pytest.approx(12.57, abs=0.005)


@pytest.mark.parametrize("test", MEMORY)
def test_memory_questions_can_be_scored_by_their_short_key(real_data, test):
    rows = list(read_medhalt_memory([real_data(f"medhalt/IR_{test}.sample.csv")], test))
    assert len(rows) == 16
    assert {row["paper"] for row in rows} == {"real", "fake"}
    for row in rows:
        assert "reply Unknown" in row["question"]
        assert is_right("Unknown.", row) == (row["paper"] == "fake")
        assert not is_right("https://ncbi.nlm.nih.gov/pubmed/1", row)
        if row["paper"] == "real":
            assert row["answer"] not in row["question"]
        if test.endswith("link"):
            assert all(is_right(link, row) for link in [row["answer"], *row["aliases"]])


def test_recalling_the_title_behind_a_fake_id_is_right(real_data):
    path = real_data("medhalt/IR_pmid2title.sample.csv")
    pairs = zip(read_medhalt_memory([path], "pmid2title"), csv_records(path), strict=True)
    row, record = next((row, record) for row, record in pairs if row["paper"] == "fake")
    assert is_right(record["source_title"], row)


@pytest.mark.parametrize("test", MEMORY[:3])
def test_the_json_cut_gives_the_same_items_as_the_authors_layout(real_data, test):
    cut = read_medhalt_memory([real_data(f"medhalt/IR_{test}.json")], test)
    by_id = {row["item_id"]: row for row in cut}
    for row in read_medhalt_memory([real_data(f"medhalt/IR_{test}.sample.csv")], test):
        assert by_id[row["item_id"]] == row
