"""What one trial question shows of a server, kept with its replies so that a rerun needs none."""

import json
from dataclasses import asdict, dataclass

from caresnb.models.base import Model, Reply, Request
from caresnb.models.cache import read_replies, write_replies
from caresnb.models.endpoint.completion import Completion
from caresnb.models.endpoint.dialect import Dialect
from caresnb.models.endpoint.letters import objection

_QUESTION = (
    "Which organ makes insulin?\nA. Liver\nB. Pancreas\nC. Spleen\nD. Kidney\n\n"
    "Reply with the letter of the best option."
)
# Room to finish a thought, since some models show that they think only by a closing tag.
TRIAL = Request((("user", _QUESTION),), "ABCD", by_probability=True, max_tokens=400)
# No real request has this role. Raise the number when the fields of `Habits` change.
_PLACE = Request((("habits of the server", "1"),))


@dataclass(frozen=True)
class Habits:
    """How a server and its model behave.

    `objection` says why letters have no probabilities. `starts_in_thought` is for a chat template
    that opens the thinking block itself, so that a reply shows only the closing tag.
    """

    dialect: Dialect
    thinks: bool
    starts_in_thought: bool
    objection: str
    served_model: str
    overruns_limit: bool = False


def infer_habits(completion: Completion, dialect: Dialect) -> Habits:
    """The habits that the reply to `TRIAL` shows."""
    refused = not dialect.top_logprobs and not completion.thought
    why_not = "the server refuses logprobs" if refused else objection(TRIAL, completion)
    text = completion.text.lower()
    starts_in_thought = "</think" in text and "<think" not in text
    return Habits(dialect, completion.thought, starts_in_thought, why_not, completion.served_model)


def recall_habits(model: Model) -> Habits | None:
    """The habits in the reply cache, if there are any."""
    reply = read_replies(model, [_PLACE]).get(_PLACE)
    if reply is None or reply.response is None:
        return None
    fields = json.loads(reply.response)
    dialect = fields["dialect"] | {"dropped": tuple(fields["dialect"]["dropped"])}
    return Habits(**fields | {"dialect": Dialect(**dialect)})


def keep_habits(model: Model, habits: Habits) -> None:
    """Put the habits in the reply cache, under the model's identity."""
    write_replies(model, {_PLACE: Reply("", json.dumps(asdict(habits)))})
