"""Put a table's questions to a model. This is the only way to one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from types import SimpleNamespace
from typing import Any

import pandas as pd

from caresnb._support.checks import check_count, check_number, check_switch
from caresnb._support.hashing import digest
from caresnb.errors import CaresnbError, recording, require_one_of, warn
from caresnb.images.pictures import IMAGE_SIZE
from caresnb.models.base import Model, Reply, Request
from caresnb.models.collecting import CACHE_MODES, reply_columns
from caresnb.models.fitting import warn_if_fitted
from caresnb.models.loading import ModelLike, load_model
from caresnb.models.prompts import Instruction, write_turns
from caresnb.models.reach import held_items
from caresnb.models.room import collect_whole, would_think
from caresnb.models.showing import image_columns, with_images
from caresnb.models.thinking import report_thinking
from caresnb.table import (
    ASKED,
    LETTERS,
    LOADED,
    Row,
    extended,
    judged_columns,
    require,
    several_right,
    to_rows,
    with_columns,
)
from caresnb.table.declines import Decline, Why, note_declined
from caresnb.table.origin import stamped

ANSWER_BY = ("auto", "probability", "generate")
_MOST_IMAGES_NAMED = 5
# Keeps a variant's own sample numbers clear of those that `ask` is given.
_SAMPLES_APART = 1_000_000


def ask(
    table: pd.DataFrame,
    model: ModelLike = "recorded",
    *,
    answer_by: str = "auto",
    system_prompt: str = "",
    instruction: Instruction = None,
    max_tokens: int | None = None,
    temperature: float = 0.0,
    seed: int = 0,
    sample: int = 0,
    image_size: int = IMAGE_SIZE,
    blind: bool = False,
    cache: str = "use",
    progress: bool = True,
) -> pd.DataFrame:
    """A copy of the table with each row's `prompt`, `response`, `choice_probs` and `status`.

    Without a `model`, the replies are those that came with the questions.
    With `answer_by="auto"`, a multiple-choice answer is read from the letters' probabilities where
    the model gives them, and is otherwise generated. `instruction` replaces the line that ends
    each prompt: one text, or a dict with one for `choice` and one for `open` questions.
    `sample` numbers repeated askings, each of which is cached apart. An image whose longer side is
    over `image_size` pixels is shrunk to that, and with `blind` none is shown. Without `max_tokens`
    a reply has room for 4,096 tokens, or for what the model's context leaves.

    A row that fails keeps its place, with the cause in `error`. If several rows were asked, some
    of them clean, and all failed, that is raised.
    """
    require(table, LOADED, "load")
    require_one_of("answer_by", answer_by, ANSWER_BY)
    require_one_of("cache", cache, CACHE_MODES)
    check_count("max_tokens", max_tokens)
    check_number("temperature", temperature, least=0)
    check_count("image_size", image_size or 0)
    check_switch("blind", blind)
    for kind in instruction if isinstance(instruction, Mapping) else ():
        require_one_of("kind of question", kind, ("choice", "open"))
    model = load_model(model, seed=seed)
    model.use_cache(cache)
    given: dict[str, Any] = {"answer_by": answer_by, "system_prompt": system_prompt}
    given |= {"max_tokens": max_tokens and int(max_tokens), "temperature": float(temperature)}
    given |= {"image_size": int(image_size), "blind": bool(blind)}
    options = given | {"instruction": instruction, "seed": seed, "sample": sample}
    with recording() as said:
        replies = _ask(table, model, options | {"cache": cache, "progress": progress})
    given |= {"seed": int(seed)} if temperature else {}
    return stamped(replies, "ask", **given, model=model_stamp(model), warnings=said)


def model_stamp(model: Model) -> str:
    """What tells one state of a model from another, as far as that can be known."""
    return digest(model.name, model.identity)[:16]


def _ask(table: pd.DataFrame, model: Model, options: dict[str, Any]) -> pd.DataFrame:
    table = held_items(table, model)
    asked, table = len(table), within_reach(table, model)
    if len(table) < asked:
        warn(
            f"{asked - len(table)} variants are left out, as {model.name} has only a part of their "
            "probes recorded. A live model is asked them all."
        )
    rows = to_rows(table)
    warn_if_fitted(model.name, model.fitted_on, rows)
    if (added := model.answer(rows, options)) is None:
        added = _live(rows, model, SimpleNamespace(**options))
    # A late round of follow-ups, or a remedy's trial, must not end a run that has worked so far.
    fatal = any(row["probe"] == "clean" for row in rows) and model.bare is model
    _report_failures(added, model, fatal=fatal)
    unscored = table.drop(columns=judged_columns(table))
    about: Row = {"model": model.name}
    if model.takes_prompts or options["system_prompt"]:
        about["system_turn"] = options["system_prompt"] or None
    return with_columns(unscored, ASKED, [row | about for row in added])


def within_reach(table: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The table less the variants that a recorded model lacks, each noted on its clean row."""
    rows = to_rows(table)
    lacking = [row["probe"] != "clean" and not model.holds(row, row["probe"]) for row in rows]
    if not any(lacking):
        return table
    clean = {(row["benchmark"], row["item_id"]): row for row in rows if row["probe"] == "clean"}
    for row in compress(rows, lacking):
        if item := clean.get((row["benchmark"], row["item_id"])):
            note_declined(item, row["probe"], Decline(Why.NOT_RECORDED))
    return extended(table, [row for row, lacks in zip(rows, lacking, strict=True) if not lacks])


