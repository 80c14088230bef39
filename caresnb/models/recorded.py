"""Replies that were collected elsewhere and came with the questions."""

from collections.abc import Iterator, Sequence

from caresnb.errors import CaresnbError
from caresnb.models.base import Batch, Model, Reply, Request
from caresnb.table import Row


class Recorded(Model):
    """Reads each clean row's reply from the row itself. It can answer nothing new."""

    name = "recorded"

    def respond(self, requests: Sequence[Request]) -> Iterator[Batch]:
        raise CaresnbError("Recorded replies cannot answer a new prompt: choose a live model.")


def recorded_reply(row: Row) -> Reply:
    """The reply stored in a row. The prompt behind it is unknown, so the question stands in."""
    if row["probe"] != "clean":
        cause = "This variant needs a live model: only the unchanged question has a recorded reply."
        return Reply(row["question"], status="error", error=cause)
    if row["recorded_response"] is None:
        return Reply(row["question"], status="error", error="The response cell is blank.")
    probabilities = row.get("recorded_probs") or ()
    return Reply(row["question"], row["recorded_response"], choice_probs=probabilities)
