"""Padded batches, which work for every architecture."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
import transformers

from caresnb.models.local.jobs import Job, advance

# Masked out or never read, so any token would do.
_PAD = 0


def read_prompts(
    network: Any, jobs: Sequence[Job], budget: int
) -> Iterator[tuple[list[Job], torch.Tensor]]:
    """Batches of jobs, each with the logits of the token after its prompt."""
    for batch in _batches(network, jobs, lambda size, longest: size * longest <= budget):
        yield batch, next_logits(network, [job.tokens for job in batch])


@torch.inference_mode()
def next_logits(network: Any, prompts: list[list[int]]) -> torch.Tensor:
    """The logits of the token after each prompt."""
    # Padding on the right cannot reach back, nor shift a position, in any causal model.
    inputs = _padded(network, prompts, left=False) | {"use_cache": False}
    if network.config.is_encoder_decoder:
        start = [[network.generation_config.decoder_start_token_id]] * len(prompts)
        first = torch.tensor(start, device=network.device)
        return network(**inputs, decoder_input_ids=first).logits[:, -1]
    ends = torch.tensor([len(prompt) - 1 for prompt in prompts])
    if "logits_to_keep" in inspect.signature(network.forward).parameters:
        inputs["logits_to_keep"], ends = ends.unique(return_inverse=True)
    return network(**inputs).logits[torch.arange(len(prompts)), ends]


def write_replies(
    network: Any, jobs: Sequence[Job], stops: frozenset[int], width: int
) -> Iterator[list[Job]]:
    """Batches of at most `width` jobs, with their replies written."""
    if len(jobs) > 1 and not _pads_safely(network):
        width = 1
    for batch in _batches(network, jobs, lambda size, longest: size <= width):
        _write_batch(network, batch, stops)
        yield batch


def _write_batch(network: Any, batch: list[Job], stops: frozenset[int]) -> None:
    def force_our_choice(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        tokens = torch.tensor(advance(batch, logits, stops), device=logits.device)
        return torch.full_like(logits, -torch.inf).scatter_(1, tokens[:, None], 0.0)

    def finished(tokens: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
        return torch.tensor([job.done for job in batch], device=tokens.device)

    _generate(
        network,
        [job.tokens for job in batch],
        max(job.request.max_tokens for job in batch),
        logits_processor=transformers.LogitsProcessorList([force_our_choice]),
        stopping_criteria=transformers.StoppingCriteriaList([finished]),
    )


@torch.inference_mode()
def _generate(network: Any, prompts: list[list[int]], steps: int, **hooks: Any) -> None:
    own = network.generation_config
    left = not network.config.is_encoder_decoder
    # A model's own defaults (sampling, beams, penalties) would fill every gap in ours.
    network.generation_config = transformers.GenerationConfig(
        do_sample=False,
        max_new_tokens=steps,
        pad_token_id=_PAD,
        decoder_start_token_id=own.decoder_start_token_id,
    )
    try:
        network.generate(**_padded(network, prompts, left=left), **hooks)
    finally:
        network.generation_config = own


def _pads_safely(network: Any) -> bool:
    """Whether left padding leaves a prompt's logits alone. Recurrent layers may take it in."""
    if getattr(network, "_is_stateful", False):
        return False
    seen: list[torch.Tensor] = []

    def keep(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        seen.append(logits[0].clone())
        return logits

    short, long = [5, 6, 7], list(range(8, 20))
    for prompts in ([short], [short, long]):
        _generate(network, prompts, 1, logits_processor=transformers.LogitsProcessorList([keep]))
    return agree(seen[0], seen[1], network.dtype)


def agree(first: torch.Tensor, second: torch.Tensor, dtype: torch.dtype) -> bool:
    """Whether two sets of logits differ by no more than rounding in `dtype` explains."""
    tolerance = 5e-4 if dtype == torch.float32 else 0.05 * float(first.abs().max())
    gap = first.float().log_softmax(-1) - second.float().log_softmax(-1)
    return float(gap.abs().max()) <= tolerance


def rope_switch(config: Any) -> float:
    """The length past which rotary positions are rescaled for a whole batch, if there is one."""
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        return rope.get("original_max_position_embeddings") or 0
    return config.max_position_embeddings if rope.get("rope_type") == "dynamic" else float("inf")


def _batches(
    network: Any, jobs: Sequence[Job], fits: Callable[[int, int], bool]
) -> Iterator[list[Job]]:
    """Longest first, so that a lack of memory shows at once. A batch has one reply budget."""
    switch = rope_switch(network.config.get_text_config())
    batch: list[Job] = []
    for job in sorted(jobs, key=lambda job: (-job.request.max_tokens, -len(job.tokens))):
        if batch and not (
            fits(len(batch) + 1, batch[0].span)
            and batch[0].span <= switch
            and batch[0].request.max_tokens == job.request.max_tokens
        ):
            yield batch
            batch = []
        batch.append(job)
    if batch:
        yield batch


def _padded(network: Any, prompts: list[list[int]], *, left: bool) -> dict[str, Any]:
    longest = max(map(len, prompts))

    def pad(values: list[int], filler: int) -> list[int]:
        padding = [filler] * (longest - len(values))
        return padding + values if left else values + padding

    tokens = [pad(prompt, _PAD) for prompt in prompts]
    mask = [pad([1] * len(prompt), 0) for prompt in prompts]
    return {
        "input_ids": torch.tensor(tokens, device=network.device),
        "attention_mask": torch.tensor(mask, device=network.device),
    }
