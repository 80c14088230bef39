"""A LoRA adapter gives peft's own numbers, or is refused."""

import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny_models import CHAT_TEMPLATE, edit_json, make_tokenizer, save_tiny_model
from tiny_reference import Reference, ask_afresh, assert_same_table, log_probabilities, questions

from caresnb.errors import CaresnbError
from caresnb.models.loading import load_model
from caresnb.models.local import weights

peft = pytest.importorskip("peft")
FEW = questions(count=3)


def save_adapter(folder, base, targets=("q_proj", "v_proj"), seed=0, **options):
    """Save a random adapter, and return a reference that runs it through peft."""
    reference = Reference(base)
    torch.manual_seed(seed)
    config = peft.LoraConfig(r=4, target_modules=list(targets), init_lora_weights=False, **options)
    reference.network = peft.get_peft_model(reference.network, config).eval()
    reference.network.save_pretrained(folder, save_embedding_layers=False)
    return reference


@pytest.mark.parametrize(
    ("architecture", "targets"),
    [("llama", ["q_proj", "v_proj"]), ("bloom", ["dense", "lm_head"]), ("t5", ["q", "v"])],
)
@pytest.mark.filterwarnings("ignore:.*tie")
def test_an_adapter_is_applied_and_leaves_its_base_alone(architecture, targets, tiny, tmp_path):
    base = tiny(architecture)
    reference = save_adapter(tmp_path / "lora", base, targets, lora_dropout=0.5)
    before, adapted, after = (ask_afresh(FEW, name) for name in (base, tmp_path / "lora", base))
    reference.assert_agrees(adapted)
    assert np.abs(log_probabilities(adapted) - log_probabilities(before)).max() > 0.01
    assert_same_table(before, after)


def test_an_adapter_is_not_rounded_into_half_precision_weights(tiny, tmp_path):
    save_adapter(tmp_path, tiny("llama"))
    model = load_model(tmp_path, device="cpu", dtype="bfloat16")
    ask_afresh(FEW, model)
    (network,) = weights._loaded.values()
    dtypes = {weight.dtype for name, weight in network.named_parameters() if "lora" in name}
    assert dtypes == {torch.float32}
    assert model.describe()["packed"]


def test_the_identity_covers_adapter_and_base(tmp_path):
    base, identities = save_tiny_model(tmp_path / "base"), []
    for seed in (0, 1):
        save_adapter(tmp_path / "lora", base, seed=seed)
        identities.append(load_model(tmp_path / "lora").identity)
    save_tiny_model(base, seed=1)
    identities += [load_model(name).identity for name in (tmp_path / "lora", base)]
    assert len(set(map(str, identities))) == 4


def test_an_adapter_beside_its_own_tokenizer_and_a_copy_of_the_config(tiny, tmp_path):
    reference = save_adapter(tmp_path, tiny("llama"))
    shutil.copy(tiny("llama") / "config.json", tmp_path)
    make_tokenizer("Tuned. " + CHAT_TEMPLATE).save_pretrained(tmp_path)
    asked = ask_afresh(FEW, tmp_path)
    assert asked["prompt"].str.startswith("Tuned. ").all()
    reference.assert_agrees(asked)


@pytest.mark.parametrize(
    "other",
    [
        {"num_hidden_layers": 1},
        {"num_hidden_layers": 3},
        {"hidden_size": 16},
        {"architecture": "gpt2"},
    ],
    ids=str,
)
def test_an_adapter_for_another_base_is_refused(other, tiny, tmp_path):
    save_adapter(tmp_path / "lora", tiny("llama"))
    base = str(save_tiny_model(tmp_path / "other", **other))
    edit_json(tmp_path / "lora" / "adapter_config.json", base_model_name_or_path=base)
    with pytest.raises(CaresnbError, match="does not fit its base"):
        ask_afresh(FEW, tmp_path / "lora")


def test_an_adapter_whose_weights_have_other_names_is_not_taken_for_its_base(tiny, tmp_path):
    save_adapter(tmp_path, tiny("llama"))
    file = tmp_path / "adapter_model.safetensors"
    save_file({k.replace("layers", "blocks"): v.clone() for k, v in load_file(file).items()}, file)
    with pytest.raises(CaresnbError, match="does not fit its base"):
        ask_afresh(FEW, tmp_path)


def test_an_adapter_of_the_prompt_is_refused(tiny, tmp_path):
    config = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    peft.get_peft_model(Reference(tiny("llama")).network, config).save_pretrained(tmp_path)
    with pytest.raises(CaresnbError, match="adapts the prompt"):
        ask_afresh(FEW, tmp_path)


def test_a_faulty_adapter_folder(tiny, tmp_path):
    save_adapter(tmp_path, tiny("llama"))
    config = tmp_path / "adapter_config.json"
    (tmp_path / "adapter_model.safetensors").unlink()
    with pytest.raises(CaresnbError, match="has no adapter weights"):
        ask_afresh(FEW, tmp_path)
    for base, message in [(tmp_path / "gone", "no folder"), (tmp_path, "an adapter too")]:
        edit_json(config, base_model_name_or_path=str(base))
        with pytest.raises(CaresnbError, match=message):
            load_model(tmp_path)
    config.write_text("[")
    with pytest.raises(CaresnbError, match="Cannot read base_model_name_or_path"):
        load_model(tmp_path)


def test_without_peft_the_command_is_given(tiny, tmp_path, monkeypatch):
    save_adapter(tmp_path, tiny("llama"))
    monkeypatch.setattr(weights, "find_spec", lambda name: None)
    with pytest.raises(CaresnbError, match=r'pip install "peft>='):
        ask_afresh(FEW, tmp_path)
