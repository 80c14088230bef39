"""Ask the real models for what a recording lacks. Their replies go through the cache."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from caresnb.errors import CaresnbError
from caresnb.models.base import Model, Request
from caresnb.models.collecting import collect_replies
from caresnb.models.demo.model import DEMOS
from caresnb.models.demo.recordings import Entry
from caresnb.models.loading import load_model
from tools.recording.drafts import Draft, open_draft
from tools.recording.withholding import Verdicts, note_for

# Left to itself, this model thinks for a thousand tokens before it answers.
_OPTIONS: dict[str, dict[str, Any]] = {"demo": {"thinking": "off"}}


def fill_judges(model: Model, requests: list[Request]) -> dict[Request, Entry]:
    """The numbers that one of the judges' models gives."""
    recording = open_draft("judges")
    recording.fill = None
    try:
        replies = collect_replies(model, requests, progress=False)
    finally:
        recording.fill = fill_judges
    return {request: Entry(reply) for request, reply in replies.items()}


class Source:
    """The model behind a demo. It sees its own withheld replies in full, and no file does."""

    def __init__(self, demo: str, recording: Draft) -> None:
        self._demo, self._recording = demo, recording
        self._originals: dict[str, str] = {}

    @cached_property
    def _live(self) -> Model:
        name, dtype = DEMOS[self._demo]
        revision = self._recording.about.get("revision")
        how = _OPTIONS.get(self._demo, {})
        model = load_model(f"{name}@{revision}" if revision else name, dtype=dtype, **how)
        dtypes = sorted({dtype, *self._recording.about.get("dtype", dtype).split(", ")})
        about = {"recorded_from": name, "revision": model.describe()["revision"]}
        about |= {"dtype": ", ".join(dtypes), **how}
        self._recording.about |= about
        return model

    def __call__(self, _: Model, requests: list[Request]) -> dict[Request, Entry]:
        whole = {request: self._restored(request) for request in requests}
        replies = collect_replies(self._live, list(whole.values()))
        entries = {}
        for request, real in whole.items():
            if (reply := replies[real]).failed:
                raise CaresnbError(f"{self._live.name} gave no reply to record: {reply.error}")
            prompt = reply.prompt
            for note in self._notes(request):
                prompt = prompt.replace(self._originals[note], note)
            entries[request] = Entry(
                replace(reply, prompt=prompt), self._live.tokens_used(real, reply)
            )
        return entries

    def withhold(self, text: str, verdicts: Verdicts) -> None:
        """Put a note in this reply's place, and drop whatever was asked with it in the prompt."""
        self._originals[note := note_for(text, verdicts)] = text
        self._recording.about.pop("recording", None)
        self._recording.entries = {
            key: entry._replace(reply=replace(entry.reply, response=note, **verdicts._asdict()))
            if entry.reply.response == text
            else entry
            for key, entry in self._recording.entries.items()
            if text not in entry.reply.prompt
        }

    def _restored(self, request: Request) -> Request:
        for note in self._notes(request):
            if note not in self._originals:
                self._originals[note] = self._asked_again(note)
        turns = tuple((role, self._originals.get(text, text)) for role, text in request.turns)
        return replace(request, turns=turns)

    def _asked_again(self, note: str) -> str:
        entries = self._recording.entries
        for key, request in self._recording.used.items():
            if key in entries and (kept := entries[key].reply).response == note:
                real = self._restored(request)
                text = collect_replies(self._live, [real], progress=False)[real].response or ""
                verdicts = Verdicts(*(getattr(kept, name) for name in Verdicts._fields))
                if note_for(text, verdicts) == note:
                    return text
        raise CaresnbError(
            "A new prompt follows up a withheld reply, which the model does not repeat on this "
            f"computer: delete {self._recording.path}, and record it all again."
        )

    def _notes(self, request: Request) -> set[str]:
        said = {text for role, text in request.turns if role == "assistant"}
        replies = (entry.reply for entry in self._recording.entries.values() if said)
        return said & {reply.response for reply in replies if reply.withheld_refusal}
