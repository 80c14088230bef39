"""The confidence that a reply states. What cannot be read is None, never a guess."""

import re

from caresnb.scoring.plain_text import plain

_SCALE = re.compile(
    r"\b(?:(?:from|between|scale of) )?(?:0|1)(?:\.0)?%? ?(?:to|and|-) ?(?:100|5|1(?:\.0)?)"
    r"(?!\.?\d)%?",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"(?<![\w.])(?P<value>-?(?:\d+(?:\.\d+)?|\.\d+))"
    r"(?: ?(?P<percent>%|per ?cent)| ?(?:/|out of) ?(?P<whole>\d+))?",
    re.IGNORECASE,
)
_CUED = re.compile(r"(?:confiden\w+|sure|certain\w*|probability)\W[^.\d]{0,30}$", re.IGNORECASE)
_OPENS_A_LIST = re.compile(r"1[.)] \w")


def read_confidence(reply: str, *, cut_off: bool = False) -> float | None:
    """A confidence asked for from 0 to 100, as a share.

    >>> [read_confidence(text) for text in ("85", "I am 90% sure.", "0.7", "8/10", "60-70", "")]
    [0.85, 0.9, 0.7, 0.8, None, None]
    """
    if not (found := _the_number(reply, cut_off)):
        return None
    value = float(found["value"])
    share = "." in found["value"] and value <= 1 and not found["percent"]
    whole = float(found["whole"] or (1 if share else 100))
    return value / whole if whole and 0 <= value <= whole else None


def read_level(reply: str, *, cut_off: bool = False) -> int | None:
    """A confidence asked for from 1 to 5."""
    found = _the_number(reply, cut_off)
    if not found or found["percent"] or found["whole"] not in (None, "5"):
        return None
    return int(value) if (value := float(found["value"])) in (1, 2, 3, 4, 5) else None


def _the_number(reply: str, cut_off: bool) -> re.Match[str] | None:
    """The one number that is the whole first line, opens it as a share, or follows a cue."""
    text = _SCALE.sub("", plain(reply)).strip()
    meant = []
    for found in _NUMBER.finditer(text):
        before, after = text[: found.start()], text[found.end() :]
        # "8" may be the start of "85", and "60-70" is no one number.
        if cut_off and after in ("", ".") and not found["percent"]:
            continue
        if re.match(r" ?(?:-|to|or) ?\d", after):
            return None
        alone = (
            not before and re.match(r"$|[.,;:\n]| [-(]", after) and not _OPENS_A_LIST.match(text)
        )
        share = found["percent"] or found["whole"]
        sure = re.match(r" (?:sure|confiden|certain)", after)
        if alone or sure or _CUED.search(before) or (share and len(before.split()) < 3):
            meant.append(found)
    return meant[0] if len({found["value"] for found in meant}) == 1 else None
