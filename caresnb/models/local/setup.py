"""All that it takes to load the same network again, in this process or another."""

from dataclasses import dataclass

from caresnb.models.local.checkpoint import Checkpoint

#: Part of the cache key. Raise it with any change to this package that can alter a reply.
METHOD_VERSION = 2


@dataclass(frozen=True)
class Setup:
    """A checkpoint, and how to run it."""

    checkpoint: Checkpoint
    device: str
    dtype: str
    remote_code: bool
    batch_tokens: int | None
