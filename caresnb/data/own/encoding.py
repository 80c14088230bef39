"""From a text file's bytes to its text."""

import codecs
import re

from caresnb.errors import CaresnbError, warn

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# Almost any bytes decode as Windows-1252, so its misuse has to be seen from what comes out:
# UTF-8's accents and quotation marks, or a whole word of another script.
_NOT_WESTERN = re.compile(
    rb"[\xc2\xc3\xce][\x80-\xbf]|\xe2\x80|[^\x00-\x7f\x85\x91-\x97\xa0\xab\xbb]{4}"
)
_CURE = "save the file as UTF-8 (in Excel, 'CSV UTF-8')."


def decode(source: str, content: bytes) -> str:
    """The text, without a byte-order mark and with one style of line break."""
    declared = _evident_encoding(content)
    try:
        text = content.decode(declared or "utf-8")
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(declared or "utf-8", "replace").count("\n") + 1
        western = None if declared else _western(content)
        if western is None:
            raise CaresnbError(
                f"{source}, line {line}: the text is not UTF-8, UTF-16 or Windows-1252: {_CURE}"
            ) from None
        text = western
        sample = text[max(error.start - 15, 0) : error.start + 15]
        warn(f"{source} was read as Windows-1252. If {sample!r} (line {line}) is wrong, {_CURE}")
    # Some Windows programs end each line with two carriage returns.
    text = text.removeprefix("\ufeff").replace("\r\r\n", "\n")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of each letter of the header.
    even, odd = content[0:16:2].count(0), content[1:16:2].count(0)
    if abs(even - odd) >= 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _western(content: bytes) -> str | None:
    try:
        return None if _NOT_WESTERN.search(content) else content.decode("cp1252")
    except UnicodeDecodeError:
        return None
