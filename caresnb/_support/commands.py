"""Commands that a message tells the user to run, written for their environment and shell."""

import os
import shlex
import subprocess
import sys
from importlib import metadata


def quoted(word: str | os.PathLike[str]) -> str:
    """A path as one word of a command on this system."""
    text = os.fspath(word)
    return subprocess.list2cmdline([text]) if sys.platform == "win32" else shlex.quote(text)


def python_command(module: str, *arguments: str) -> str:
    """The command that runs a module in this environment, whether or not that is activated."""
    return " ".join([quoted(sys.executable), "-m", module, *arguments])


def install_command(extra: str) -> str:
    """The command that adds an extra's libraries to this environment.

    It names them, since `caresnb[extra]` is on no index and `.[extra]` needs a clone.
    """
    listed = (line.partition(";") for line in metadata.requires("caresnb") or ())
    needed = [name for name, _, marker in listed if f"extra == '{extra}'" in marker]
    return python_command("pip", "install", *(f'"{name.strip()}"' for name in needed))
