import shutil

import pytest
import torch
import transformers
from PIL import Image
from scripted_server import ScriptedServer, clear_openai_environment, fails, says
from seeing import images_in, sees_red, text_of
from tables import run
from tiny_models import save_tiny_model
from tiny_seeing_models import FAMILIES, save_seeing_model

import caresnb
from caresnb import CaresnbError, CaresnbWarning
from caresnb.models.prompts import write_turns
from caresnb.table import to_rows


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {name: save_seeing_model(tmp_path_factory.mktemp(name), name) for name in FAMILIES}


def own_inputs(processor, row, opening="", **options):
    """The inputs by the route that transformers documents."""
    parts = [{"type": "image", "image": Image.open(name)} for name in row["images"]]
    turns = [
        {"role": "user", "content": [*parts, {"type": "text", "text": write_turns(row)[0][1]}]}
    ]
    inputs = processor.apply_chat_template(
        turns
        + [{"role": "assistant", "content": [{"type": "text", "text": opening}]}] * bool(opening),
        add_generation_prompt=not opening,
        continue_final_message=bool(opening),
        **{"tokenize": True, "return_dict": True, "return_tensors": "pt"},
        processor_kwargs=options,
    )
    return dict(inputs)


@pytest.mark.parametrize(
    ("family", "splitting"), [*((name, False) for name in FAMILIES), ("idefics3", True)]
)
def test_probabilities_and_replies_are_those_of_transformers(family, splitting, folders, swatches):
    items = swatches("red", "blue", "red", "red blue", "blue red", "", question="Is there red?")
    model = caresnb.load_model(folders[family], image_splitting=splitting)
    read, written = run(items, model), run(items, model, answer_by="generate", max_tokens=5)
    processor = transformers.AutoProcessor.from_pretrained(folders[family])
    network = transformers.AutoModelForImageTextToText.from_pretrained(folders[family])
    options = {"do_image_splitting": splitting} if family == "idefics3" else {}
    spell = processor.tokenizer.convert_tokens_to_ids
    for row, reply in zip(to_rows(read), written.response, strict=True):
        with torch.no_grad():
            logits = network(**own_inputs(processor, row, "Answer:", **options)).logits[0, -1]
        chances = torch.stack([logits.softmax(0)[spell([c, f"Ġ{c}"])].sum() for c in "AB"])
        assert row["choice_probs"] == pytest.approx((chances / chances.sum()).tolist(), abs=1e-4)
        inputs = own_inputs(processor, row, **options)
        tokens = network.generate(**inputs, max_new_tokens=5, do_sample=False)
        own = processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        assert reply == own.strip()
    assert len({round(each[0], 5) for each in read.choice_probs}) == 5


@pytest.mark.parametrize("family", FAMILIES)
def test_an_image_is_encoded_once_for_all_its_questions(family, folders, swatches, tmp_path):
    model = caresnb.load_model(shutil.copytree(folders[family], tmp_path / "copy"))
    run(swatches("green"), model)
    (tower,) = (
        each
        for name, each in model._viewer._network.named_modules()
        if name in ("model.vision_tower", "model.vision_model")
    )
    calls = []
    tower.register_forward_hook(lambda *_: calls.append(1))
    items = swatches("red", "blue", "red", "blue", "red")
    run(items, model), run(items, model, answer_by="generate", max_tokens=3)
    assert len(calls) == 2


def test_the_cache_follows_content_and_preprocessing(folders, swatches, tmp_path, capsys):
    items = swatches("red", "blue")

    def to_ask(table=items, splitting=False, **options):
        model = caresnb.load_model(folders["idefics3"], image_splitting=splitting)
        caresnb.ask(table, model, **options)
        return int(capsys.readouterr().out.partition(" to ask")[0].split()[-1])

    assert (to_ask(), to_ask(), to_ask(image_size=500)) == (2, 0, 0)
    assert (to_ask(splitting=True), to_ask(blind=True)) == (2, 2)
    with pytest.warns(CaresnbWarning, match="over 20 pixels a side are shrunk"):
        assert to_ask(image_size=20) == 2
    moved = shutil.copy(tmp_path / "red.png", tmp_path / "moved.png")
    assert to_ask(items.assign(images=[[str(moved)], items.images[1]])) == 0
    Image.new("RGB", (40, 30), "green").save(tmp_path / "red.png")
    assert to_ask() == 1


