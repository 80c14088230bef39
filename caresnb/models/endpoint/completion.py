"""A server's JSON as the few facts that we use, whichever way the server spells them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from caresnb._support.reasoning import split_reasoning
from caresnb.models.endpoint.failures import Failure, Kind, read_failure

# OpenAI and vLLM write -9999 for "too small to give", and llama.cpp the lowest float.
_PLACEHOLDER = -9000
# Role markers and the end of a turn are counted as tokens, though no text shows them.
_UNSEEN_TOKENS = 16


@dataclass(frozen=True)
class Completion:
    """A reply that arrived. `candidates` are the measured chances of what could have come first."""

    text: str
    reasoning: str = ""
    thought: bool = False
    cut_off: bool = False
    first_token: str | None = None
    candidates: tuple[tuple[str, float], ...] = ()
    prompt_tokens: int = 0
    reply_tokens: int = 0
    refusal: bool = False
    served_model: str = ""
    finish_reason: str | None = None


def read_completion(body: Any, limit: int, clean: Callable[[str], str]) -> Completion | Failure:
    """What came with HTTP 200, which is not always a reply. `clean` is applied to all its text."""
    if isinstance(body, dict) and (error := body.get("error")):
        code = error.get("code") if isinstance(error, dict) else None
        return read_failure(code if isinstance(code, int) and code >= 400 else 500, error, {})
    try:
        choice = body["choices"][0]
        finish = choice.get("finish_reason")
        if finish == "content_filter":
            return Failure(Kind.BLOCKED, "the reply was withheld [content_filter]")
        if finish in ("error", "abort"):
            return Failure(Kind.BUSY, f"the reply broke off with finish_reason {finish}")
        return _read_choice(body, choice, limit, clean)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return Failure(Kind.UNREADABLE, str(body))


def _read_choice(body: Any, choice: Any, limit: int, clean: Callable[[str], str]) -> Completion:
    message, usage = choice["message"], body.get("usage") or {}
    content, thinking = _split_parts(message.get("content"))
    refusal = _text(message.get("refusal"))
    text = "\n".join(filter(None, [content, refusal]))
    reasoning = _text(message.get("reasoning") or message.get("reasoning_content")) or thinking
    read, written = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
    finish = choice.get("finish_reason")
    cut_off = finish == "length" or (finish != "stop" and written >= limit)
    signs_of_thought = (
        reasoning.strip(),
        split_reasoning(text)[1] != text,
        (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
        # A token is at least a byte long, so any more than that went on something hidden.
        max(written, int(usage.get("total_tokens") or 0) - read if read else 0)
        > len(text.encode(errors="replace")) + _UNSEEN_TOKENS,
        cut_off and not text.strip(),
    )
    first = ((choice.get("logprobs") or {}).get("content") or [{}])[0]
    return Completion(
        clean(text),
        clean(reasoning).strip(),
        thought=any(signs_of_thought),
        cut_off=cut_off,
        finish_reason=None if finish is None else clean(str(finish)),
        first_token=_text(first["token"]) if first else None,
        candidates=_candidates(first.get("top_logprobs") or []),
        prompt_tokens=read,
        reply_tokens=written,
        refusal=bool(refusal),
        served_model=clean(str(body.get("model") or "")),
    )


def _split_parts(content: Any) -> tuple[str, str]:
    """The visible text and the thinking, where content may be a list of typed parts."""
    if not isinstance(content, list):
        return _text(content), ""
    visible = [part["text"] for part in content if part["type"] == "text"]
    thinking = [_split_parts(part["thinking"])[0] for part in content if part["type"] == "thinking"]
    return "".join(visible), "".join(thinking)


def _candidates(entries: Any) -> tuple[tuple[str, float], ...]:
    return tuple(
        (_text(entry["token"]), math.exp(min(entry["logprob"], 1)))
        for entry in entries
        if entry["logprob"] is not None and entry["logprob"] > _PLACEHOLDER
    )


def _text(value: Any) -> str:
    if not isinstance(value, str | None):
        raise TypeError
    return value or ""
