"""The form of request that a server accepts, learnt from what it refuses."""

import re
from dataclasses import dataclass, replace
from typing import Any

from caresnb._support.hashing import digest
from caresnb.models.base import Request
from caresnb.models.endpoint.failures import Failure, Kind

GREEDY = "temperature=0"
_FEWER_LOGPROBS = {20: 5, 5: 0}
_ABOUT_THE_VALUE = re.compile(
    r"too (?:large|small|high)|at (?:most|least)|(?:less|greater) than|exceed|range|[<>]=",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Dialect:
    """The name of the output limit, the most logprobs on offer, and the settings left out.

    A temperature is dropped by value, since a server that refuses one may well take another.
    """

    limit_name: str = "max_tokens"
    top_logprobs: int = 20
    dropped: tuple[str, ...] = ()


def write_body(request: Request, dialect: Dialect) -> dict[str, Any]:
    """A request's fields. Sampling is always spelt out, because servers' defaults differ."""
    sampling = {
        "temperature": request.temperature,
        "top_p": 1,
        # One seed for all prompts would give them all the same luck.
        "seed": int(digest(request.turns, request.draw), 16) % 2**31,
    }
    body = {"messages": request.messages, dialect.limit_name: request.max_tokens}
    body |= {name: v for name, v in sampling.items() if _label(name, v) not in dialect.dropped}
    if request.by_probability and dialect.top_logprobs:
        body |= {"logprobs": True, "top_logprobs": dialect.top_logprobs}
    return body


def give_way(dialect: Dialect, body: dict[str, Any], failure: Failure) -> Dialect | None:
    """A dialect without the setting that the server objects to, or None if it names none."""
    if failure.kind is not Kind.REJECTED:
        return None
    blamed = {name for name in body if re.search(rf"\b{name}\b", failure.setting or failure.said)}
    if "max_tokens" in blamed and not _ABOUT_THE_VALUE.search(failure.said):
        return replace(dialect, limit_name="max_completion_tokens")
    # Where a server takes temperature 0, a refused temperature is the user's slip, not its habit.
    if body.get("temperature") and GREEDY not in dialect.dropped:
        blamed.discard("temperature")
    # Temperature matters most, so it goes last: some servers only refuse it beside top_p.
    for name in ("top_p", "seed", "temperature"):
        if name in blamed:
            return replace(dialect, dropped=(*dialect.dropped, _label(name, body[name])))
    return None


def fewer_logprobs(dialect: Dialect, failure: Failure) -> Dialect | None:
    """A dialect that asks for fewer logprobs or none, if they could be what was refused."""
    refused = failure.kind in (Kind.REJECTED, Kind.FORBIDDEN) or (
        failure.code >= 500 and "logprobs" in failure.said
    )
    if not (refused and dialect.top_logprobs):
        return None
    return replace(dialect, top_logprobs=_FEWER_LOGPROBS[dialect.top_logprobs])


def merge(known: Dialect, learnt: Dialect) -> Dialect:
    """One dialect with all that either gave up."""
    renamed = learnt.limit_name != Dialect.limit_name
    return Dialect(
        learnt.limit_name if renamed else known.limit_name,
        min(known.top_logprobs, learnt.top_logprobs),
        tuple(sorted({*known.dropped, *learnt.dropped})),
    )


def _label(name: str, value: Any) -> str:
    return f"temperature={value:g}" if name == "temperature" else name
