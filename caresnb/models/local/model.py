"""A transformers model, which loads its weights only when a reply is not in the cache."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from caresnb.checks import check_count
from caresnb.errors import CaresnbError, require_one_of, warn
from caresnb.models.base import Batch, Model, Reply, Request
from caresnb.models.local.checkpoint import locate
from caresnb.models.local.devices import DTYPES, check_device, choose_device, choose_dtype
from caresnb.models.local.prompting import ANSWER_CUE
from caresnb.models.local.setup import METHOD_VERSION, Setup

if TYPE_CHECKING:
    from caresnb.models.local.engine import Engine
    from caresnb.models.local.jobs import Job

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
        _check_options(device, dtype, batch_tokens, context_length, trust_remote_code)
        checkpoint = locate(name)
        # After the name is known to be good, since importing torch takes seconds.
        from caresnb.models.local.weights import load_config, load_prompter

        self.name = name
        self._prompter = load_prompter(checkpoint, trust_remote_code)
        config = load_config(checkpoint, trust_remote_code)
        self._context_length = _context_length(config, context_length)
        device, dtype = self._place(device, dtype)
        budget = int(batch_tokens) if batch_tokens else None
        self._setup = Setup(checkpoint, device, dtype, trust_remote_code, budget)
        # A revision covers the tokenizer and chat template too, as they are among its files.
        self.identity = {
            "revision": checkpoint.revision,
            "base_revision": checkpoint.base.revision if checkpoint.base else None,
            "dtype": dtype,
            "remote_code": trust_remote_code,
            "answer_cue": ANSWER_CUE,
            "context_length": self._context_length,
            "method_version": METHOD_VERSION,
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
            "checkpoint": asdict(self._setup.checkpoint),
            "device": self._setup.device,
            "has_system_role": self._prompter.has_system_role,
        }
        batching = self._engine.describe() if "_engine" in vars(self) else {}
        return super().describe() | details | batching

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
            yield from self._run(jobs)

    def _place(self, device: str, dtype: str) -> tuple[str, str]:
        """The device and dtype that `auto` stands for where the weights will run."""
        device = choose_device(device)
        return device, choose_dtype(dtype, device)

    def _run(self, jobs: list["Job"]) -> Iterator[Batch]:
        return self._engine.run(jobs)

    def _misfit(self, request: Request, length: int) -> str | None:
        context, reply = self._context_length, request.max_tokens
        if context is None:
            return None
        if length > context or (length == context and reply and not self._prompter.encoder_decoder):
            need, cure = f"The prompt's {length} tokens", "shorten the question"
        elif self._prompter.encoder_decoder:
            # The decoder has a context of its own, where one or two tokens start each reply.
            if reply < context:
                return None
            need, cure = f"The reply's {reply} tokens", "lower max_tokens"
        elif length + reply > context:
            need, cure = f"The prompt's {length} tokens and {reply} more", "lower max_tokens"
        else:
            return None
        return f"{need} do not fit the model's context of {context}: {cure}."

    @cached_property
    def _engine(self) -> "Engine":
        from caresnb.models.local.engine import Engine

        return Engine(self._setup, self._prompter)


def _check_options(
    device: str, dtype: str, batch_tokens: int | None, context: int | None, remote_code: bool
) -> None:
    check_device(device)
    require_one_of("dtype", dtype, DTYPES)
    check_count("batch_tokens", batch_tokens)
    check_count("context_length", context)
    # The text "false" would count as true, and run a stranger's code.
    if not isinstance(remote_code, bool):
        raise CaresnbError(f"trust_remote_code cannot be {remote_code!r}: give True or False.")


def _context_length(config: Any, given: int | None) -> int | None:
    values = (getattr(config.get_text_config(), name, None) for name in _CONTEXT_NAMES)
    stated = next((value for value in values if value and value > 0), None)
    if given and stated and given > stated:
        warn(
            f"context_length is {given}, but the model states {stated}: it may answer longer "
            "prompts worse, or not at all."
        )
    return int(given) if given else stated
