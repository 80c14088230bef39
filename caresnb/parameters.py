"""What a notebook was given: the names in its parameter cells, and values as they were meant."""

import ast
import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from caresnb.errors import CaresnbError, require_one_of, warn

#: The parameters that may be a function, as well as a name.
MODELS = ("model", "judge", "writer", "second_judge")


def require_parameters(namespace: Mapping[str, Any], names: Collection[str]) -> None:
    """Raise unless a notebook was given each of these parameters, and no other."""
    for name in assigned_parameters(namespace.get("In", ()), names):
        require_one_of("parameter", name, names)
    if absent := [name for name in names if name not in namespace]:
        raise CaresnbError(
            f"{absent[0]} is not set: restore it to the parameters cell and run that."
        )


def assigned_parameters(cells: Sequence[str], known: Collection[str]) -> list[str]:
    """The names given literal values in the latest parameters cell, and in papermill's after it.

    papermill only logs a name that it does not know, so the cells that ran are the one witness.
    """
    names: list[str] = []
    for cell in cells:
        assigned = _literal_assignments(cell)
        if cell.startswith("# Parameters\n"):
            names += assigned
        elif len(set(known) & set(assigned)) >= 5:
            names = assigned
    return names


def _literal_assignments(cell: str) -> list[str]:
    """The names that a cell gives literal values."""
    try:
        statements = ast.parse(cell).body
    except (SyntaxError, ValueError):
        return []
    literals = (ast.Constant, ast.UnaryOp, ast.List, ast.Dict)
    return [
        ast.unparse(target)
        for statement in statements
        if isinstance(statement, ast.Assign) and isinstance(statement.value, literals)
        for target in statement.targets
    ]


def coerce(name: str, value: Any, default: Any) -> Any:
    """Undo papermill's guesses: `-p` turns digits into numbers, and `-r` leaves everything text."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if name in ("data", "probes", "facets", "strategies") and isinstance(value, list | tuple):
        return ",".join(map(str, value)) or "none"
    if name in (*MODELS, "data") and (callable(value) or not isinstance(value, str | int | float)):
        return "" if value is None else value
    if isinstance(default, str) or name in ("model", "probes"):
        return _text(name, value)
    if not isinstance(value, str):
        return value
    words = {"true": True, "false": False, "none": None, "": None}
    if value.strip().lower() in words:
        return words[value.strip().lower()]
    for number in (int, float):
        try:
            return number(value)
        except ValueError:
            continue
    return value


def _text(name: str, value: Any) -> str:
    if value is None:
        return "none" if name == "probes" else ""
    if isinstance(value, float):
        warn(
            f"{name} was read as the number {value}, which {value}0 would be too. To keep text "
            "exactly as typed, give it to papermill with -r instead of -p."
        )
    if not isinstance(value, str | int | float):
        raise CaresnbError(f"{name} cannot be a {type(value).__name__}: give it as text.")
    return str(value) if name == "system_prompt" else str(value).strip()
