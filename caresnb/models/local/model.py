"""A transformers model, which loads its weights only when a reply is not in the cache."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from caresnb.models.base import Batch, Model, Reply, Request
from caresnb.models.local.checkpoint import locate
from caresnb.models.local.devices import choose_device, choose_dtype
from caresnb.models.local.prompting import ANSWER_CUE, Prompter

if TYPE_CHECKING:
    from caresnb.models.local.engine import Engine

_CONTEXT_NAMES = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")
_REASONING_BUDGET = 4096


class LocalModel(Model):
    """A causal or encoder-decoder language model, or an adapter on one."""

    cacheable = True

    def __init__(
        self,
        name: str,
        *,
        device: str = "auto",
        dtype: str = "auto",
        batch_tokens: int | None = None,
        context_length: int | None = None,
        trust_remote_code: bool = False,
    ) -> None:
        self._checkpoint = checkpoint = locate(name)
        # After the name is known to be good, since importing torch takes seconds.
        from caresnb.models.local.weights import load_config, load_tokenizer

        self.name = name
        self._device = choose_device(device)
        self._dtype = choose_dtype(dtype, self._device)
        self._batch_tokens, self._remote_code = batch_tokens, trust_remote_code
        config = load_config(checkpoint, trust_remote_code)
        tokenizer = load_tokenizer(checkpoint, trust_remote_code)
        self._prompter = Prompter(tokenizer, config.is_encoder_decoder)
        stated = (getattr(config.get_text_config(), name, None) for name in _CONTEXT_NAMES)
        self._context_length = context_length or next(filter(None, stated), None)
        # A revision covers the tokenizer and chat template too, as they are among its files.
        self.identity = {
            "revision": checkpoint.revision,
            "base_revision": checkpoint.base.revision if checkpoint.base else None,
            "dtype": self._dtype,
            "answer_cue": ANSWER_CUE,
            "context_length": self._context_length,
        }

    def gives_probabilities(self, letters: str) -> bool:
        return all(self._prompter.letter_tokens(letter) for letter in letters)

    def reasons(self) -> bool:
        return self._prompter.reasons

    def least_reply_budget(self) -> int:
        half = (self._context_length or 2 * _REASONING_BUDGET) // 2
        return min(_REASONING_BUDGET, half) if self.reasons() else 0

    def describe(self) -> dict[str, Any]:
        details = {
            "checkpoint": asdict(self._checkpoint),
            "device": self._device,
            "system_turn_folded": self._prompter.folds_system_turn,
        }
        if "_engine" in vars(self):
            details["batch_tokens"] = self._engine.batch_tokens
            details["packed"] = self._engine.packable_length > 0
        return super().describe() | details

    def respond(self, requests: Sequence[Request]) -> Iterator[Batch]:
        from caresnb.models.local.jobs import Job

        jobs, refused = [], {}
        for request in requests:
            prompt = self._prompter.render(request)
            tokens = self._prompter.encode(prompt)
            if cause := self._misfit(request, len(tokens)):
                refused[request] = Reply(prompt, status="too_long", error=cause)
            else:
                jobs.append(Job(request, prompt, tokens))
        if refused:
            yield refused
        if jobs:
            yield from self._engine.run(jobs)

    def _misfit(self, request: Request, length: int) -> str | None:
        reply = 0 if self._prompter.encoder_decoder else request.max_tokens
        if self._context_length is None or length + reply <= self._context_length:
            return None
        need = f"The prompt's {length} tokens" + (f" and {reply} for the reply" if reply else "")
        cure = "lower max_tokens" if length < self._context_length else "shorten the question"
        return f"{need} exceed the model's context of {self._context_length}: {cure}."

    @cached_property
    def _engine(self) -> "Engine":
        from caresnb.models.local.engine import Engine
        from caresnb.models.local.weights import load_network

        network = load_network(self._checkpoint, self._device, self._dtype, self._remote_code)
        return Engine(network, self._prompter, self._batch_tokens)
