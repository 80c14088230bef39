"""An Excel number as its cell shows it: 0.5 may have been typed as 50%, 1/2 or 0.50."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_DIGITS = re.compile(
    r"General|(?:[#0]+\\? +)?[?#]+/[?#\d]+|[#0?][#0?,]*(?:\.[#0?]*)?(?:E[+-]0+)?|\.[#0?]+",
    re.IGNORECASE,
)
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: float, number_format: str) -> str:
    """The number with the digits, percent sign and units that the format gives it."""
    if number_format in ("General", "@"):
        return _general(value)
    pattern = number_format.split(";")[0]
    # Literals are masked, since a unit such as "mg/100 ml" holds digits of its own.
    masked = _LITERAL.sub(lambda match: " " * len(match[0]), pattern)
    found = _DIGITS.search(masked)
    if not found or re.search("[#0?]", masked[found.end() :]):
        return _general(value)
    number = Decimal(_general(abs(value))) * (100 if "%" in masked else 1)
    before, after = (
        _LITERAL.sub(lambda match: "".join(filter(None, match.groups())), part)
        for part in (pattern[: found.start()], pattern[found.end() :])
    )
    return f"{'-' * (value < 0)}{before}{_digits(number, found[0])}{after}".strip()


def _general(value: float) -> str:
    # Excel keeps 15 digits, so 0.1 + 0.2 shows as 0.3.
    return str(value) if isinstance(value, int) else format(Decimal(f"{value:.15g}"), "f")


def _digits(number: Decimal, pattern: str) -> str:
    if "e" in pattern.lower():
        return format(number, "f")
    if "/" in pattern:
        fraction = Fraction(number).limit_denominator(999)
        whole, part = divmod(fraction, 1)
        return f"{whole} {part}" if whole and part and " " in pattern else str(fraction)
    before, _, after = pattern.partition(".")
    rounded = number.quantize(Decimal(1).scaleb(-len(after)), context=_WIDE)
    units, _, decimals = format(rounded, ",f" if "," in before else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return units.zfill(before.count("0")) + (f".{decimals}" if decimals else "")
