"""A reply to each request, from wherever it costs least: a recording, the cache or the model."""

from collections.abc import Sequence

from caresnb.models.base import CHARACTERS_PER_TOKEN, Batch, Model, Request
from caresnb.models.cache import read_replies, write_replies
from caresnb.models.showing import undecodable
from caresnb.progress import progress_bar

CACHE_MODES = ("use", "refresh", "off")


def collect_replies(
    model: Model, requests: Sequence[Request], *, cache: str = "use", progress: bool = True
) -> Batch:
    """A reply to each distinct request: recorded, cached, or from the model and then cached."""
    distinct = list(dict.fromkeys(requests))
    recorded = model.recorded(distinct)
    if recorded and len(recorded) == len(distinct):
        if progress and len(distinct) > 1:
            print(f"{len(distinct):,} requests: all recorded.")
        return recorded
    keep = model.cacheable and cache != "off"
    # Under `refresh` nothing is looked up, but a cache that cannot be used still fails at once.
    replies = read_replies(model, distinct if cache == "use" else []) if keep else {}
    replies |= recorded
    needed = [request for request in distinct if request not in replies]
    if progress and len(distinct) > 1:
        print(_plan(needed, len(replies)))
    replies |= undecodable(needed)
    if not (needed := [request for request in needed if request not in replies]):
        return replies
    with progress_bar(len(needed), "reply", show=progress and len(needed) > 1) as bar:
        for batch in model.respond(needed):
            if keep:
                write_replies(model, batch)
            replies |= batch
            bar.update(len(batch))
    return replies


def _plan(needed: list[Request], cached: int) -> str:
    counts = f"{len(needed) + cached:,} requests: {cached:,} cached, {len(needed):,} to ask"
    if not needed:
        return f"{counts}."
    read = sum(len(request.transcript) for request in needed) // CHARACTERS_PER_TOKEN
    write = sum(request.max_tokens for request in needed)
    writing = f" and up to {write:,} to write" if write else ""
    images = len({picture for request in needed for picture in request.images})
    looking = f"{images:,} images, " if images else ""
    return f"{counts} ({looking}roughly {read:,} tokens to read{writing})."
