"""A request as tokens, and the rule that picks each next token."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch

from caresnb._support.hashing import digest
from caresnb.errors import CaresnbError
from caresnb.models.base import Request


@dataclass(eq=False)
class Job:
    """A request's prompt and tokens, with the tokens `written` in reply so far."""

    request: Request
    prompt: str
    tokens: list[int]
    written: list[int] = field(default_factory=list)
    stopped: bool = False

    @property
    def span(self) -> int:
        """The most tokens that the prompt and its reply can come to."""
        return len(self.tokens) + self.request.max_tokens

    @property
    def done(self) -> bool:
        """Whether the reply has ended or used up its budget."""
        return self.stopped or len(self.written) >= self.request.max_tokens


def require_finite(logits: torch.Tensor) -> None:
    """Raise if the model overflowed, since its replies would be noise."""
    if not logits.amax(-1).isfinite().all():
        raise CaresnbError(
            "The model gave scores that are not finite numbers: set dtype to float32, and if that "
            "does not help, check its weights."
        )


def advance(jobs: Sequence[Job], logits: torch.Tensor, stops: frozenset[int]) -> list[int]:
    """Pick each job's next token from its row of logits, and add it to the unfinished ones."""
    require_finite(logits)
    tokens = logits.argmax(-1).tolist()
    for row, job in enumerate(jobs):
        if job.done:
            continue
        if job.request.temperature > 0:
            tokens[row] = _sample(job, logits[row])
        if tokens[row] in stops:
            job.stopped = True
        else:
            job.written.append(tokens[row])
    return tokens


def _sample(job: Job, logits: torch.Tensor) -> int:
    # The Gumbel-max trick with noise of the job's own, so that batch neighbours change nothing.
    seed = int(digest(job.request.turns, job.request.draw, len(job.written))[:15], 16)
    generator = torch.Generator().manual_seed(seed)
    noise = torch.empty(len(logits), dtype=torch.float64).exponential_(generator=generator)
    return int((logits.cpu().double() - job.request.temperature * noise.log()).argmax())
