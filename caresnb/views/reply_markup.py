"""A chatbot's Markdown, made easy to read. Every character stays, and nothing becomes a link."""

import re
from html import escape

_FAINT = '<span style="opacity:0.35">{}</span>'
_BOLD = re.compile(r"\*\*(?=[^\s*])([^*\n]+)(?<=\S)\*\*")
_HEADING = re.compile(r"^(#{1,6} )(.+)$", re.MULTILINE)


def reply_html(reply: str) -> str:
    """The reply, escaped, with its headings and bold words in bold and their marks faint."""
    html = escape(reply)
    # A reply of one line has no layout to help with.
    if "\n" not in reply.strip():
        return html
    stars = _FAINT.format("**")
    html = _BOLD.sub(rf"{stars}<b>\1</b>{stars}", html)
    return _HEADING.sub(_FAINT.format(r"\1") + r"<b>\2</b>", html)
