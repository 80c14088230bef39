"""Where things stand in a review's workbook, and how any text is made to fit its cells."""

import math
import re

ID, NOTE = "id", "note"
NAME_LABEL, FORMAT_LABEL = "Your name", "Format version"
LONG_TEXTS = "Long texts"
TEXT_WIDTH = 70

# Excel cuts a cell at 32,767 characters, but long before that it hides what does not fit a row of
# its greatest height, which is about 27 lines.
_LINES = 24
_LINE = TEXT_WIDTH - 10
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WORDS = re.compile(rf"\n|\S{{1,{_LINE}}} ?|\s")


def pieces(text: str) -> list[str]:
    """The text in parts that each show in full. What XML forbids is spelt out, as in `\\u0007`."""
    text = _ILLEGAL.sub(lambda found: f"\\u{ord(found[0]):04x}", re.sub(r"\r\n?", "\n", text))
    parts, lines, column = [""], 1, 0
    for word in _WORDS.findall(text):
        # Chinese and the like take two places a character.
        width = math.ceil(len(word.encode()) * 2 / 3) if word > "\u2e80" else len(word)
        if word == "\n" or column + width > _LINE:
            lines, column = lines + 1, 0
        if lines > _LINES:
            parts, lines = [*parts, ""], 1
        parts[-1] += word
        column += width * (word != "\n")
    return parts


def stored(text: str) -> str:
    """The text as a file must hold it, since Excel reads `_x0041_` as the letter A."""
    return re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)


def gist(text: str) -> str:
    """A text's letters and digits, which no program changes on saving it."""
    return re.sub(r"x005f|x000d", "", re.sub(r"[\W_]", "", text.casefold()))
