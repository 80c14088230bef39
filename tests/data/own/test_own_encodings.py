"""Text comes out as it was typed, in every usual encoding and kind of file, however short."""

import json

import pytest

import caresnb
from caresnb import CaresnbError, CaresnbWarning

WESTERN = ["50 µg?", "Is 38.5 °C a fever?", "Café?", "Is “Ménière’s” rare – or not?", "½ tab?"]
# Each of these looks tidier to charset-normalizer when its UTF-8 is misread as Windows-1252.
SYMBOLS = ["β-blocker ≥5 μg?", "£5 or €6™?", "Is charset=windows-1252 right for μg?"]
FILES = {
    "mine.csv": lambda text: f'question,answer\r\n"{text}",No\r\n',
    "mine.tsv": lambda text: f"question\tanswer\n{text}\tNo\n",
    "mine.txt": lambda text: f"question\n{text}",
    "mine.json": lambda text: json.dumps([{"question": text}], ensure_ascii=False),
    "mine.jsonl": lambda text: json.dumps({"question": text}, ensure_ascii=False) + "\n",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_never_taken_for_anything_else(read, name, encoding):
    for text in [*WESTERN, *SYMBOLS, "剂量是多少?", "Какая доза?"]:
        assert read(FILES[name](text).encode(encoding), name)[0]["question"] == text


@pytest.mark.parametrize("name", FILES)
def test_windows_1252_is_read_with_a_warning(read, name):
    for text in WESTERN:
        with pytest.warns(CaresnbWarning, match="read as Windows-1252"):
            assert read(FILES[name](text).encode("cp1252"), name)[0]["question"] == text


def test_the_warning_shows_the_words_that_a_second_encoding_has_spoilt(read):
    with pytest.warns(CaresnbWarning, match="'café', 'cafÃ©'.*save the file as UTF-8"):
        read(b"question\ncaf\xe9 and " + "café".encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_document_of_two_words_keeps_its_unit(tmp_path, encoding):
    (tmp_path / "dose.txt").write_bytes("50 µg".encode(encoding))
    assert caresnb.load_corpus(tmp_path).passages == ["dose.txt: 50 µg"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_document_in_utf_16_without_its_mark_is_refused(tmp_path, encoding):
    (tmp_path / "dose.txt").write_bytes("Rest well.".encode(encoding))
    with pytest.raises(CaresnbError, match=r"dose\.txt is not .*byte-order mark.*save the file"):
        caresnb.load_corpus(tmp_path)


def test_a_code_fence_is_no_question_and_moves_no_line(read):
    assert len(read('```json\n[{"question": "Why?"}]\n```', "mine.json")) == 1
    with pytest.raises(CaresnbError, match="line 3"):
        read('```json\n{"question": "Why?"}\n{"question": }\n```\n', "mine.jsonl")


def test_the_padding_of_a_fixed_width_export_is_no_part_of_a_passage(tmp_path):
    (tmp_path / "gout.txt").write_text("Gout hurts at night.\0\0\nRest the joint.")
    assert caresnb.load_corpus(tmp_path).passages == [
        "gout.txt: Gout hurts at night. Rest the joint."
    ]
