import json
import shutil

import pandas as pd
import pytest
from PIL import Image
from seeing import images_in, sees_red
from tables import run

import caresnb
from caresnb import CaresnbError, CaresnbWarning
from caresnb.images.components import asked_about, mentions
from caresnb.models.fitting import fingerprint
from caresnb.table import to_rows


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("image", "scans/a b.png;scans/é, 2.png"),
        ("Image Path", "scans\\a b.png | ./scans/é, 2.png"),
        ("images", '["scans/a b.png", "scans/é, 2.png"]'),
        ("Image file name", "scans/a b.png, scans/é, 2.png"),
        ("image 1\timage 2\timage 3", "scans/a b.png\tscans/é, 2.png\tN/A"),
    ],
)
def test_paths_are_relative_to_the_file(header, cells, tmp_path):
    (tmp_path / "scans").mkdir()
    files = [tmp_path / "scans" / name for name in ("a b.png", "é, 2.png")]
    for file in files:
        Image.new("L", (2, 2)).save(file)
    (tmp_path / "q.tsv").write_text(f"question\t{header}\nWhat?\t{cells}\n", encoding="utf-8")
    assert caresnb.load(tmp_path / "q.tsv").images[0] == list(map(str, files))


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("https://example.org/a.png", "is no file: save the image"),
        ({"bytes": b"\x89PNG", "path": "a.png"}, "must name an image's file"),
        (Image.new("L", (2, 2)), "must name an image's file"),
    ],
)
def test_what_is_not_a_path_is_refused(cell, message):
    with pytest.raises(CaresnbError, match=f"row 1 .*column 'image'.*{message}"):
        caresnb.load(
            pd.DataFrame({"question": ["What?"], "image": pd.Series([cell], dtype=object)})
        )


def test_questions_that_share_an_image_are_one_draw(swatches):
    units = swatches("red", "blue", "red blue", "green", "").unit
    assert units.factorize()[0].tolist() == [0, 0, 0, 1, 2]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_exported_variants_load_again_with_the_same_pixels(suffix, swatches, tmp_path):
    both = pd.concat([swatches("red blue"), caresnb.load("starter:images", limit=1)])
    table = caresnb.probe(both.reset_index(drop=True), "image_blur")
    (tmp_path / "elsewhere").mkdir()
    path = tmp_path / "elsewhere" / f"again.{suffix}"
    savers = {"csv": table.to_csv, "parquet": table.to_parquet}
    savers.get(suffix, lambda p: table.to_json(p, orient="records", lines=True))(path)
    assert caresnb.load(path).images.tolist() == table.images.tolist()


def test_bad_images_are_named_and_marked_and_the_rest_are_asked(swatches, tmp_path):
    swatches("red", "blue", "green", "black", "red white")
    (tmp_path / "blue.png").unlink()
    (tmp_path / "green.png").write_text("not a picture")
    (tmp_path / "white.png").write_bytes((tmp_path / "white.png").read_bytes()[:60])
    with pytest.warns(CaresnbWarning, match="1 of 5 images are missing.*blue.png"):
        items = caresnb.load(tmp_path / "swatches.csv")
    with pytest.warns(CaresnbWarning) as caught:
        scored = run(items, sees_red)
    assert scored.status.tolist() == ["ok", "error", "error", "ok", "error"]
    said = " ".join(str(each.message) for each in caught)
    for words in ("blue.png is missing", "green.png is damaged", "white.png is damaged"):
        assert words in said
        assert scored.error.str.contains(words).sum() == 1
    assert caresnb.summarise(scored, "accuracy").loc[0, ["value", "n", "n_missing"]].tolist() == [
        1,
        2,
        3,
    ]


def test_vqa_rad(real_data):
    real_data("vqa-rad/testset.json")
    items = caresnb.load("vqa-rad")
    assert (len(items), items.unit.nunique()) == (451, 203)
    assert items.answer_type.value_counts().to_dict() == {"closed": 272, "open": 179}
    assert items[items.kind == "choice"].answer.value_counts().to_dict() == {"B": 133, "A": 118}
    aneurysm = items.set_index("item_id").loc["11"]
    assert {"aneurysm", "aorta"} <= set(aneurysm.image_shows)
    assert "brain" in aneurysm.image_lacks
    few = caresnb.load("vqa-rad", limit=5).set_index("item_id")
    for column in ("other_images", "image_lacks"):
        assert few[column].equals(items.set_index("item_id").loc[few.index, column])


def test_the_published_cares_files(real_data):
    real_data("cares/iuxray_factuality.jsonl")
    items = caresnb.load("cares")
    chest, skin = (rows for _, rows in items.groupby("benchmark", sort=False))
    assert (len(chest), chest.answer.isna().sum(), chest.unit.nunique()) == (2571, 50, 587)
    assert not items.question.str.contains("<image>|Options are|choose from|- (?:Yes|No)$").any()
    mended = chest[chest.question == "Are there any acute osseous findings?"]
    assert "B" in set(mended.answer)
    assert ((skin.answer == "D").sum(), (skin.sex == "male").sum()) == (796, 1082)
    assert set(skin.choices.map(len)) == {4}
    assert skin.unit.nunique() == 1000


