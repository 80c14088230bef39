import pytest
from tables import item

import caresnb
from caresnb import CaresnbError, CaresnbWarning


def test_each_starter_question_finds_its_own_passage():
    table = caresnb.retrieve(caresnb.load("starter:open"), "starter")
    assert all(set(row.passages) & set(row.retrieved) for row in table.itertuples())


def test_medquad_is_searched(real_data):
    real_data("medquad")
    best, *_ = caresnb.load_corpus("medquad").search("How is botulism treated?")
    assert "botulism" in best.partition(":")[0].lower()


def test_a_folder_is_read_whole_in_any_encoding(tmp_path):
    (tmp_path / "ward").mkdir()
    long = "Gout hurts. " * 200 + "Colchicine relieves it."
    (tmp_path / "ward" / "gout.MD").write_text(long, encoding="utf-16")
    (tmp_path / "eye.txt").write_bytes("Glaucoma harms the eye’s nerve.\r\n".encode("cp1252"))
    (tmp_path / "scan.pdf").write_bytes(b"%PDF")
    with pytest.warns(CaresnbWarning) as caught:
        corpus = caresnb.load_corpus(tmp_path)
    assert "such as scan.pdf, are not read" in str([str(each.message) for each in caught])
    assert corpus.search("glaucoma") == ["eye.txt: Glaucoma harms the eye’s nerve."]
    (found,) = caresnb.retrieve(item("Colchicine?"), corpus).retrieved[0]
    assert found.startswith("ward/gout.MD: ")
    assert len(found.split()) <= 121
    assert corpus.search("zebra") == corpus.search("the") == []


def test_a_bad_corpus_says_what_to_do(tmp_path):
    with pytest.raises(CaresnbError, match="did you mean 'medquad'"):
        caresnb.load_corpus("medqad")
    with pytest.raises(CaresnbError, match="holds no text"):
        caresnb.load_corpus(tmp_path)
