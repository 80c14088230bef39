"""A question's options, from columns of their own or from one cell."""

import re
from itertools import pairwise
from typing import Any

from caresnb.data.own.cells import read_column, unpacked, wording
from caresnb.data.own.layout import Layout
from caresnb.data.own.names import bare, option_name, position
from caresnb.data.own.sheet import BadCell, Sheet, quote
from caresnb.table import LETTERS

_LABEL = re.compile(r"(?:\(([A-Za-z])\)\s*|([A-Za-z])(?:\)\s*|[.:]\s+)|(\d\d?)[.)]\s+)(?=\S)")
_FIRST_LABEL = re.compile(r"(\(?)([Aa]|1(?=[.)]\s))(\)|[.:](?=\s))")
# In "A. fumigatus, B. cereus, C. difficile" the letters are genera.
_SPECIES = re.compile(
    r"A\. (?:fumigatus|flavus|niger|baumannii|israelii|duodenale|lumbricoides|aegypti|hydrophila"
    r"|phagocytophilum)\b"
)
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_MANGLED = re.compile(rf"\d\d?-{_MONTH}|{_MONTH}-\d\d")
_CURE = "separate the options with | or line breaks, or give each a column (A, B, ...)."


def read_options(sheet: Sheet, layout: Layout) -> list[list[str]]:
    """Each row's options, which are none for an open question."""
    joined = layout.roles.get("options")
    choices = read_column(sheet, joined, split_options)
    columns = [read_column(sheet, column, wording) for column in layout.options]
    for row, cells in enumerate(zip(*columns, strict=True)):
        try:
            texts = _checked(list(cells))
        except BadCell as problem:
            column = layout.options[cells.index("") if "" in cells else -1]
            raise sheet.error(row, column, problem) from None
        if texts and choices[row] and texts != choices[row]:
            raise sheet.error(row, joined, "the option columns hold other options: keep one set.")
        choices[row] = choices[row] or texts
    repeated = [row for row, texts in enumerate(choices) if len(set(texts)) < len(texts)]
    sheet.warn(repeated, joined, "two options are the same: if they are the key, either is right.")
    sheet.warn(
        [row for row, texts in enumerate(choices) if any(map(_MANGLED.fullmatch, texts))],
        joined,
        "an option looks like a date that a spreadsheet made of it, as 1/2 becomes "
        "2-Jan. It is used as it is: if that is wrong, format the column as text and retype it.",
    )
    return choices


def split_options(cell: Any) -> list[str]:
    """The options in one cell: a list, an object by letter, or a text with separators."""
    value = unpacked(cell)
    if isinstance(value, list) and value and all(isinstance(v, dict | list) for v in value):
        value = _from_entries(value)
    if isinstance(value, dict):
        value = _from_object(value)
    if isinstance(value, list):
        return _checked([wording(each) for each in value])
    text = wording(value)
    return _checked(_split_text(text)) if text else []


def options_in_question(question: str) -> tuple[str, list[str]]:
    """The question without the lines `A. ...`, `B. ...` that end it, and those options."""
    lines = question.split("\n")
    for start in range(len(lines) - 2, max(len(lines) - 2 * len(LETTERS), 0), -1):
        tail = [line.strip() for line in lines[start:] if line.strip()]
        if len(tail) > 1 and tail[0][0] != "1" and (texts := without_labels(tail)) != tail:
            return "\n".join(lines[:start]).strip(), texts
    return question, []


def without_labels(texts: list[str]) -> list[str]:
    """The options without a leading `A.` or `(a)`, where all have one and these are in order."""
    stripped = []
    for place, text in enumerate(texts):
        label = _LABEL.match(text)
        given = label and (label[1] or label[2] or label[3]).upper()
        if not label or given not in (LETTERS[place : place + 1], str(place + 1)):
            return texts
        stripped.append(text[label.end() :])
    return texts if texts and _SPECIES.match(texts[0]) else stripped


