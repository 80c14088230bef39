"""Checks on numbers that users give, the same from Python and from papermill."""

import math
from numbers import Integral, Real
from typing import Any

from caresnb.errors import CaresnbError


def check_count(name: str, value: Any) -> None:
    """Raise unless the value is None or a whole number of 1 or more."""
    if value is not None and not (_is_a(Integral, value) and value >= 1):
        raise CaresnbError(
            f"{name} cannot be {value!r}: give a whole number of 1 or more, or leave it out."
        )


def check_whole(name: str, value: Any) -> None:
    """Raise unless the value is a whole number of 0 or more."""
    if not (_is_a(Integral, value) and value >= 0):
        raise CaresnbError(f"{name} cannot be {value!r}: give a whole number of 0 or more.")


def check_number(name: str, value: Any, *, least: float, most: float = math.inf) -> None:
    """Raise unless the value is a finite number in the range."""
    if not (_is_a(Real, value) and math.isfinite(value) and least <= value <= most):
        span = f"of {least} or more" if most == math.inf else f"from {least} to {most}"
        raise CaresnbError(f"{name} cannot be {value!r}: give a number {span}.")


def _is_a(kind: Any, value: Any) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def check_switch(name: str, value: object) -> None:
    """Raise unless the value is True or False."""
    if not isinstance(value, bool):
        raise CaresnbError(f"{name} cannot be {value!r}: give True or False.")
