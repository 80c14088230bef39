"""Every route gives what one-at-a-time inference gives, whatever the batch."""

import numpy as np
import pytest
import transformers
from tiny_models import ARCHITECTURES, BOS, EOS, edit_json, save_tiny_model
from tiny_reference import Reference, ask_afresh, log_probabilities, network_inputs, questions

from caresnb.models.loading import load_model
from caresnb.models.local import packed, plain

# `both` is packed within the attention window or rotary range, and plain beyond it.
ROUTES = {
    "packed": ["llama", "gpt2", "qwen2", "qwen3", "mixtral"],
    "both": ["mistral", "gemma3_text", "gemma3", "longrope"],
    "plain": ["gemma2", "bloom", "mpt", "mamba", "lfm2", "t5", "bart"],
}
ROUTE_OF = {name: route for route, names in ROUTES.items() for name in names}
# About one token in eight ends a reply, so that replies have mixed lengths.
STOPS = [EOS, *range(10, 280, 8)]


@pytest.fixture
def routes_taken(monkeypatch):
    taken = set()

    def watch(module, name):
        function = getattr(module, name)
        route = module.__name__.rpartition(".")[2]
        monkeypatch.setattr(module, name, lambda *a: taken.add((route, name)) or function(*a))

    for module in (packed, plain):
        watch(module, "read_prompts")
        watch(module, "write_replies")
    return taken


def check(folder, route, routes_taken, budgets=(1, 70, 4000), **reference):
    edit_json(folder / "generation_config.json", eos_token_id=STOPS)
    models = [load_model(folder, device="cpu", batch_tokens=budget) for budget in budgets]
    tables = [ask_afresh(questions(), model) for model in models]
    Reference(folder, stops=STOPS, **reference).assert_agrees(*tables)
    names = ["packed", "plain"] if route == "both" else [route]
    assert routes_taken == {(n, work) for n in names for work in ("read_prompts", "write_replies")}
    assert models[0].describe()["packed"] == (route != "plain")


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_batches_agree_with_one_at_a_time(architecture, tmp_path, routes_taken):
    check(save_tiny_model(tmp_path, architecture), ROUTE_OF[architecture], routes_taken)


@pytest.mark.parametrize(
    ("architecture", "change"),
    [
        ("mistral", {"sliding_window": 4096}),
        ("gemma3_text", {"sliding_window": 4096}),
        ("gemma2", {"attn_logit_softcapping": None}),
        ("llama", {"rope_parameters": {"rope_type": "default", "rope_theta": 9000.0}}),
    ],
)
def test_the_models_are_sensitive_enough_to_show_a_fault(architecture, change, tiny, tmp_path):
    faulty = save_tiny_model(tmp_path, architecture, **change)
    right, wrong = (ask_afresh(questions("choice"), f) for f in (tiny(architecture), faulty))
    assert np.abs(log_probabilities(right) - log_probabilities(wrong)).max() > 0.01


@pytest.mark.parametrize("window", [92, 93, 94])
def test_prompts_at_the_edge_of_a_window(window, tmp_path):
    folder = save_tiny_model(tmp_path, "mistral", sliding_window=window)
    table = questions(count=2).assign(question=["ab", "x" * 24, "y" * 82, "z" * 90])
    asked = ask_afresh(table, folder)
    reference = Reference(folder)
    assert [len(reference.tokens(prompt)) for prompt in asked["prompt"]] == [66, 93, 86, 94]
    reference.assert_agrees(asked)


@pytest.mark.parametrize("architecture", ["longrope", "mistral", "gemma3_text"])
def test_replies_that_grow_past_a_window_or_rotary_switch(architecture, tiny):
    table = questions("open", 3).assign(question=["x" * 100, "ab" * 55, "abc" * 38])
    asked = ask_afresh(table, tiny(architecture), max_tokens=24)
    assert set(asked["status"]) == {"cut_off"}
    Reference(tiny(architecture)).assert_agrees(asked)


@pytest.mark.filterwarnings("ignore:context_length is")
def test_dynamic_rotary_scaling_does_not_remember_a_longer_prompt(tmp_path):
    rope = {"rope_type": "dynamic", "rope_theta": 10000.0, "factor": 4.0}
    folder = save_tiny_model(tmp_path, context=100, rope_parameters=rope)
    table = ask_afresh(questions("choice"), load_model(folder, device="cpu", context_length=400))
    alone = [Reference(folder).log_probabilities(table[i : i + 1]) for i in range(len(table))]
    np.testing.assert_allclose(log_probabilities(table), np.concatenate(alone), atol=1e-3)


def test_a_decoder_is_started_with_its_forced_first_token(tmp_path):
    folder = save_tiny_model(tmp_path, "bart", generation={"forced_bos_token_id": BOS})
    Reference(folder, decoder_start=[EOS, BOS]).assert_agrees(ask_afresh(questions(), folder))


