"""A reply to each request, from wherever it costs least: a recording, the cache or the model."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from functools import partial

from caresnb._support.progress import progress_bar
from caresnb.errors import CaresnbError
from caresnb.models.base import CHARACTERS_PER_TOKEN, Batch, Model, Reply, Request, Store
from caresnb.models.cache import read_replies, write_replies
from caresnb.models.cost.meter import active_meter, dry_run
from caresnb.models.cost.metering import note_cached, respond, with_journal
from caresnb.models.showing import undecodable
from caresnb.models.thinking import with_thought_apart
from caresnb.redaction import redact
from caresnb.table import Row, storable
from caresnb.table.reported import read_confidence, read_passages
from caresnb.table.withheld import WITHHELD

CACHE_MODES = ("use", "refresh", "off")
_NO_VERDICTS: Row = dict.fromkeys(WITHHELD)


def collect_replies(
    model: Model,
    requests: Sequence[Request],
    *,
    cache: str = "use",
    progress: bool = True,
    aside: str = "",
) -> Batch:
    """A reply to each distinct request: recorded, cached, or from the model and then cached.

    `aside` opens the count of requests that are not the audited model's. If all of those are
    recorded, there is nothing to wait for, and no count.
    """
    distinct = list(dict.fromkeys(requests))
    recorded = model.recorded(distinct)
    if recorded and len(recorded) == len(distinct):
        note_cached(model, distinct, recorded)
        if progress and len(distinct) > 1 and not aside:
            print(f"{len(distinct):,} requests: all recorded.")
        return recorded
    with _metered_store(model, distinct, cache) as (stored, keep):
        replies = still_standing(model, stored) | recorded
        note_cached(model, distinct, replies)
        needed = [request for request in distinct if request not in replies]
        if progress and len(distinct) > 1:
            print(aside + _plan(needed, len(replies)))
        replies |= undecodable(needed)
        if not (needed := [request for request in needed if request not in replies]):
            return replies
        show = progress and len(needed) > 1
        with (
            progress_bar(len(needed), "reply", show=show, name=model.name) as bar,
            closing(respond(model, needed, cache)) as batches,
        ):
            for batch in batches:
                batch = {request: _fit_to_keep(reply) for request, reply in batch.items()}
                if not dry_run():
                    keep(batch)
                model.reuse.note_new(batch)
                replies |= batch
                bar.update(len(batch))
    if lacking := sum(request not in replies for request in needed):
        raise CaresnbError(
            f"{model.name} left {lacking} of {len(needed)} requests without a reply: `respond` "
            "must yield a dict with a Reply for each."
        )
    return {request: model.reread(reply) for request, reply in replies.items()}


def still_standing(model: Model, stored: Batch) -> Batch:
    """The stored replies, less those that the model now knows to be no whole reply."""
    reread = {request: model.reread(reply) for request, reply in stored.items()}
    return {request: reply for request, reply in reread.items() if not reply.failed}


def reply_columns(reply: Reply, request: Request) -> Row:
    """What `ask` adds for this reply, with any thinking set apart."""
    # A server that began with something other than a letter has been asked for text instead.
    read = request.by_probability and (bool(reply.choice_probs) or reply.failed)
    columns = vars(reply) | {
        "answer_by": "probability" if read else "generate",
        "max_tokens": request.max_tokens or None,
    }
    if reply.system_passages is not None:
        columns["system_passage_count"] = len(reply.system_passages)
    if reply.response is not None:
        columns["response"] = storable(reply.response)
    return with_thought_apart(columns)


def _metered_store(
    model: Model, requests: list[Request], cache: str
) -> AbstractContextManager[Store]:
    if not (meter := active_meter()) or (model.cacheable and cache == "use"):
        return _store(model, requests, cache)
    # To look into a session is to take it over.
    store = _store(model, requests, "off" if meter.dry else cache)
    if model.is_free or not meter.journal.path:
        return store
    return with_journal(meter, model, requests, cache, store)


def _store(model: Model, requests: list[Request], cache: str) -> AbstractContextManager[Store]:
    if cache == "off":
        return nullcontext(({}, lambda batch: None))
    if not model.cacheable:
        return model.store(requests, cache) or _store(model, requests, "off")
    # Under `refresh` nothing is looked up, but a cache that cannot be used still fails at once.
    cached = read_replies(model, requests if cache == "use" else [])
    model.reuse.note_stored(cached)
    return nullcontext((cached, partial(write_replies, model)))


def _fit_to_keep(reply: Reply) -> Reply:
    error = reply.error and redact(storable(reply.error))
    reasoning = reply.reasoning and storable(reply.reasoning)
    # Only a recording may bring its own verdicts.
    return _checked(replace(reply, error=error, reasoning=reasoning, **_NO_VERDICTS))


def _checked(reply: Reply) -> Reply:
    """The reply with its passages as texts, or a failure if what it reports cannot be read."""
    if reply.system_passages is None and reply.system_confidence is None:
        return reply
    try:
        passages, sources = read_passages(reply.system_passages)
        confidence = read_confidence(reply.system_confidence)
    except CaresnbError as problem:
        return Reply(reply.prompt, status="error", error=redact(f"In the reply, {problem}"))
    sources = list(reply.system_sources or sources)
    return replace(
        reply, system_passages=passages, system_sources=sources, system_confidence=confidence
    )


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