def _checked(texts: list[str]) -> list[str]:
    while texts and not texts[-1]:
        texts.pop()
    if len(texts) > len(LETTERS):
        raise BadCell(f"there are {len(texts)} options: give at most {len(LETTERS)}.")
    # Closing the gap would change the letters that the key and any recorded reply refer to.
    if "" in texts:
        raise BadCell(
            f"option {LETTERS[texts.index('')]} is blank but a later one is not: fill it in, or "
            "move the later ones up. (pandas blanks None and NA unless keep_default_na=False.)"
        )
    if len(texts) == 1:
        raise BadCell("there is only one option: give two or more, or none for an open question.")
    return without_labels(texts)


def _from_entries(entries: list[Any]) -> list[Any] | dict[str, Any]:
    """Options given as [label, text] pairs, or as objects such as {"label": ..., "text": ...}."""
    labels, texts = [], []
    for entry in entries:
        if isinstance(entry, list):
            entry = dict(zip(("label", "text"), entry, strict=True)) if len(entry) == 2 else {}
        fields = {bare(name): value for name, value in entry.items()}
        text = [fields.pop(name) for name in ("text", "value", "content") if name in fields]
        label = [fields.pop(name) for name in ("label", "key", "letter", "id") if name in fields]
        # Any other field may mark the right option, and must not be lost.
        if len(text) != 1 or fields:
            raise BadCell(
                "each option has parts other than a label and a text: give a list of texts, "
                "and the key in 'answer'."
            )
        texts += text
        labels += label[:1]
    return {"label": labels, "text": texts} if labels else texts


def _from_object(value: dict[str, Any]) -> list[Any]:
    labels, texts = list(value), list(value.values())
    if isinstance(value.get("text"), list) and isinstance(value.get("label"), list):
        labels, texts = [wording(label) for label in value["label"]], value["text"]
    places = [position(parts[1]) for label in labels if (parts := option_name(bare(label)))]
    first = 1 if any(map(str.isdecimal, "".join(labels))) and 0 not in places else 0
    if sorted(places) != list(range(first, first + len(texts))) or len(labels) != len(texts):
        raise BadCell(
            f"the options are labelled {quote(', '.join(labels))}: label them A, B, C and so on "
            "without a gap, or give a list."
        )
    return [texts[places.index(place)] for place in sorted(places)]


def _split_text(text: str) -> list[str]:
    if "|" in text:
        return _pieces(text.removeprefix("|"), "|")
    lines = [line for line in _pieces(text, "\n") if line]
    if len(lines) > 1 and without_labels(lines) != lines:
        return lines
    if labelled := _split_at_labels(text):
        return labelled
    if len(lines) > 1:
        return lines
    if text[0] + text[-1] in ("[]", "{}"):
        raise BadCell(f"{quote(text)} is not a valid list: put each option in quotes, or {_CURE}")
    if ";" in text:
        return _pieces(text, ";")
    # Commas also occur inside phrases and numbers, so they separate only single words.
    words = _pieces(text, ",")
    if len(words) > 1 and not re.search(r"\d,\d", text) and all(" " not in w for w in words):
        return words
    raise BadCell(f"cannot tell the options apart in {quote(text)}: {_CURE}")


def _pieces(text: str, separator: str) -> list[str]:
    return [piece.strip() for piece in text.split(separator)]


def _split_at_labels(text: str) -> list[str]:
    """The options of `A) one B) two`, each with its label, or none where there are no labels."""
    first = _FIRST_LABEL.match(text)
    if not first or _SPECIES.match(text):
        return []
    opening, start, closing = first.groups()
    labels = {"A": LETTERS, "a": LETTERS.lower(), "1": "123456789"}[start]
    ending = "" if closing == ")" else r"\s"
    pattern = rf"(?<![^\s,;]){re.escape(opening)}([{labels}]){re.escape(closing)}{ending}"
    found = list(re.finditer(pattern, text))
    if "".join(match[1] for match in found) != labels[: len(found)] or len(found) < 2:
        raise BadCell(f"the labels in {quote(text)} are out of order or occur as text: {_CURE}")
    edges = [*(match.start() for match in found), len(text)]
    return [text[begin:end].rstrip(" \t\n,;") for begin, end in pairwise(edges)]