def test_images_count_against_the_context_and_a_stray_mark_fails_alone(folders, swatches):
    items = swatches("red", "red blue green black", "red", question=["Red?", "Red?", "<image>?"])
    scored = run(items, caresnb.load_model(folders["idefics3"], context_length=135))
    assert scored.status.tolist() == ["ok", "too_long", "error"]


def test_workers_give_the_same_replies(folders, swatches):
    items = swatches("red", "blue red", "")
    spread = caresnb.load_model(folders["llava"], cluster=1)
    try:
        theirs = run(items, spread, cache="off")
    finally:
        spread.close()
    for ours, other in zip(
        run(items, folders["llava"]).choice_probs, theirs.choice_probs, strict=True
    ):
        assert ours == pytest.approx(other, abs=1e-5)


def test_a_text_only_model_stops_unless_the_blind_baseline_is_asked_for(swatches, tmp_path):
    items, folder = swatches("red", "blue"), save_tiny_model(tmp_path / "model")
    with pytest.raises(CaresnbError, match=r"cannot see .*set blind to True"):
        run(items, folder)
    blind = run(items, folder, blind=True)
    assert (set(blind.status), set(blind.blind)) == ({"ok"}, {True})
    with pytest.raises(CaresnbError, match=r"list of parts: .* set blind to True"):
        run(items, lambda messages: messages[0]["content"].lower())


def test_a_setting_that_would_do_nothing_is_refused(folders, swatches):
    with pytest.raises(CaresnbError, match="has no switch for splitting"):
        run(swatches("red"), caresnb.load_model(folders["llava"], image_splitting=True))
    with pytest.raises(CaresnbError, match="image_splitting is for transformers weights"):
        caresnb.load_model("baseline:first", image_splitting=True)


def test_a_follow_up_keeps_the_images_in_the_first_turn(swatches):
    seen = []

    def model(messages):
        seen.append([len(images_in([turn])) for turn in messages])
        return "A"

    options = {"system_prompt": "Be brief."}
    caresnb.ask_confidence(
        run(swatches("red blue"), model, **options), model, "are_you_sure", **options
    )
    assert seen == [[0, 2], [0, 2, 0, 0]]


def served(script, items, monkeypatch):
    clear_openai_environment(monkeypatch)
    with ScriptedServer(script, trial=says("B", {"B": 0.9, "A": 0.1})) as server:
        return run(items, caresnb.load_model("openai:seer", base_url=server.url)), server


def test_an_endpoint_gets_image_parts_and_gives_probabilities(swatches, monkeypatch):
    def script(call):
        letter = sees_red(call.body["messages"])
        return says(letter, {letter: 0.8, "AB".replace(letter, ""): 0.2})

    scored, server = served(script, swatches("blue red", "blue"), monkeypatch)
    assert scored.correct.all()
    assert scored.confidence.tolist() == pytest.approx([0.8, 0.8])
    (turns,) = (
        c.body["messages"] for c in server.questions if "red, 0" in text_of(c.body["messages"][0])
    )
    assert [image.getpixel((0, 0)) for image in images_in(turns)] == [(0, 0, 255), (255, 0, 0)]
    assert "base64" not in scored.prompt[0]


@pytest.mark.parametrize(
    ("response", "evidence"),
    [
        (fails(400, "This model takes no image_url."), "takes no image_url"),
        (says("Blue", usage={"prompt_tokens": 20, "completion_tokens": 1}), "so it drops them"),
    ],
)
def test_an_endpoint_that_cannot_see_stops_the_run(response, evidence, swatches, monkeypatch):
    with pytest.raises(CaresnbError, match=f"cannot see .*{evidence}.*set blind to True"):
        served(lambda call: response, swatches("red", "blue"), monkeypatch)
