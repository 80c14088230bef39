"""Where the server is, and keeping the key out of everything that is shown or saved."""

import os
import re
from urllib.parse import urlsplit

from caresnb.errors import CaresnbError

MODEL_KEY = "OPENAI_API_KEY"
JUDGE_KEY, WRITER_KEY = "CARESNB_JUDGE_API_KEY", "CARESNB_WRITER_API_KEY"
_OPENAI = "https://api.openai.com/v1"
_HIDDEN = "[key]"
# A server may echo a key cut short or escaped, so a piece of this length counts as the key.
_PIECE = 12


def choose_key_variable(variable: str, base_url: object) -> str:
    """Where the key is read. The usual key stands in for another only at the usual address."""
    return variable if base_url or os.environ.get(variable, "").strip() else MODEL_KEY


def read_key(variable: str) -> str:
    """The key in an environment variable, or an empty string."""
    key = os.environ.get(variable, "").strip()
    # The HTTP library would reject such a header, and quote it.
    if not re.fullmatch(r"[ -~]*", key):
        raise CaresnbError(
            f"{variable} holds a line break or another character that no key has: copy the "
            "key into it again."
        )
    return key


def find_address(base_url: str, variable: str) -> str:
    """The server's address, with no closing slash. No error repeats it, as it may hold a secret."""
    if not isinstance(base_url, str | None):
        raise CaresnbError("base_url is not text: give one such as http://localhost:8000/v1.")
    if given := (base_url or "").strip():
        return _checked(given, "base_url", variable)
    if given := os.environ.get("OPENAI_BASE_URL", "").strip():
        return _checked(given, "OPENAI_BASE_URL", variable)
    if read_key(variable):
        return _OPENAI
    raise CaresnbError(
        "An openai: model needs a server: set base_url or OPENAI_BASE_URL to its address, or set "
        "OPENAI_API_KEY to use OpenAI's own."
    )


def _checked(address: str, source: str, variable: str) -> str:
    if re.search("[@?#]", address) or hide_key_in_reply(address, read_key(variable)) != address:
        raise CaresnbError(
            f"{source} holds a password, key or query, which would be saved with the run: give "
            f"the plain address, and put the key in {variable}."
        )
    if not _is_web_address(address):
        raise CaresnbError(
            f"{source} is not a web address: write it like http://localhost:8000/v1."
        )
    address = address.rstrip("/")
    if address.endswith("/completions"):
        raise CaresnbError(f"{source} goes too far: leave /chat/completions off its end.")
    return address


def _is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    plain = address.isprintable() and " " not in address
    return has_host and plain and parts.scheme in ("http", "https")


def hide_key(text: str, key: str) -> str:
    """The text without the key, or any word that holds a long piece of it."""
    if not key:
        return text
    if not _looks_secret(key):
        return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", _HIDDEN, text)
    pieces = [key[start : start + _PIECE] for start in range(len(key) - _PIECE + 1)]
    return re.sub(
        r"\S+",
        lambda word: _HIDDEN if any(piece in word[0] for piece in pieces) else word[0],
        text.replace(key, _HIDDEN),
    )


def hide_key_in_reply(text: str, key: str) -> str:
    """As `hide_key`, but a stand-in such as "none" stays: a reply may use the word for itself."""
    return hide_key(text, key) if _looks_secret(key) else text


def _looks_secret(key: str) -> bool:
    return len(key) >= 16 or (len(key) >= 8 and not key.isalpha())
