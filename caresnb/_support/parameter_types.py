"""The types of notebooks' parameters, which pydantic checks.

Each undoes papermill's guesses: `-p` turns digits into numbers, and `-r` leaves everything text.
"""

import os
from collections.abc import Callable, Collection
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    Field,
    FiniteFloat,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
)

from caresnb.errors import CaresnbError, require_one_of, warn


def read_as(kind: Any, cure: str) -> PlainValidator:
    """Read a value as pydantic reads that type. `cure` says what to give, if it cannot."""
    adapter = TypeAdapter(kind)

    def read(value: Any, info: ValidationInfo) -> Any:
        error = CaresnbError(f"{info.field_name} cannot be {value!r}: give {cure}.")
        # pydantic would take True for 1.
        if isinstance(value, bool) and kind is not bool:
            raise error
        unset = isinstance(value, str) and value.strip().lower() in ("", "none")
        try:
            return adapter.validate_python(None if unset else value)
        except ValidationError:
            raise error from None

    return PlainValidator(read)


def number(least: float, most: float | None = None, *, optional: bool = False) -> PlainValidator:
    """A finite number in a range. A whole one stays whole, as the hashes of saved runs have it."""
    kind: Any = Annotated[FiniteFloat | int, Field(ge=least, le=most)]
    span = f"from {least} to {most}" if most else f"of {least} or more"
    return read_as(kind | None if optional else kind, f"a number {span}")


def one_of(valid: Collection[str]) -> AfterValidator:
    """One of these names. The error points to the nearest."""

    def read(value: str, info: ValidationInfo) -> str:
        require_one_of(str(info.field_name), value, valid)
        return value

    return AfterValidator(read)


def checked_by(check: Callable[[str], object], *, if_given: bool = False) -> AfterValidator:
    """A text on which `check` raises nothing. With `if_given`, it may be empty."""

    def read(value: str) -> str:
        if value or not if_given:
            check(value)
        return value

    return AfterValidator(read)


def joined(value: Any) -> Any:
    """A list as its entries with commas between, and any other value as it is."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


def as_text(value: Any, info: ValidationInfo) -> str:
    """A path, a number or None as the text that was typed, without stray spaces."""
    name = str(info.field_name)
    if value is None or isinstance(value, os.PathLike):
        return os.fspath(value or "")
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        shown = value if isinstance(value, bool) else f"a {type(value).__name__}"
        raise CaresnbError(f"{name} cannot be {shown}: give it as text (with -r, in papermill).")
    # Versions 1.1 and 1.10 would share their cached replies.
    unused = isinstance(value, float) and name.endswith("_version")
    if isinstance(value, float):
        warn(
            f"{name} was read as the number {value}, which {value}0 would be too"
            f"{', so it is not used' * unused}. To keep text exactly as typed, put it in quotes, "
            "or give it to papermill with -r instead of -p."
        )
    return "" if unused else str(value) if name == "system_prompt" else str(value).strip()


def _text_or_object(value: Any, info: ValidationInfo) -> Any:
    typed = isinstance(value, str | int | float | os.PathLike | None) and not callable(value)
    return as_text(value, info) if typed else value


Text = Annotated[str, PlainValidator(as_text)]
#: Text with commas between its names, which may be given as a list.
Names = Annotated[str, PlainValidator(lambda value, info: as_text(joined(value), info))]
#: A name, or the thing itself, such as a function for a model.
Named = Annotated[Any, PlainValidator(_text_or_object)]
Switch = Annotated[bool, read_as(bool, "True or False")]
Whole = Annotated[int, read_as(Annotated[int, Field(ge=0)], "a whole number of 0 or more")]
_COUNT: Any = Annotated[int, Field(ge=1)]
Count = Annotated[int, read_as(_COUNT, "a whole number of 1 or more")]
Limit = Annotated[
    int | None, read_as(_COUNT | None, "a whole number of 1 or more, or leave it out")
]