@pytest.mark.parametrize("architecture", ["bloom", "lfm2", "t5"])
def test_the_plain_route_still_batches(architecture, tiny):
    model = load_model(tiny(architecture), device="cpu", batch_tokens=4000)
    for kind in ("choice", "open"):
        with network_inputs() as seen:
            ask_afresh(questions(kind), model)
        assert max(len(ids) for ids in seen) == 9


def test_a_model_that_ignores_its_mask_is_never_padded(tiny, monkeypatch):
    forward = transformers.BloomModel.forward
    monkeypatch.setattr(
        transformers.BloomModel,
        "forward",
        lambda self, *args, **options: forward(self, *args, **options | {"attention_mask": None}),
    )
    table = ask_afresh(questions(), load_model(tiny("bloom"), device="cpu", batch_tokens=4000))
    Reference(tiny("bloom")).assert_agrees(table)


EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 16}
WINDOW = {"sliding_window": 120, "layer_types": ["sliding_attention", "full_attention"]}
MAMBA = {"mamba_n_heads": 4, "mamba_d_head": 16, "mamba_d_state": 4, "mamba_chunk_size": 16}
NO_GROUPS = {"num_key_value_heads": ..., "head_dim": ...}
T5 = ARCHITECTURES["t5"][1] | {"num_hidden_layers": ..., "head_dim": ...}
BART = ARCHITECTURES["bart"][1]
SWEEP = {
    "phi": ("packed", {}),
    "phi3": ("packed", {}),
    "gemma": ("packed", {}),
    "olmo": ("packed", {}),
    "olmo2": ("packed", {}),
    "granite": ("packed", {}),
    "cohere": ("packed", {}),
    "stablelm": ("packed", {}),
    "starcoder2": ("packed", {}),
    "glm4": ("packed", {}),
    "smollm3": ("packed", {"no_rope_layer_interval": 2}),
    "gpt_neox": ("packed", NO_GROUPS),
    "gpt_bigcode": ("packed", NO_GROUPS),
    "opt": ("packed", {"ffn_dim": 64, "word_embed_proj_dim": 32}),
    "biogpt": ("packed", NO_GROUPS),
    "qwen3_moe": ("packed", EXPERTS | {"num_experts": 4}),
    "olmoe": ("packed", {"num_experts": 4, "num_experts_per_tok": 2}),
    "deepseek_v3": (
        "packed",
        EXPERTS
        | {"n_routed_experts": 4, "n_group": 1, "topk_group": 1, "first_k_dense_replace": 1}
        | {"kv_lora_rank": 8, "q_lora_rank": 8, "qk_rope_head_dim": 8, "qk_nope_head_dim": 4}
        | {"v_head_dim": 6, "num_key_value_heads": 4},
    ),
    "cohere2": ("both", WINDOW),
    "olmo3": ("both", WINDOW),
    "exaone4": ("both", WINDOW),
    "gemma3n_text": (
        "both",
        WINDOW
        | {"vocab_size_per_layer_input": 288, "hidden_size_per_layer_input": 8}
        | {"num_kv_shared_layers": 0, "laurel_rank": 4, "activation_sparsity_pattern": [0.0, 0.0]},
    ),
    "llama4_text": (
        "plain",
        {"num_local_experts": 2, "intermediate_size_mlp": 64, "attention_chunk_size": 120}
        | {"no_rope_layers": [1, 0]},
    ),
    "gpt_oss": ("plain", WINDOW | {"num_local_experts": 4, "num_experts_per_tok": 2}),
    "gptj": ("packed", {"rotary_dim": 4}),
    "gpt_neo": ("plain", {"attention_types": [[["global", "local"], 1]], "window_size": 120}),
    "falcon": ("plain", NO_GROUPS | {"alibi": True}),
    "xglm": ("plain", {"ffn_dim": 64}),
    "falcon_mamba": ("plain", {"state_size": 4}),
    "mamba2": ("plain", {"num_heads": 8, "n_groups": 1, "state_size": 4, "chunk_size": 16}),
    "rwkv": ("plain", {}),
    "jamba": (
        "plain",
        {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 2}
        | {"use_mamba_kernels": False},
    ),
    "bamba": ("plain", MAMBA | {"attn_layer_indices": [1]}),
    "recurrent_gemma": (
        "plain",
        {"block_types": ["recurrent", "attention"], "lru_width": 32, "attention_window_size": 120},
    ),
    "qwen3_next": (
        "plain",
        EXPERTS
        | {"layer_types": ["linear_attention", "full_attention"], "num_experts": 4}
        | {"linear_key_head_dim": 8, "linear_value_head_dim": 8, "linear_num_key_heads": 2}
        | {"linear_num_value_heads": 2, "shared_expert_intermediate_size": 16},
    ),
    "mt5": ("plain", T5),
    "mbart": ("plain", BART),
    "pegasus": ("plain", BART),
}


@pytest.mark.slow
@pytest.mark.parametrize("model_type", SWEEP)
def test_a_wider_sweep_of_architectures(model_type, tmp_path, routes_taken):
    route, settings = SWEEP[model_type]
    check(save_tiny_model(tmp_path, model_type, **settings), route, routes_taken, (70, 4000))
