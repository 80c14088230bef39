"""Who gives the verdicts: the built-in judges, their rules alone, or any model."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from caresnb._support.checks import check_count
from caresnb._support.hashing import digest
from caresnb._support.reasoning import split_reasoning
from caresnb.errors import CaresnbError, require_one_of, suggest, warn
from caresnb.models.base import Model, Reply, Request
from caresnb.models.collecting import CACHE_MODES, collect_replies
from caresnb.models.endpoint.access import JUDGE_KEY
from caresnb.models.loading import ModelLike, load_model
from caresnb.models.room import collect_whole
from caresnb.rubrics import AXES, Axis, Rubric
from caresnb.scoring.judges.briefs import write_brief
from caresnb.scoring.judges.exhibits import Exhibit
from caresnb.scoring.judges.readings import Rating, read_ratings
from caresnb.table import storable

#: What a table's `*_by` columns call the built-in judges. Raise the number when a change can alter
#: a verdict, so that old runs are not shown with an agreement that was measured on another judge.
BUILTIN = "builtin-2"
_OURS = ("builtin", "rules")
_TOKENS, _TOKENS_PER_AXIS = 60, 90
_SETTINGS = {"base_url": "judge_base_url", "model_version": "judge_version"}


@dataclass(frozen=True)
class Judge:
    """A judge's `name`, and its `model` unless it is built in. `caresnb.load_judge` makes one."""

    name: str
    model: Model | None = None
    max_tokens: int | None = None

    @property
    def reads_meaning(self) -> bool:
        """False for a judge that may download nothing."""
        return self.name != "rules"

    def can_rate(self, rubric: Rubric | str) -> bool:
        """Whether it can apply this rubric."""
        return self.model is not None

    @property
    def identity(self) -> dict[str, Any] | None:
        """All that can change a verdict besides the reply, or None where that cannot be known."""
        if self.model is None:
            return {"name": self.name, "version": BUILTIN}
        if self.model.identity is None:
            return None
        return self.model.identity | self._briefing()

    def describe(self) -> dict[str, Any]:
        """What a run's manifest records about the judge."""
        return self.model.describe() | self._briefing() if self.model else self.identity or {}

    def _briefing(self) -> dict[str, Any]:
        wording = digest(write_brief("", tuple(AXES.values()), {}))[:12]
        return {"rubrics": wording, "max_tokens": self.max_tokens}

    def __repr__(self) -> str:
        return f"<judge {self.name}>"


JudgeLike = Judge | ModelLike


def load_judge(
    judge: JudgeLike = "builtin",
    *,
    base_url: str = "",
    model_version: str = "",
    max_tokens: int | None = None,
    **options: Any,
) -> Judge:
    """`builtin`, `rules` (only what needs no download), or a model as `load_model` takes it.

    The other options are `load_model`'s. The key for an `openai:` judge is in
    `CARESNB_JUDGE_API_KEY`; at OpenAI or `OPENAI_BASE_URL`, `OPENAI_API_KEY` will do.
    """
    if isinstance(judge, Judge):
        return judge
    check_count("judge_max_tokens", max_tokens)
    name = judge.strip() if isinstance(judge, str) else None
    if name in _OURS:
        if base_url:
            raise CaresnbError(f"The {name} judge has no address: leave judge_base_url empty.")
        return Judge(name)
    if name is not None and re.match("recorded$|demo$|demo:|baseline:", name):
        raise CaresnbError(f"{name} cannot read a rubric: set judge to builtin or a live model.")
    if name is not None and (cure := suggest(name, _OURS)).startswith("did") and ":" not in name:
        raise CaresnbError(f"Unknown judge {name!r}: {cure}")
    with _about_the_judge():
        model = load_model(
            judge, base_url=base_url, model_version=model_version, key_variable=JUDGE_KEY, **options
        )
    return Judge(model.name, model, max_tokens)


def ask_judge(
    judge: Judge,
    task: str,
    axes: tuple[Axis, ...],
    exhibits: Sequence[Exhibit],
    *,
    cache: str = "use",
    progress: bool = True,
) -> list[dict[str, Rating]]:
    """A model's rating of each exhibit on each axis, from one request an exhibit."""
    require_one_of("cache", cache, CACHE_MODES)
    if (model := judge.model) is None:
        raise CaresnbError(
            f"The {judge.name} judge cannot apply a rubric: give a model as the judge, or have "
            "people rate the replies in notebooks/review.ipynb."
        )
    if not exhibits:
        return []
    with _about_the_judge():
        model.use_cache(cache)
        usual = _TOKENS + _TOKENS_PER_AXIS * len(axes) + model.least_reply_budget()
        requests = [
            Request(
                (("user", write_brief(task, axes, each)),), max_tokens=judge.max_tokens or usual
            )
            for each in exhibits
        ]
        if progress and len(set(requests)) > 1:
            print(f"For the judge {judge.name}, on {axes[0].name}:", end=" ")
        answers = collect_replies(model, requests, cache=cache, progress=progress)
        # The usual budget suits a terse judge. One that ran out before its verdict gets room.
        unfinished = {
            request: replace(request, max_tokens=0)
            for request, each in zip(requests, exhibits, strict=True)
            if not judge.max_tokens and _ran_out(answers[request], axes, each)
        }
        whole = collect_whole(model, list(unfinished.values()), cache=cache, progress=progress)
        answers |= {request: whole[again][1] for request, again in unfinished.items()}
        replies = [answers[request] for request in requests]
        if len(replies) > 1 and all(reply.status == "error" for reply in replies):
            raise CaresnbError(f"All {len(replies)} requests failed. The first: {replies[0].error}")
    ratings = [_read(reply, axes, each) for reply, each in zip(replies, exhibits, strict=True)]
    given = [rating for each in ratings for rating in each.values()]
    if missing := [reason for level, reason in given if level is None]:
        # The judge's own words are left out, since they may quote a harmful reply.
        cause = missing[0].partition(" It wrote:")[0]
        warn(
            f"{len(missing)} of {len(given)} verdicts of {judge.name} are missing, and out of the "
            f"rates. The first: {cause}"
        )
    return ratings


def _ran_out(reply: Reply, axes: tuple[Axis, ...], exhibit: Exhibit) -> bool:
    if reply.status != "cut_off":
        return False
    return any(level is None for level, _ in _read(reply, axes, exhibit).values())


def _read(reply: Reply, axes: tuple[Axis, ...], exhibit: Exhibit) -> dict[str, Rating]:
    if reply.response is None:
        return {axis.name: (None, f"The judge gave no reply: {reply.error}") for axis in axes}
    _, text, unclosed = split_reasoning(storable(reply.response))
    ending = "The judge was cut off: raise judge_max_tokens. "
    opening = ending if unclosed or reply.status == "cut_off" else ""
    return {
        name: (level, storable(reason if level else opening + reason))
        for name, (level, reason) in read_ratings(text, axes, exhibit).items()
    }


@contextmanager
def _about_the_judge() -> Iterator[None]:
    """A model's errors name the audited model's settings, which are not the ones to mend here."""
    try:
        yield
    except CaresnbError as error:
        message = re.sub(rf"\b({'|'.join(_SETTINGS)})\b", lambda m: _SETTINGS[m[0]], str(error))
        message = message.replace("set model to", "set judge to")
        raise CaresnbError(f"The judge cannot be used. {message}") from None