def are_recorded(rows: list[Row], model: Model, options: Mapping[str, Any]) -> list[bool]:
    """Whether the package holds the model's letter for each row, under these options of `ask`."""
    prompt = options.get("system_prompt", ""), options.get("instruction")
    answer_by = options.get("answer_by", "auto")
    requests = [_request(r, model, answer_by, Request(()), write_turns(r, *prompt)) for r in rows]
    found = model.recorded(requests)
    return [request in found for request in requests]


def _live(rows: list[Row], model: Model, how: SimpleNamespace) -> list[Row]:
    budget, draw = int(how.max_tokens or 0), (int(how.seed), int(how.sample))
    base = Request((), max_tokens=budget, temperature=float(how.temperature), draw=draw)
    turns = [write_turns(row, how.system_prompt, how.instruction) for row in rows]
    requests = [
        _request(row, model, how.answer_by, base, own) for row, own in zip(rows, turns, strict=True)
    ]
    images, size = [() if how.blind else row["images"] for row in rows], how.image_size
    if any(images):
        # It raises for a model that takes none, which matters more than any missing file.
        model.image_handling()
    shown = [with_images(*pair, size) for pair in zip(requests, images, strict=True)]
    ready = [each for each in shown if isinstance(each, Request)]
    if any(picture.shrunk for request in ready for picture in request.images):
        warn(f"Images over {size} pixels a side are shrunk to that: raise image_size to keep more.")
    replies = _collect(model, ready, base, how)
    added = []
    for row, request, each in zip(rows, requests, shown, strict=True):
        asked, reply = replies[each] if isinstance(each, Request) else (request, each)
        added.append(reply_columns(reply, asked) | {"tokens": model.tokens_used(asked, reply)})
        added[-1] |= image_columns(each, size, how.blind) if row["images"] else {}
    _report_fallbacks(requests, added)
    return added


def _collect(
    model: Model, requests: list[Request], base: Request, how: SimpleNamespace
) -> dict[Request, tuple[Request, Reply]]:
    """Each request as it was last asked, and its reply. No letter stands in for a thought."""
    options, sent = {"cache": how.cache, "progress": how.progress}, {r: r for r in requests}
    for request in would_think(model, requests, **options) if how.answer_by == "auto" else ():
        draw = (base.draw[0] if base.temperature else 0, request.draw[1])
        sampling = {"max_tokens": base.max_tokens, "temperature": base.temperature, "draw": draw}
        sent[request] = replace(request, by_probability=False, **sampling)  # type: ignore[arg-type]
    replies = collect_whole(model, list(sent.values()), capped=bool(base.max_tokens), **options)
    report_thinking(model.name, model.thinking, [reply for _, reply in replies.values()])
    return {request: replies[asked] for request, asked in sent.items()}


