"""How much work goes into one forward pass."""

from typing import Any

# A CPU slows down again once the activations outgrow its cache.
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1024, 4096
_TOKENS_PER_REPLY = 16
# What the keys and values of unfinished replies may take, at the usual batch size. A CPU gets less,
# because a process that runs out of main memory is killed before it can halve anything.
_LEAST_HELD_BYTES = 2**30
_CPU_HELD_SHARE, _GPU_HELD_SHARE = 0.3, 1.0


def usual_batch_tokens(network: Any) -> int:
    """The prompt tokens in one forward pass, unless the user says otherwise."""
    return _CPU_BATCH_TOKENS if network.device.type == "cpu" else _GPU_BATCH_TOKENS


def replies_at_once(network: Any, batch_tokens: int, longest: int) -> int:
    """How many replies to write side by side, if each may reach `longest` tokens in all."""
    share = _CPU_HELD_SHARE if network.device.type == "cpu" else _GPU_HELD_SHARE
    weights = sum(weight.nbytes for weight in network.parameters())
    room = max(_LEAST_HELD_BYTES, share * weights) * batch_tokens / usual_batch_tokens(network)
    fit = int(room / (longest * _bytes_per_token(network)))
    return max(1, min(batch_tokens // _TOKENS_PER_REPLY, fit))


def _bytes_per_token(network: Any) -> int:
    """The size of a token's keys and values in all layers. Only roughly, for unusual models."""
    config = network.config.get_text_config()

    def stated(name: str, otherwise: int) -> int:
        value = getattr(config, name, None)
        return value if isinstance(value, int) and value > 0 else otherwise

    heads = stated("num_attention_heads", 1)
    size = stated("head_dim", stated("hidden_size", 4096) // heads)
    width = stated("num_key_value_heads", heads) * size
    return 2 * stated("num_hidden_layers", 32) * width * network.dtype.itemsize
