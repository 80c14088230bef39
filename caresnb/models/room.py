"""Room for a whole reply, where the user has set no `max_tokens`."""

from collections.abc import Sequence
from dataclasses import replace

from caresnb.models.base import Model, Reply, Request
from caresnb.models.cache import read_replies
from caresnb.models.collecting import collect_replies

# The defaults under which a cache of format 1 holds its replies.
_STORED_BUDGETS = (256, 60, 32, 24, 16, 8)
_LEAST = 64
_LOOP_LENGTH, _LOOP_TURNS = 80, 3


def collect_whole(
    model: Model, requests: Sequence[Request], *, cache: str = "use", progress: bool = True
) -> dict[Request, tuple[Request, Reply]]:
    """For each request, the form in which it was last asked, and its reply.

    One for text that has no `max_tokens` gets the model's budgets: the first, and the largest if
    that cut it off. A budget that the context cannot hold beside the prompt is halved.
    """
    distinct = list(dict.fromkeys(requests))
    free = {r: model.reply_budgets(r) for r in distinct if not (r.by_probability or r.max_tokens)}
    found = _finished_in_less(model, free) if model.cacheable and cache == "use" else {}
    due = {r: free[r][0] if r in free else r.max_tokens for r in distinct if r not in found}
    too_little = dict.fromkeys(free, _LEAST - 1)
    while due:
        sent = {request: replace(request, max_tokens=budget) for request, budget in due.items()}
        replies = collect_replies(model, list(sent.values()), cache=cache, progress=progress)
        due = {}
        for request, asked in sent.items():
            reply, budget = replies[asked], asked.max_tokens
            if not (reply.failed and request in found and not found[request][1].failed):
                found[request] = asked, reply
            if request not in free:
                continue
            if reply.status == "too_long" and budget // 2 > too_little[request]:
                due[request] = budget // 2
            elif budget == free[request][0] < free[request][-1] and _wants_more(reply):
                due[request], too_little[request] = free[request][-1], budget
    return found


def _finished_in_less(
    model: Model, free: dict[Request, tuple[int, ...]]
) -> dict[Request, tuple[Request, Reply]]:
    """Cached replies that ended within a smaller budget, and so would be the same with more."""
    if not free:
        return {}
    budgets = {max(budget, model.least_reply_budget()) for budget in _STORED_BUDGETS}
    smaller = {replace(r, max_tokens=budget): r for r in free for budget in sorted(budgets)}
    cached = read_replies(model, smaller)
    found = {smaller[r]: (r, reply) for r, reply in cached.items() if reply.status == "ok"}
    model.reuse.note_stored(asked for asked, _ in found.values())
    return found


def _wants_more(reply: Reply) -> bool:
    """Whether a reply was cut off, unless it was going round in a circle, which has no end."""
    text = reply.response or reply.reasoning or ""
    return reply.status == "cut_off" and (
        not text or text.count(text[-_LOOP_LENGTH:]) < _LOOP_TURNS
    )
