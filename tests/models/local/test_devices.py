"""The choice of device and dtype, and the same numbers on a GPU where there is one."""

import numpy as np
import pytest
import torch
import transformers
from tiny_reference import Reference, ask_afresh, log_probabilities, questions

from caresnb.models.loading import load_model
from caresnb.models.local import weights

CARDS = torch.cuda.device_count()
NEEDS_CUDA = pytest.mark.skipif(not CARDS, reason="needs a GPU with CUDA")
NEEDS_MPS = pytest.mark.skipif(not torch.backends.mps.is_available(), reason="needs a GPU with MPS")
GPUS = [
    pytest.param("cuda", marks=NEEDS_CUDA),
    pytest.param("spread", marks=NEEDS_CUDA),
    pytest.param("mps", marks=NEEDS_MPS),
]


@pytest.mark.parametrize(
    ("device", "generations", "chosen"),
    [
        ("auto", [], ("cpu", "float32")),
        ("auto", [8], ("cuda", "bfloat16")),
        ("auto", [7], ("cuda", "float32")),
        ("cpu", [8], ("cpu", "float32")),
        ("cuda:1", [8, 7], ("cuda:1", "float32")),
        ("spread", [8, 7], ("spread", "float32")),
        ("spread", [8, 9], ("spread", "bfloat16")),
    ],
)
def test_auto_is_bfloat16_only_on_cards_that_have_it(
    device, generations, chosen, tiny, monkeypatch
):
    folder = tiny("llama")
    load_model(folder, device="cpu")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(generations))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(generations))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda n: (generations[n or 0], 0))
    described = load_model(folder, device=device).describe()
    assert (described["device"], described["dtype"]) == chosen


def load_with_map(monkeypatch, first, second, **options):
    """Place a tiny model as `spread` places one too large for a card, which it would not split."""
    places = dict.fromkeys(["model.embed_tokens", "model.rotary_emb", "model.layers.0"], first)
    places |= dict.fromkeys(["model.layers.1", "model.norm", "lm_head"], second)
    load = transformers.AutoModelForCausalLM.from_pretrained
    monkeypatch.setattr(
        transformers.AutoModelForCausalLM,
        "from_pretrained",
        lambda *args, **given: load(*args, **given | options | {"device_map": places}),
    )


@pytest.mark.parametrize(
    "places",
    [
        ("cpu", "disk"),
        pytest.param((0, "cpu"), marks=NEEDS_CUDA),
        pytest.param((0, 1), marks=pytest.mark.skipif(CARDS < 2, reason="needs a GPU and another")),
    ],
    ids=str,
)
def test_layers_in_several_places(places, tiny, tmp_path, monkeypatch):
    reference = Reference(tiny("mistral"))
    load_with_map(monkeypatch, *places, offload_folder=tmp_path)
    device = "cpu" if places[0] == "cpu" else "spread"
    model = load_model(tiny("mistral"), device=device, dtype="float32")
    reference.assert_agrees(ask_afresh(questions(count=4), model))
    (network,) = weights._loaded.values()
    assert set(network.hf_device_map.values()) == set(places)
    assert model.describe()["packed"]


@pytest.mark.parametrize("device", GPUS)
@pytest.mark.parametrize("architecture", ["llama", "gemma3_text", "bloom", "t5"])
def test_a_gpu_agrees_with_the_cpu(architecture, device, tiny):
    model = load_model(tiny(architecture), device=device, dtype="float32")
    Reference(tiny(architecture)).assert_agrees(ask_afresh(questions(), model))
    (network,) = weights._loaded.values()
    assert network.device.type != "cpu"


@pytest.mark.parametrize("device", GPUS)
def test_a_gpus_own_dtype_is_packed_and_close(device, tiny):
    model = load_model(tiny("llama"), device=device)
    table = ask_afresh(questions(), model, temperature=1.0)
    expected = Reference(tiny("llama")).log_probabilities(table)
    np.testing.assert_allclose(log_probabilities(table), expected, atol=0.3)
    assert model.describe()["packed"]
