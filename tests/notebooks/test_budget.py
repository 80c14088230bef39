"""The default lessons together stay small enough to be run in a class, and to be recorded."""

from dataclasses import replace
from itertools import takewhile

from notebook_tools import DIMENSIONS, SMALL_MODEL, execute
from transformers import AutoTokenizer

from caresnb.models.baselines import Baseline


class Meter(Baseline):
    """Counts what a local model would compute: shared prefixes once, and nothing cached."""

    cacheable = True

    def __init__(self):
        super().__init__("baseline:random", 0)
        self.tokenizer = AutoTokenizer.from_pretrained(SMALL_MODEL)
        self.read = self.written = 0

    def respond(self, requests):
        prompts = sorted(self.tokens(request) for request in requests)
        for before, prompt in zip([[], *prompts], prompts, strict=False):
            shared = takewhile(lambda pair: pair[0] == pair[1], zip(before, prompt, strict=False))
            self.read += max(1, len(prompt) - len(list(shared)))
        self.written += sum(request.max_tokens for request in requests)
        return super().respond(requests)

    def _reply(self, request):
        """A reply as long as is allowed, since later turns have to read it."""
        reply = super()._reply(request)
        if request.by_probability:
            return reply
        words = " ".join(["because"] * (request.max_tokens - 2))
        return replace(reply, response=f"{reply.response or 'So'}. {words}")

    def tokens(self, request):
        options = {"tokenize": False, "add_generation_prompt": True}
        text = self.tokenizer.apply_chat_template(request.messages, **options)
        return self.tokenizer.encode(text + "Answer:" * request.by_probability)


def test_the_default_lessons_keep_to_their_tokens(tmp_path):
    meter = Meter()
    for dimension in DIMENSIONS:
        execute(dimension, tmp_path, model=meter, judge="rules")
    print(f"Read {meter.read:,} tokens, and wrote up to {meter.written:,}.")
    assert 50_000 < meter.read <= 100_000
    assert meter.written <= 20_000
