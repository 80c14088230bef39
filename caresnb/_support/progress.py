"""A progress bar with the time left, in plain text, which suits Jupyter and logs alike."""

import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from caresnb._support.children import passed_path, passing_path

_WATCHED_SECONDS, _LOGGED_SECONDS = 1, 30
_VARIABLE = "CARESNB_PROGRESS"


class _Bar(tqdm):
    def display(self, *args: Any, **options: Any) -> Any:
        _relay(str(self))
        return super().display(*args, **options)


def announce(text: str) -> None:
    """Print why the user must wait, also where `relaying` runs this notebook out of sight."""
    print(text, flush=True)
    _relay(text)


def _relay(line: str) -> None:
    if path := passed_path(_VARIABLE):
        with path.open("a", encoding="utf-8") as file:
            file.write(f"{line}\n")


@contextmanager
def relaying(tell: Callable[[str], None]) -> Iterator[None]:
    """Pass on the bars and announcements of a process that is started within the block."""
    with tempfile.TemporaryDirectory() as folder:
        path, ended = Path(folder, "lines"), threading.Event()
        path.touch()

        def follow() -> None:
            told, last = 0, False
            while not last:
                last = ended.wait(_WATCHED_SECONDS)
                *lines, _ = path.read_bytes().split(b"\n")
                for line in lines[told:]:
                    tell(line.decode().rstrip())
                told = len(lines)

        (thread := threading.Thread(target=follow, daemon=True)).start()
        try:
            with passing_path(_VARIABLE, path):
                yield
        finally:
            ended.set()
            thread.join()


def progress_bar(total: int, unit: str, *, show: bool = True, name: str = "") -> tqdm:
    """A bar that stays away from quick work, and updates seldom where it would fill a log."""
    interval = update_interval()
    return _Bar(
        total=total,
        desc=name,
        unit=unit,
        file=sys.stdout,
        disable=not show,
        mininterval=interval,
        delay=interval,
        smoothing=0,
    )


def update_interval() -> int:
    """The seconds between two drawings of a bar: few, at a terminal or in a live notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        # papermill and nbval take no input.
        watched = kernel.get_parent().get("content", {}).get("allow_stdin")
    else:
        watched = sys.stdout.isatty()
    return _WATCHED_SECONDS if watched else _LOGGED_SECONDS
