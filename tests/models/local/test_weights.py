"""Folders, adapters, remote code and options: the right weights load, or none do."""

import subprocess
import sys

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tiny_models import ARCHITECTURES, edit_json, make_tokenizer, save_tiny_model
from tiny_reference import Reference, ask_afresh, assert_same_table, questions

from caresnb.errors import CaresnbError, CaresnbWarning
from caresnb.models.loading import load_model
from caresnb.models.local import checkpoint, weights

FEW = questions(count=3)


@pytest.fixture
def loads(monkeypatch):
    """A list that grows each time weights are read."""
    calls, read = [], weights._read_network
    monkeypatch.setattr(weights, "_read_network", lambda *given: calls.append(1) or read(*given))
    return calls


def test_importing_the_package_and_asking_a_baseline_needs_no_torch():
    program = (
        "import sys, caresnb, caresnb.models.cluster\n"
        "from caresnb.models.asking import ask\n"
        "from caresnb.table import make_items\n"
        "ask(make_items('x', [{'item_id': '1', 'question': 'Why?'}]), 'baseline:first')\n"
        "print({'torch', 'transformers', 'distributed'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_a_fully_cached_run_loads_no_weights(tiny, loads):
    first = ask_afresh(FEW, tiny("llama"), cache="use")
    weights._loaded.clear()
    assert ask_afresh(FEW, tiny("llama"), cache="use").equals(first)
    assert len(loads) == 1


def test_running_a_cell_again_reuses_the_weights(tiny, loads):
    for budget in (None, None, 64):
        ask_afresh(FEW, load_model(tiny("llama"), device="cpu", batch_tokens=budget))
    assert len(loads) == 1
    ask_afresh(FEW, load_model(tiny("llama"), device="cpu", dtype="bfloat16"))
    assert len(loads) == 2


@pytest.mark.parametrize("large", [False, True])
def test_new_weights_in_the_same_folder_get_new_replies(large, tmp_path, monkeypatch):
    if large:
        monkeypatch.setattr(checkpoint, "_LARGE_FILE", 0)
        monkeypatch.setattr(checkpoint, "_SETTLED_SECONDS", 0)
    for seed in (0, 1):
        folder = save_tiny_model(tmp_path / "model", seed=seed)
        Reference(folder).assert_agrees(ask_afresh(FEW, folder, cache="use"))


def test_a_folder_that_changes_before_its_weights_load_is_refused(tmp_path):
    model = load_model(save_tiny_model(tmp_path), device="cpu")
    save_tiny_model(tmp_path, seed=1)
    with pytest.raises(CaresnbError, match="not those that load_model saw"):
        ask_afresh(FEW, model)


def test_weights_that_are_overwritten_after_loading_are_refused(tmp_path):
    file = save_tiny_model(tmp_path / "old") / "model.safetensors"
    model = load_model(file.parent, device="cpu")
    ask_afresh(FEW, model)
    file.write_bytes((save_tiny_model(tmp_path / "new", seed=1) / file.name).read_bytes())
    with pytest.raises(CaresnbError, match="not those that load_model saw"):
        ask_afresh(FEW, model)


def drop_weight(folder):
    tensors = load_file(folder / "model.safetensors")
    del tensors["model.layers.1.mlp.up_proj.weight"]
    save_file(tensors, folder / "other")
    (folder / "other").replace(folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "config.json").unlink(), "holds no config.json"),
        (lambda f: (f / "config.json").write_text("{"), "Cannot load"),
        (lambda f: (f / "model.safetensors").unlink(), "Cannot load"),
        (lambda f: (f / "model.safetensors").write_bytes(b"version https"), "Cannot load"),
        (lambda f: [file.unlink() for file in f.glob("tokenizer*")], "tokenizer"),
        (lambda f: edit_json(f / "config.json", intermediate_size=48), "Cannot load"),
        (lambda f: edit_json(f / "config.json", model_type="unheard_of"), "Cannot load"),
        (
            lambda f: edit_json(
                f / "config.json", architectures=["LlamaForSequenceClassification"]
            ),
            "encoder or a classifier",
        ),
        (drop_weight, "lacks weights .* model.layers.1.mlp.up_proj"),
    ],
)
def test_a_faulty_folder_is_explained_in_one_line(damage, message, tmp_path):
    damage(save_tiny_model(tmp_path))
    with pytest.raises(CaresnbError, match=message) as caught:
        ask_afresh(FEW, tmp_path)
    assert "\n" not in str(caught.value)


def test_a_masked_language_model_is_refused(tmp_path):
    with pytest.raises(CaresnbError, match="encoder or a classifier"):
        load_model(save_tiny_model(tmp_path, "bert"))


def test_weights_that_the_config_leaves_unused_are_reported(tmp_path):
    edit_json(save_tiny_model(tmp_path) / "config.json", num_hidden_layers=1)
    with pytest.warns(CaresnbWarning, match="9 weights .* are not used"):
        ask_afresh(FEW, tmp_path)


def test_an_image_model_with_no_text_only_class(tmp_path):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    config = transformers.LlavaConfig(
        text_config=ARCHITECTURES["llama"][1] | {"vocab_size": 288, "initializer_range": 0.25},
        vision_config=sizes | {"num_attention_heads": 1, "image_size": 16, "patch_size": 8},
    )
    torch.manual_seed(0)
    transformers.LlavaForConditionalGeneration(config).save_pretrained(tmp_path)
    make_tokenizer().save_pretrained(tmp_path)
    reference = Reference(tmp_path, family="AutoModelForImageTextToText")
    reference.assert_agrees(ask_afresh(FEW, tmp_path))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "gpu"}, "Unknown device 'gpu'"),
        ({"device": 0}, "Unknown device 0"),
        ({"device": "cuda:99"}, "finds no device 'cuda:99'"),
        ({"dtype": "bfloat"}, "did you mean 'bfloat16'"),
        ({"batch_tokens": 0}, "batch_tokens cannot be 0"),
        ({"context_length": "long"}, "context_length cannot be 'long'"),
        ({"trust_remote_code": "false"}, "give True or False"),
    ],
)
def test_bad_options(options, message, tiny):
    with pytest.raises(CaresnbError, match=message):
        load_model(tiny("llama"), **options)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("", "Unknown model"),
        ("recordd", "did you mean 'recorded'"),
        ("./not/here", "There is no folder"),
        ("~no-such-user/model", "There is no folder"),
        ("x" * 5000, "Unknown model"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_names(name, message):
    with pytest.raises(CaresnbError, match=message):
        load_model(name)


def test_remote_code_runs_only_when_trusted(tmp_path, monkeypatch):
    monkeypatch.setattr(transformers.dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "m"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    folder, trace = save_tiny_model(tmp_path / "model"), tmp_path / "ran"
    expected, identity = ask_afresh(FEW, folder), load_model(folder).identity
    assert load_model(folder, trust_remote_code=True).identity != identity
    (folder / "own.py").write_text(
        f"import transformers\nopen({str(trace)!r}, 'w').close()\n"
        "class Config(transformers.LlamaConfig):\n    model_type = 'own'\n"
        "class Network(transformers.LlamaForCausalLM):\n    config_class = Config\n"
    )
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Network"}
    edit_json(folder / "config.json", model_type="own", auto_map=classes)
    with pytest.raises(CaresnbError, match="set trust_remote_code to True"):
        load_model(folder)
    assert not trace.exists()
    trusted = load_model(folder, device="cpu", trust_remote_code=True)
    assert_same_table(ask_afresh(FEW, trusted), expected)
    assert trace.exists()
