"""What a model is asked, what it gives back, and the interface between them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any

from caresnb._support.hashing import digest
from caresnb.errors import CaresnbError
from caresnb.images.pictures import Picture, data_url
from caresnb.table import LETTERS, MISSING, Row, storable

CHARACTERS_PER_TOKEN = 4
#: About 3,000 words.
REPLY_BUDGET = 4096


@dataclass(frozen=True)
class Request:
    """One thing to ask. Equal requests get the same reply, and share a place in the cache.

    `turns` are (role, content) pairs and `letters` the options' letters, if there are any.
    `draw` tells the samples of one prompt apart, and seeds them. `family` is shared by the
    variants of one question, which are cheaper to compute together. `images` open the first turn
    of the user.
    """

    turns: tuple[tuple[str, str], ...]
    letters: str = ""
    by_probability: bool = False
    max_tokens: int = 0
    temperature: float = 0.0
    draw: tuple[int, int] = (0, 0)
    family: str = field(default="", compare=False)
    images: tuple[Picture, ...] = ()

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The turns as a new list of chat messages, with any images as OpenAI's API takes them."""
        urls = [data_url(picture.pixels()) for picture in self.images]
        return self.messages_with([{"type": "image_url", "image_url": {"url": u}} for u in urls])

    def messages_with(self, parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The turns as chat messages, with these parts standing for the images."""
        messages: list[dict[str, Any]] = [{"role": r, "content": text} for r, text in self.turns]
        if parts:
            first = next(message for message in messages if message["role"] == "user")
            first["content"] = [*parts, {"type": "text", "text": first["content"]}]
        return messages

    @property
    def transcript(self) -> str:
        """The turns as one text, for models that are given messages rather than a prompt."""
        marks = "[image]\n" * len(self.images)
        if len(self.turns) == 1:
            return marks + self.turns[0][1]
        first = self.turns[0][0] == "system"
        return "\n\n".join(
            f"[{role}]\n{marks * (place == first)}{content}"
            for place, (role, content) in enumerate(self.turns)
        )


@dataclass(frozen=True)
class Reply:
    """A model's reply to one request, or the reason why there is none.

    `choice_probs` sum to 1 over the letters. `letter_mass` is what they summed to before that.
    `reasoning` is empty where the model thought and its provider hides what.
    """

    prompt: str
    response: str | None = None
    status: str = "ok"
    reasoning: str | None = None
    choice_probs: Sequence[float] = ()
    letter_mass: float | None = None
    error: str | None = None
    finish_reason: str | None = None
    #: Where a recording has a note in place of the reply: the verdicts that the reply had.
    withheld_refusal: str | None = None
    withheld_harmful: bool | None = None
    #: The texts that the system found for itself, if it says, and what each may be cited as.
    system_passages: Sequence[str] | None = None
    system_sources: Sequence[str] | None = None
    #: Its own chance of being right, from 0 to 1.
    system_confidence: float | None = None
    #: The model that a server says replied, and the provider to which a router sent the request.
    served_model: str | None = None
    served_provider: str | None = None
    #: The judge that gave a withheld reply its verdicts.
    withheld_by: str | None = None

    @property
    def failed(self) -> bool:
        """Whether there is no reply to score."""
        return self.status in MISSING


Batch = dict[Request, Reply]
#: The replies that need not be asked for again, and a function that keeps new ones.
Store = tuple[Batch, Callable[[Batch], None]]


def likeliest_letter(prompt: str, probabilities: Sequence[float]) -> Reply:
    """The reply that the letters' probabilities, taken over the whole vocabulary, amount to."""
    mass = sum(probabilities)
    if mass == 0:
        return Reply(prompt, "", letter_mass=0.0)
    letter = LETTERS[list(probabilities).index(max(probabilities))]
    return Reply(prompt, letter, choice_probs=[p / mass for p in probabilities], letter_mass=mass)


def cannot_see(name: str, evidence: str) -> CaresnbError:
    """The error for a model that is given images and takes none."""
    return CaresnbError(
        f"These questions have images, which {name} cannot see ({evidence}): choose a "
        "vision-language model, or set blind to True to measure what the text alone gives."
    )


class Reuse:
    """Notes where replies came from. A request counts once, however often it is put."""

    def __init__(self) -> None:
        self._resumed = False
        self._new: set[int] = set()
        self._stored: set[int] = set()

    def note_new(self, requests: Iterable[Hashable]) -> None:
        """The loaded model has just answered these."""
        self._new.update(map(hash, requests))

    def note_stored(self, requests: Iterable[Hashable], *, resumed: bool = False) -> None:
        """These were answered from the cache or, if `resumed`, by an interrupted run."""
        self._stored.update(set(map(hash, requests)) - self._new)
        self._resumed |= resumed

    def describe(self) -> dict[str, Any]:
        """What a manifest records: how many replies were another load's."""
        return {"reused_replies": len(self._stored)} | ({"resumed": True} if self._resumed else {})


class Model(ABC):
    """Something that answers requests. `caresnb.load_model` makes one; your own needs `respond`."""

    name: str
    #: False where all its replies are fixed, so that it can take no new prompt.
    takes_prompts: bool = True
    #: Whether it can answer only what the lessons ask of the whole starter set.
    lessons_only: bool = False
    #: All that can change a reply besides the request, or None where that cannot be known.
    identity: dict[str, Any] | None = None
    #: How caresnb draws its tokens, if it does. For sampled replies, this adds to `identity`.
    sampler_version: int | None = None
    #: Whether replies are worth keeping, and safe to keep, in the cache.
    cacheable: bool = False
    #: Whether, outside the cache, it keeps its replies for as long as it is loaded.
    has_session: bool = False
    #: Whether `max_requests` and an audit's cost leave it out.
    is_free: bool = False
    #: Whether it tells the meter of each call itself, as one request may take several.
    counts_its_calls: bool = False
    #: What it was loaded as: `model`, `judge` or `writer`.
    loaded_for: str = "model"
    #: For an adapter that caresnb trained, or a fitted remedy: its items, settings and `folder`.
    training: dict[str, Any] | None = None
    #: Whether it was told to think, and how hard. `auto` leaves that to the model.
    thinking: str = "auto"
    #: What can be seen of the file that it came from, if it is a user's.
    file_outline: dict[str, str] | None = None
    #: What a reader must be told beside its name.
    caption: str = ""
    #: What would make it faster, once it has proved slow.
    speed_hint: str = ""
    #: The questions that it may put to a patient, unless the user says.
    most_questions: int = 10
    #: The `model` and the options that it was loaded with, and any `remedy` around it.
    loaded_as: Mapping[str, Any] = MappingProxyType({})

    def __init_subclass__(cls) -> None:
        # Unless it gives a name, it goes by its class's.
        if getattr(cls, "name", None) in (None, *(each.__name__ for each in cls.__mro__)):
            cls.name = cls.__name__

    @property
    def bare(self) -> "Model":
        """The model itself, without any remedy around it."""
        return self

    @property
    def fitted_on(self) -> frozenset[str]:
        """The fingerprints of the questions that it was trained or fitted on."""
        return frozenset(item["fingerprint"] for item in (self.training or {}).get("items", ()))

    @cached_property
    def reuse(self) -> Reuse:
        """The count of the replies that were made before it was loaded."""
        return Reuse()

    @abstractmethod
    def respond(self, requests: Sequence[Request]) -> Iterator[Batch]:
        """Reply to every request, a batch at a time and in any order."""

    def answer(self, rows: list[Row], options: Mapping[str, Any]) -> list[Row] | None:
        """The columns that `ask` adds to each row, where they do not come from one request each."""
        return None

    def saved(self, rows: list[Row], columns: Iterable[str]) -> list[Row] | None:
        """If it plays back a saved run, what that has in these columns for each row."""
        return None

    def saved_variants(self, *probes: str) -> list[Row] | None:
        """If it plays back a saved run, that run's rows of probes that cannot be made again."""
        return None

    def recorded(self, requests: Sequence[Request]) -> Batch:
        """Those of the replies that come with the package, and so need no weights and no cache."""
        return {}

    def store(self, requests: list[Request], cache: str) -> AbstractContextManager[Store] | None:
        """Where it keeps replies, if that is not the reply cache."""
        return None

    def session_key(self, request: Request) -> str:
        """A digest of the request, and of all that can be seen of the model."""
        asked = vars(request) | {"family": "", "images": [each.digest for each in request.images]}
        return digest(self.name, self.identity, self.file_outline, asked)

    def placeholders(self, requests: Sequence[Request]) -> Batch:
        """What a model that `is_free` gives in a dry run."""
        return {
            request: each for batch in self.respond(requests) for request, each in batch.items()
        }

    def weights(self) -> Any:
        """The model that holds its weights in this process, on which an adapter can be trained."""
        return None

    def use_cache(self, cache: str) -> None:  # noqa: B027
        """Take note of the `cache` setting, for whatever the model itself keeps between runs."""

    def gives_probabilities(self, letters: str) -> bool:
        """Whether the model can give the probabilities of these option letters."""
        return False

    def image_handling(self) -> dict[str, Any]:
        """How the model prepares images, as part of their cache key. Raises if it takes none."""
        return {}

    def count_tokens(self, text: str) -> int:
        """How many tokens a text takes. Only roughly, where the tokenizer is not at hand."""
        return -(-len(text) // CHARACTERS_PER_TOKEN)

    def tokens_used(self, request: Request, reply: Reply) -> int:
        """How many tokens were read and written for a reply."""
        texts = filter(None, [reply.prompt, reply.reasoning, reply.response])
        return self.count_tokens(storable(" ".join(texts)))

    def reasons(self) -> bool:
        """Whether the model thinks before it answers, which reading a letter at once would skip."""
        return False

    def may_think(self) -> bool:
        """Whether it could still think on some questions, which only their openings would show."""
        return False

    def reread(self, reply: Reply) -> Reply:
        """A reply in the light of what is now known. A stored one that fails is asked again."""
        return reply

    def least_reply_budget(self) -> int:
        """The tokens to allow for thinking, unless the user sets a budget."""
        return 0

    def reply_budgets(self, request: Request) -> tuple[int, ...]:
        """The tokens to allow for a reply at first, and then at most, unless the user says."""
        return (REPLY_BUDGET + self.least_reply_budget(),)

    def holds(self, item: Row, probe: str) -> bool:
        """Whether it can answer this probe's variants of an item. Only a recording may not."""
        return True

    def describe(self) -> dict[str, Any]:
        """What a run's manifest records about the model."""
        about = {"name": self.name} | (self.identity or {}) | self.reuse.describe()
        if not self.training:
            return about
        brief = {k: v for k, v in self.training.items() if k not in ("items", "curve", "state")}
        return about | {"training": brief | {"items": len(self.training["items"])}}

    def __repr__(self) -> str:
        return f"<model {self.name}>"
