"""A reply as the columns of its row."""

from caresnb._support.reasoning import split_reasoning
from caresnb.models.base import Reply, Request
from caresnb.table import Row, storable


def reply_columns(reply: Reply, request: Request) -> Row:
    """What `ask` adds for this reply, with any thinking set apart."""
    # A server that began with something other than a letter has been asked for text instead.
    read = request.by_probability and (bool(reply.choice_probs) or reply.failed)
    columns = vars(reply) | {
        "answer_by": "probability" if read else "generate",
        "max_tokens": request.max_tokens or None,
    }
    if reply.response is not None:
        thought, columns["response"], unclosed = split_reasoning(storable(reply.response))
        columns["reasoning"] = reply.reasoning or thought or None
        if unclosed:
            columns["status"] = "cut_off"
    return columns
