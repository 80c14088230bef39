"""Read a checkpoint's configuration, tokenizer and weights with transformers."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import torch
import transformers

from caresnb.errors import CaresnbError
from caresnb.models.local.checkpoint import Checkpoint
from caresnb.models.local.devices import is_out_of_memory, release_memory

# The weights loaded last, so that running a notebook's cell again does not load them again.
_loaded: dict[tuple[Checkpoint, str, str], Any] = {}


def load_config(checkpoint: Checkpoint, remote_code: bool) -> Any:
    """The architecture's configuration. An adapter has its base's."""
    source = checkpoint.base or checkpoint
    with _explained(checkpoint):
        return transformers.AutoConfig.from_pretrained(
            source.location, trust_remote_code=remote_code, **source.arguments
        )


def load_tokenizer(checkpoint: Checkpoint, remote_code: bool) -> Any:
    """The tokenizer. An adapter that was saved without one uses its base's."""
    with _explained(checkpoint):
        if checkpoint.base and not _has_tokenizer(checkpoint):
            checkpoint = checkpoint.base
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            checkpoint.location, trust_remote_code=remote_code, **checkpoint.arguments
        )
    # Given no vocabulary file, transformers makes an empty tokenizer rather than an error.
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 1:
        raise CaresnbError(
            f"{checkpoint.location} has no tokenizer: save one there with save_pretrained()."
        )
    return tokenizer


def load_network(checkpoint: Checkpoint, device: str, dtype: str, remote_code: bool) -> Any:
    """The weights on their device, with any adapter merged in."""
    key = (checkpoint, device, dtype)
    if key not in _loaded:
        _loaded.clear()
        release_memory()
        with _explained(checkpoint):
            _loaded[key] = _read_network(checkpoint, device, dtype, remote_code)
    return _loaded[key]


def _read_network(checkpoint: Checkpoint, device: str, dtype: str, remote_code: bool) -> Any:
    if checkpoint.base and not find_spec("peft"):
        raise CaresnbError(f"{checkpoint.location} is an adapter: run `pip install peft` first.")
    source = checkpoint.base or checkpoint
    config = load_config(checkpoint, remote_code)
    family = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
    network, report = getattr(transformers, family).from_pretrained(
        source.location,
        dtype=getattr(torch, dtype),
        device_map="auto" if device == "spread" else device,
        trust_remote_code=remote_code,
        output_loading_info=True,
        **source.arguments,
    )
    # transformers fills absent weights with random numbers, whose answers would look real.
    if absent := sorted(report["missing_keys"]):
        raise CaresnbError(
            f"{source.location} lacks weights that a text generator needs, such as {absent[0]}: "
            "choose a complete language model."
        )
    if checkpoint.base:
        import peft

        adapted = peft.PeftModel.from_pretrained(
            network, checkpoint.location, **checkpoint.arguments
        )
        network = adapted.merge_and_unload()
    return network.eval().requires_grad_(False)


def _has_tokenizer(checkpoint: Checkpoint) -> bool:
    found = transformers.utils.cached_file(
        checkpoint.location,
        "tokenizer_config.json",
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
        **checkpoint.arguments,
    )
    return found is not None


@contextmanager
def _explained(checkpoint: Checkpoint) -> Iterator[None]:
    """Turn the library's errors into ours, and keep its progress bars out of the notebook."""
    logging = transformers.utils.logging
    previous = logging.set_tqdm_hook(
        lambda make, args, kwargs: make(*args, **kwargs | {"disable": True})
    )
    try:
        yield
    except CaresnbError:
        raise
    except Exception as error:
        if "trust_remote_code" in str(error):
            cure = "it comes with code of its own, so read that, then set trust_remote_code to True"
        elif is_out_of_memory(error):
            cure = (
                "it does not fit in memory, so try device=spread, dtype=bfloat16 or a smaller one"
            )
        else:
            cause = (str(error).splitlines() or [type(error).__name__])[0].rstrip(".")
            cure = f"check that it is a complete text-generation model ({cause})"
        raise CaresnbError(f"Cannot load {checkpoint.location}: {cure}.") from error
    finally:
        logging.set_tqdm_hook(previous)
