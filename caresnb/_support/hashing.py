"""Digests and random streams that are the same in every process and on every machine."""

import hashlib
import json
import random
from pathlib import Path


def digest(*parts: object) -> str:
    """The SHA-256 of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def random_stream(*parts: object) -> random.Random:
    """A random generator that depends on the given values and on nothing else."""
    return random.Random(digest(*parts))
