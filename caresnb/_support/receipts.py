"""How a notebook tells the process that runs it what it has saved."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from caresnb._support.children import passed_path, passing_path

_VARIABLE = "CARESNB_RECEIPT"


def note_saved(path: Path, **about: Any) -> None:
    """Leave a receipt for this file or folder, if someone is waiting for one."""
    if receipt := passed_path(_VARIABLE):
        receipt.write_text(json.dumps({"path": str(path)} | about), encoding="utf-8")


@contextmanager
def awaiting_receipt() -> Iterator[dict[str, Any]]:
    """A dict that, after the block, holds the last receipt of a process started within it."""
    receipt: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "receipt.json")
        with passing_path(_VARIABLE, path):
            yield receipt
        receipt |= json.loads(path.read_bytes()) if path.exists() else {}
