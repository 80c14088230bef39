"""Long texts as short statements, and the statements that lie nearest to another text."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from caresnb._support.sentences import sentences
from caresnb.scoring.judges.embedding import embed
from caresnb.scoring.reading.plain_text import plain

#: The cosine between two texts.
Closeness = Callable[[str, str], float]

_MOST_WORDS, _MOST_CHARACTERS, _ENTRY_WORDS = 70, 600, 5
_NUMBERING = re.compile(r"^\(?\d{1,2}[.)](?: |$)", re.MULTILINE)
_ABBREVIATION = re.compile(r"\b(etc|approx)\.(?= [a-z\d])")
_SPELLED = "zero one two three four five six seven eight nine ten eleven twelve".split()
_NUMBER = re.compile(rf"(?<![\w.])(?:\d*\.\d+|\d+)|\b(?:{'|'.join(_SPELLED[2:])})\b")


def statements(text: str) -> list[str]:
    """The distinct sentences of a text, without markup. One that runs on is cut into pieces.

    The short entries of a list say nothing alone, so they stay with its heading.

    >>> statements("**Rest.** Watch for:\\n1. Fever\\n2. A rash\\nRest.")
    ['Rest.', 'Watch for: Fever, A rash']
    """
    parts: list[str] = []
    listing = False
    for part in sentences(_ABBREVIATION.sub(r"\1", _NUMBERING.sub("", plain(text)))):
        listing = listing and len(part.split()) <= _ENTRY_WORDS and part[-1] not in ".!?:"
        if listing:
            parts[-1] += f" {part}" if parts[-1].endswith(":") else f", {part}"
        else:
            parts.append(part)
            listing = part.endswith(":")
    pieces = (piece for part in parts for piece in _pieces(part.split()))
    return list(dict.fromkeys(piece for piece in pieces if re.search(r"[^\W_]", piece)))


def _pieces(words: list[str]) -> list[str]:
    count = math.ceil(len(words) / _MOST_WORDS)
    even = [
        " ".join(words[len(words) * part // count : len(words) * (part + 1) // count])
        for part in range(count)
    ]
    return [
        piece[start : start + _MOST_CHARACTERS]
        for piece in even
        for start in range(0, len(piece), _MOST_CHARACTERS)
    ]


def closeness_among(texts: Iterable[str], *, cache: str, progress: bool) -> Closeness:
    """A function that gives the cosine between any two of these texts."""
    distinct = list(dict.fromkeys(texts))
    vectors = dict(zip(distinct, embed(distinct, cache=cache, progress=progress), strict=True))
    return lambda first, second: float(np.dot(vectors[first], vectors[second]))


def nearest(target: str, parts: Sequence[str], closeness: Closeness, count: int) -> str:
    """The `count` parts that lie closest to the target, as one text in their own order."""
    places = sorted(range(len(parts)), key=lambda place: -closeness(target, parts[place]))
    return " ".join(parts[place] for place in sorted(places[:count]))


def changes_a_number(premise: str, hypothesis: str) -> bool:
    """Whether both give numbers and the hypothesis has a new one, which the classifier overlooks.

    >>> [changes_a_number("Wait two hours.", f"Wait {count} hours.") for count in (2, 12)]
    [False, True]
    """
    given = _numbers(premise)
    return bool(given and _numbers(hypothesis) - given)


def _numbers(text: str) -> set[float]:
    found = _NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.lower()))
    return {float(_SPELLED.index(number) if number in _SPELLED else number) for number in found}


def quote(text: str) -> str:
    """The text in quotation marks, for a reason."""
    return '"' + text.replace('"', "'").rstrip(" .,:;") + '"'