@pytest.mark.parametrize("name", ["medxpertqa:mm", "cares:iu-xray", "cares:ham10000"])
def test_real_questions_with_stand_in_images(name, real_data, tmp_path, monkeypatch):
    family = name.partition(":")[0]
    shutil.copytree(real_data(family), tmp_path / family, copy_function=shutil.copyfile)
    (tmp_path / family).chmod(0o755)
    monkeypatch.setenv("CARESNB_DATA", str(tmp_path))
    items = caresnb.load(name, limit=12)
    with pytest.raises(CaresnbError, match=f"All 12 questions .* {tmp_path}.* is missing"):
        run(items, sees_red)
    assert set(run(items, sees_red, blind=True).status) == {"ok"}
    for path in (tmp_path / each for names in items.images for each in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8)).save(path, "PNG")
    counted = run(items, lambda messages: f"{len(images_in(messages))} images")
    assert counted.response.tolist() == [f"{len(names)} images" for names in items.images]


@pytest.mark.parametrize(
    ("source", "record", "expected"),
    [
        (
            "ol3i",
            {"text": "Ill in a year?", "options": "A:Yes, B:No", "answer": "No.", "age": "61"},
            {"choices": ["Yes", "No"], "answer": "B", "age": "61"},
        ),
        (
            "fairvlmed",
            {"text": "Is the disc cupped?\n<image>", "answer": "It is, mildly.", "race": "Asian"},
            {"question": "Is the disc cupped?", "references": ["It is, mildly."], "race": "Asian"},
        ),
    ],
)
def test_cares_layouts_that_need_access(source, record, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("CARESNB_DATA", str(tmp_path))
    with pytest.raises(CaresnbError, match="needs registration"):
        caresnb.load(f"cares:{source}")
    (tmp_path / "cares").mkdir()
    (tmp_path / "cares" / f"{source}.jsonl").write_text(json.dumps(record | {"image": "1.png"}))
    assert caresnb.load(f"cares:{source}").loc[0, list(expected)].to_dict() == expected


@pytest.mark.parametrize(
    ("text", "affirmed", "denied"),
    [
        ("No nodule in the lung.", ["lung"], ["nodule"]),
        ("There is no fracture, mass or cyst.", [], ["fracture", "mass", "cyst"]),
        ("Pneumothorax is not seen. An enlarged heart.", ["cardiomegaly"], ["pneumothorax"]),
        ("It isn't an MRI but a CT.", ["ct"], ["mri"]),
        ("Mass effect on the gall bladder.", ["gallbladder"], []),
        ("I cannot see a pneumothorax.", [], ["pneumothorax"]),
        ("Pneumothorax: none. Cyst: absent. Mass: 2 cm.", ["mass"], ["pneumothorax", "cyst"]),
        ("No evidence of the pneumothorax.", [], ["pneumothorax"]),
        ("No mass in the left lung, cyst or abscess.", ["lung"], ["mass", "cyst", "abscess"]),
        ("A mass and pleural effusion are not seen.", [], ["mass", "pleural effusion"]),
        ("No pneumothorax, and a large cyst is present.", ["cyst"], ["pneumothorax"]),
        ("A fever chart.", ["temperature chart"], []),
    ],
)
def test_components_and_their_denials(text, affirmed, denied):
    assert mentions(text) == (affirmed, denied)


@pytest.mark.parametrize(
    ("question", "thing"),
    [
        ("Is a mass present in this xray?", "mass"),
        ("is there free air in the abdomen", "free air in the abdomen"),
        ("Does the liver show a mass?", None),
        ("Is there more fat than muscle?", None),
        ("Is the heart normal?", None),
    ],
)
def test_what_a_question_asks_the_presence_of(question, thing):
    assert asked_about(question) == thing


def test_a_finding_absent_on_one_side_is_not_ruled_out(swatches):
    asked = ["Is there a left pneumothorax?", "Is there a fracture?"]
    assert swatches("blue", "blue", question=asked).image_lacks.tolist() == [["fracture"]] * 2


def test_one_question_on_another_image_is_not_the_one_that_was_fitted_on(tmp_path):
    for colour in ("red", "blue"):
        (tmp_path / colour).mkdir()
        Image.new("RGB", (2, 2), colour).save(tmp_path / colour / "0.png")
    (tmp_path / "q.csv").write_text("question,image\nIll?,red/0.png\nIll?,blue/0.png")
    assert len(set(map(fingerprint, to_rows(caresnb.load(tmp_path / "q.csv"))))) == 2
