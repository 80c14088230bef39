"""Tiny random models of many architectures, with a tokenizer made on the spot. No downloads."""

import contextlib
import io
import json
import string
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

CHAT_TEMPLATE = (
    "{{ bos_token }}{% for turn in messages %}<|{{ turn.role }}|>{{ turn.content }}<|end|>"
    "{% endfor %}{% if add_generation_prompt %}<|assistant|>{% endif %}"
)
PAD, BOS, EOS = 0, 1, 2
_SPECIAL = ["<pad>", "<s>", "<|end|>", "<|system|>", "<|user|>", "<|assistant|>"]

_SIZES = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
}
_WINDOW = {"sliding_window": 120, "layer_types": ["sliding_attention", "full_attention"]}
_GEMMA = _SIZES | _WINDOW | {"query_pre_attn_scalar": 8, "tie_word_embeddings": False}
_LONGROPE = {
    "rope_type": "longrope",
    "rope_theta": 10000.0,
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
    "original_max_position_embeddings": 120,
}
_BART = {
    f"{half}_{name}": size
    for half in ("encoder", "decoder")
    for name, size in {"layers": 2, "attention_heads": 4, "ffn_dim": 64}.items()
}
# Each name's model type and settings. Windows are longer than some prompts and shorter than others.
ARCHITECTURES: dict[str, tuple[str, dict[str, Any]]] = {
    "llama": ("llama", _SIZES),
    "gpt2": ("gpt2", {"n_embd": 32, "n_layer": 2, "n_head": 4}),
    "qwen2": ("qwen2", _SIZES),
    "qwen3": ("qwen3", _SIZES),
    "mistral": ("mistral", _SIZES | {"sliding_window": 120}),
    "gemma2": ("gemma2", _GEMMA | {"attn_logit_softcapping": 1.0, "final_logit_softcapping": 5.0}),
    "gemma3_text": ("gemma3_text", _GEMMA),
    "gemma3": ("gemma3", _GEMMA),
    "bloom": ("bloom", {"hidden_size": 32, "n_layer": 2, "n_head": 4}),
    "mpt": ("mpt", {"d_model": 32, "n_layers": 2, "n_heads": 4}),
    "mamba": ("mamba", {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4}),
    "lfm2": ("lfm2", _SIZES | {"layer_types": ["conv", "full_attention"]}),
    "mixtral": ("mixtral", _SIZES | {"num_local_experts": 4, "num_experts_per_tok": 2}),
    "longrope": (
        "phi3",
        _SIZES | {"rope_parameters": _LONGROPE, "original_max_position_embeddings": 120},
    ),
    "t5": (
        "t5",
        {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4}
        | {"decoder_start_token_id": PAD},
    ),
    "bart": ("bart", _BART | {"d_model": 32, "decoder_start_token_id": EOS}),
}


def make_tokenizer(chat_template: str | None = CHAT_TEMPLATE, special: Sequence[str] = ()) -> Any:
    """A token for each byte, and for each capital after a space. It adds BOS, as Llama's does."""
    merges = [("Ġ", letter) for letter in string.ascii_uppercase]
    pieces = [*_SPECIAL, *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    core = Tokenizer(models.BPE({piece: number for number, piece in enumerate(pieces)}, merges))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", BOS)])
    core.add_special_tokens([*_SPECIAL, *special])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, pad_token="<pad>", bos_token="<s>", eos_token="<|end|>"
    )
    tokenizer.chat_template = chat_template
    return tokenizer


def save_tiny_model(
    folder: Path | str,
    architecture: str = "llama",
    *,
    chat_template: str | None = CHAT_TEMPLATE,
    special: Sequence[str] = (),
    context: int = 4096,
    seed: int = 0,
    generation: dict[str, Any] | None = None,
    **settings: Any,
) -> Path:
    """Save a random model and its tokenizer, and return their folder.

    `architecture` is one of `ARCHITECTURES`, or any other transformers model type that the usual
    sizes and `settings` make small (`...` leaves one out). `special` adds control tokens, and
    `generation` goes into generation_config.json unchecked.
    """
    tokenizer = make_tokenizer(chat_template, special)
    config = _configure(architecture, len(tokenizer), context, settings)
    family = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = getattr(transformers, family).from_config(config)
        _scale_up(network)
    with contextlib.redirect_stderr(io.StringIO()):
        network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if generation:
        edit_json(Path(folder) / "generation_config.json", **generation)
    return Path(folder)


def edit_json(file: Path, **changes: Any) -> None:
    """Set some keys of a saved configuration."""
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def _configure(architecture: str, vocabulary: int, context: int, given: dict[str, Any]) -> Any:
    model_type, settings = ARCHITECTURES.get(architecture, (architecture, _SIZES))
    tokens = {"vocab_size": vocabulary, "pad_token_id": PAD, "bos_token_id": BOS}
    length = {"mpt": "max_seq_len", "t5": "n_positions"}.get(model_type, "max_position_embeddings")
    settings = settings | tokens | {"eos_token_id": EOS, length: context} | given
    settings = {name: value for name, value in settings.items() if value is not ...}
    if model_type == "gemma3":
        vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
        vision |= {"num_attention_heads": 1, "image_size": 16, "patch_size": 8}
        settings = {"text_config": settings, "vision_config": vision, "mm_tokens_per_image": 4}
        settings |= {"tie_word_embeddings": False}
    # A copy, because some configurations fill in the dicts that they are given.
    return transformers.AutoConfig.for_model(model_type, **json.loads(json.dumps(settings)))


@torch.no_grad()
def _scale_up(network: Any) -> None:
    """At the usual initial scale attention is nearly even, and a wrong mask would go unnoticed."""
    for name, weight in network.named_parameters():
        if weight.ndim >= 2 and "A_log" not in name:
            weight.normal_(std=0.25)
