"""`demo` and `demo:small`: real replies, played back with no weights and no network."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from typing import Any

from caresnb._support.hashing import digest
from caresnb.errors import CaresnbError, require_one_of, warn
from caresnb.models.base import Batch, Model, Reply, Request
from caresnb.models.demo.limits import MOST_QUESTIONS, is_recorded, reply_budget
from caresnb.models.demo.recordings import Entry, open_recording
from caresnb.table import Row

#: Whose replies each holds, and the number type that they were computed in.
DEMOS = {
    "demo": ("HuggingFaceTB/SmolLM3-3B", "bfloat16"),
    "demo:small": ("HuggingFaceTB/SmolLM2-135M-Instruct", "float32"),
}


class Demo(Model):
    """Has a reply to all that the default lessons ask, and to nothing else."""

    most_questions, lessons_only, is_free = MOST_QUESTIONS, True, True

    def __init__(self, name: str) -> None:
        require_one_of("demo model", name, DEMOS)
        self.name, self._source = name, DEMOS[name][0]
        self._recording = open_recording(name)
        self.identity = dict(self._recording.about)
        self.caption = f"{name} plays back replies that were recorded from {self._source}."
        warn(f"{self.caption} No model is running, so only the lessons' prompts can be asked.")

    def recorded(self, requests: Sequence[Request]) -> Batch:
        return {request: entry.reply for request, entry in self._find(requests).items()}

    def respond(self, requests: Sequence[Request]) -> Iterator[Batch]:
        found = self.recorded(requests)
        if missing := [request for request in requests if request not in found]:
            count = "This prompt was" if len(missing) == 1 else f"{len(missing)} prompts were"
            opening = textwrap.shorten(missing[0].turns[-1][1], 70, placeholder="…")
            raise CaresnbError(
                f'{count} not recorded ("{opening}"), and a new prompt needs a live model: set '
                f"model to your own, or to {DEMOS['demo:small'][0]} (270 MB). {self.name} holds "
                "replies only for the starter set, with the default probes, seed and settings."
            )
        yield found

    def holds(self, item: Row, probe: str) -> bool:
        return is_recorded(item, probe)

    def reply_budgets(self, request: Request) -> tuple[int, ...]:
        return (reply_budget(self.name, request.family),)

    def gives_probabilities(self, letters: str) -> bool:
        return True

    def image_handling(self) -> dict[str, Any]:
        raise CaresnbError(
            f"These questions have images, which need a live model: {self.name} holds replies to "
            "text only. Set model to HuggingFaceTB/SmolVLM-256M-Instruct (510 MB), or to your own."
        )

    def tokens_used(self, request: Request, reply: Reply) -> int:
        return self._find([request])[request].tokens

    def _find(self, requests: Sequence[Request]) -> dict[Request, Entry]:
        return self._recording.find(self, {each: _key(each) for each in requests})

    def __repr__(self) -> str:
        return f"<model {self.name}: recorded replies of {self._source}>"


def _key(request: Request) -> str:
    return digest(astuple(replace(request, family="")))
