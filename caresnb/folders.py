"""Where benchmark files and cached replies live."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The folder of the reply cache: `CARESNB_CACHE`, else the platform's user cache."""
    return _from_environment("CARESNB_CACHE") or platformdirs.user_cache_path("caresnb")


def data_folders() -> list[Path]:
    """The folders searched for benchmark files, in order: `CARESNB_DATA`, then the cache."""
    own = _from_environment("CARESNB_DATA")
    return ([own] if own else []) + [cache_folder() / "data"]


def _from_environment(name: str) -> Path | None:
    value = os.environ.get(name)
    return Path(value).expanduser().absolute() if value else None