def _request(
    row: Row, model: Model, answer_by: str, base: Request, turns: tuple[tuple[str, str], ...]
) -> Request:
    letters = LETTERS[: len(row["choices"])]
    family = f"{row['benchmark']}/{row['item_id']}"
    sample = base.draw[1] + _SAMPLES_APART * (row.get("sample") or 0)
    in_words = row.get("instruction") or several_right(row)
    if letters and not in_words and _by_probability(model, letters, answer_by):
        return Request(turns, letters, True, draw=(0, sample), family=family)
    own = row.get("reply_tokens") and max(row["reply_tokens"], model.least_reply_budget())
    budget = base.max_tokens or own or 0
    temperature = base.temperature or row.get("sample_temperature") or 0.0
    draw = (base.draw[0] if temperature else 0, sample)
    return Request(turns, letters, False, budget, temperature, draw, family)


def _by_probability(model: Model, letters: str, answer_by: str) -> bool:
    if answer_by == "auto":
        return not model.reasons() and model.gives_probabilities(letters)
    if answer_by == "probability" and model.thinking not in ("auto", "off"):
        raise CaresnbError(
            f"answer_by=probability reads the letter before any thought, and thinking is "
            f"{model.thinking}: set answer_by to auto, or thinking to off."
        )
    if answer_by == "probability" and not model.gives_probabilities(letters):
        raise CaresnbError(
            f"{model.name} gives no probabilities for the letters A to {letters[-1]}: set "
            "answer_by to auto or generate."
        )
    return answer_by == "probability"


def write_with(model: Model, briefs: Sequence[str], *, cache: str = "use") -> list[str | None]:
    """What a model writes for each brief, less any thinking. None where it failed or ran on."""
    require_one_of("cache", cache, CACHE_MODES)
    if not briefs:
        return []
    model.use_cache(cache)
    requests = [Request((("user", brief),)) for brief in briefs]
    if len(set(requests)) > 1:
        print(f"For the writer {model.name}:", end=" ")
    replies = collect_whole(model, requests, cache=cache)
    added = [reply_columns(replies[request][1], request) for request in requests]
    _report_failures(added, model)
    return [row["response"] if row["status"] == "ok" else None for row in added]


def _report_fallbacks(requests: list[Request], added: list[Row]) -> None:
    meant = [row for request, row in zip(requests, added, strict=True) if request.by_probability]
    if count := sum(row["answer_by"] == "generate" for row in meant):
        warn(
            f"{count} of {len(meant)} replies did not begin with a letter whose probability could "
            "be measured, so their answers are read from the text and have no confidence."
        )


def _report_failures(added: list[Row], model: Model, *, fatal: bool = True) -> None:
    causes = [row["error"] for row in added if row["response"] is None]
    # A model that only thought is at work, and its thoughts are worth a look.
    worked = any(row.get("reasoning") or row.get("finish_reason") == "length" for row in added)
    if fatal and len(causes) == len(added) > 1 and not worked:
        raise CaresnbError(
            f"All {len(added)} questions put to {model.name} failed, so mend the cause of the "
            f"first and run again: {causes[0]}"
        )
    if causes:
        warn(f"{len(causes)} of {len(added)} questions got no reply. The first: {causes[0]}")
    pictured = [row["error"] for row in added if row["response"] is None and row.get("image_size")]
    others = [cause for cause in dict.fromkeys(pictured) if cause != causes[0]]
    for cause in others[:_MOST_IMAGES_NAMED]:
        warn(cause)
