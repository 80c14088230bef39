"""Taking keys and passwords out of a text before it is shown or saved."""

import os
import re
import traceback
from collections.abc import Iterator
from typing import Any

_HIDDEN = "[key]"
# An error may quote a key cut short or escaped, so a piece of this length counts as the key.
_PIECE = 12
_SHORTEST = 6
_LABEL = r"(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|credentials?|auth|authorization|cookie)"
_SECRET_NAME = re.compile(rf"(?:{_LABEL}|(?:^|_)(?:pat|pw))\d*(?:_|$)", re.IGNORECASE)
_URL_LOGIN = re.compile(r"(?<=://)(?:[^\s/:@]*:(?!\d+/)(?P<password>\S{1,256})|[^\s/:@]+)(?=@)")
_KEY_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*-----|\Z)"
    r"|(?<![A-Za-z0-9])(?:"
    r"(?:sk-|[sr]k_(?:live|test)_|gsk_|xai-|pplx-|nvapi-|glpat-|xox[a-z]-|github_pat_)[\w*-]{12,}"
    r"|(?:hf|gh[pousr]|r8)_[A-Za-z0-9]{16,}|AIza[\w-]{20,}|ya29\.[\w.-]{20,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,512}\.[\w-]{4,}\.[\w-]*)"
)
_VALUE = r"""[^\s"'&,;)}\]]+"""
# What stands before a secret is the first group, and the secret the second.
_SURELY_SECRET = re.compile(
    rf"""([?&](?:[\w-]{{0,30}}(?:{_LABEL}|signature)|sig)=){_VALUE}"""
    rf"""|((?:authorization|api[_-]?key|password|passwd|pwd)["']?\s*[=:]\s*b?["'])[^"'\n]+"""
    rf"""|(authorization\s*[=:]\s*(?:bearer|basic|token) +|(?:api[_-]?key|password|pwd)=){_VALUE}"""
    r"""|(cookie["']?\s*[=:]\s*b?["']?)[^\s"'=]+=[^"'\n]+""",
    re.IGNORECASE,
)
_PERHAPS_SECRET = re.compile(
    rf"""({_LABEL}["']?\s*[=:]\s*b?["']?|\b(?:bearer|basic|password|api[_ -]?key) +["']?)"""
    rf"({_VALUE})",
    re.IGNORECASE,
)
_RANDOM = re.compile(r"[A-Za-z0-9]{20,}")


def redact(text: str, *known: str) -> str:
    """The text without the `known` secrets, the environment's, or whatever is written as one is.

    >>> redact("No route to postgres://bot:hunter2@db/notes?token=abc")
    'No route to postgres://[key]@db/notes?token=[key]'
    """
    for secret in sorted({*known, *_in_environment()}, key=len, reverse=True):
        text = hide(text, secret)
    text = _KEY_SHAPES.sub(_HIDDEN, _URL_LOGIN.sub(_HIDDEN, text))
    # Hiding twice must change nothing, and a value ends at the bracket that closes the marker.
    text = _SURELY_SECRET.sub(
        lambda m: m[0] if m[0].endswith(_HIDDEN[:-1]) else m[m.lastindex or 0] + _HIDDEN, text
    )
    return _PERHAPS_SECRET.sub(lambda m: m[1] + _HIDDEN if looks_secret(m[2]) else m[0], text)


def describe_error(error: BaseException) -> str:
    """The kind and words of an error from someone else's code, with no secret in them.

    Such code may hold a key of any shape, so its variables are searched too, and any long run of
    letters and digits is taken for one.
    """
    try:
        words = str(error)
    except Exception:
        words = ""
    if isinstance(error, BaseExceptionGroup):
        words += f": {describe_error(error.exceptions[0])}"
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    spaces = {id(s): s for frame in frames for s in (frame.f_locals, frame.f_globals)}
    words = redact(words, *(secret for each in spaces.values() for secret in _named(dict(each))))
    words = _RANDOM.sub(lambda m: m[0] if m[0].isalpha() else _HIDDEN, words)
    return f"{type(error).__name__}: {words}" if words else type(error).__name__


def hide(text: str, secret: str) -> str:
    """The text without this secret, or any word that holds a long piece of it."""
    if not secret:
        return text
    if not looks_secret(secret):
        return re.sub(rf"(?<![\w\[]){re.escape(secret)}(?!\w)", _HIDDEN, text)
    pieces = [secret[start : start + _PIECE] for start in range(len(secret) - _PIECE + 1)]
    text = text.replace(secret, _HIDDEN)
    found = [piece for piece in pieces if piece in text]
    return re.sub(r"\S+", lambda m: _HIDDEN if any(p in m[0] for p in found) else m[0], text)


def looks_secret(text: str) -> bool:
    """Whether this could be a real key, and not a stand-in such as "none"."""
    return len(text) >= 16 or (len(text) >= 8 and not text.rstrip(".").isalpha())


def _in_environment() -> Iterator[str]:
    for name, value in list(os.environ.items()):
        if "://" in value:
            yield from filter(None, (login["password"] for login in _URL_LOGIN.finditer(value)))
        elif _SECRET_NAME.search(name) and len(value := value.strip()) >= _SHORTEST:
            # PWD and SSH_AUTH_SOCK, say, hold places.
            is_place = os.path.isabs(value) and os.path.exists(os.path.dirname(value))  # noqa: PTH110, PTH117, PTH120
            if not is_place and name not in ("PWD", "OLDPWD"):
                yield value


def _named(space: dict[Any, Any], depth: int = 2) -> Iterator[str]:
    """The texts that variables, their items or their attributes hold under a key-like name."""
    for name, value in list(space.items())[:1000]:
        if not isinstance(name, str) or name.startswith("__"):
            continue
        if type(value) is str:
            if _SECRET_NAME.search(name) and " " not in value and looks_secret(value):
                yield value
        elif depth and type(value) is dict:
            yield from _named(value, depth - 1)
        elif depth and name in ("self", "config", "settings", "client"):
            yield from _named(dict(getattr(value, "__dict__", {})), depth - 1)
