import hashlib
import io
import json

import pytest
from PIL import Image
from tables import run

import caresnb
from caresnb.cli import main
from caresnb.data.sources import sources

NAMES = [name for name in sources() if name.startswith("vqa-rad/images/")]


@pytest.fixture
def published(server, data_folder):
    buffer = io.BytesIO()
    Image.new("L", (4, 4)).save(buffer, "JPEG")
    for name in NAMES:
        server.publish(
            name, buffer.getvalue(), sha256=hashlib.sha256(buffer.getvalue()).hexdigest()
        )
    same = {
        "image_organ": "HEAD",
        "answer": "no",
        "answer_type": "CLOSED ",
        "question_type": "PRES",
    }
    records = [
        same | {"qid": number, "image_name": name.rpartition("/")[2], "question": "Any mass?"}
        for number, name in enumerate(NAMES)
    ]
    server.publish("vqa-rad/testset.json", json.dumps(records).encode())


def test_a_sample_downloads_its_own_images_and_their_swaps_only(published, server):
    items = caresnb.load("vqa-rad", limit=3)
    needed = {f"/{name}" for names in [*items.images, *items.other_images] for name in names}
    assert set(server.requests) == needed | {"/vqa-rad/testset.json"}
    assert len(needed) <= 6


def test_a_lost_or_damaged_image_does_not_stop_the_run(published, server, data_folder):
    lost, damaged, _ = (names[0] for names in caresnb.load("vqa-rad", limit=3).images)
    (data_folder / lost).unlink()
    del server.files[f"/{lost}"]
    (data_folder / damaged).write_bytes(b"oops")
    items = caresnb.load("vqa-rad", limit=3)
    for words in (
        "answered 404",
        "1 images are not the published files",
        "1 of 3 images are missing",
    ):
        assert words in str(items.attrs["warnings"])
    assert run(items, "baseline:first").status.tolist() == ["error", "error", "ok"]
    assert items.answer.isna().tolist() == [False, True, False]


def test_fetch_gets_every_image(published):
    assert main(["fetch", "vqa-rad"]) == 0
    assert caresnb.benchmarks().set_index("id").on_disk["vqa-rad"]
