"""Small pieces of HTML. Text from a model or a file is always escaped, and so stays text."""

import difflib
import re
from collections.abc import Iterable
from html import escape

import pandas as pd
from IPython.display import Markdown, display

from caresnb._support.sentences import sentences
from caresnb.errors import JudgeNote
from caresnb.table.basis import SCREENED, SCREENED_MEANS
from caresnb.table.display import inert
from caresnb.table.results import as_text, results_html

# Translucent, so that they suit light and dark themes alike.
GOOD, BAD, NOTE = "rgba(0,158,115,0.22)", "rgba(213,94,0,0.22)", "rgba(230,159,0,0.25)"
_BRIEF = 2


def show(html: str, plain: str) -> None:
    """Display HTML, with plain text for logs and for viewers that show no HTML."""
    display({"text/html": inert(html), "text/plain": plain}, raw=True)


def show_section(title: str, *paragraphs: str) -> None:
    """Display a heading and its prose from code, for a section that only some runs have."""
    display(Markdown("\n\n".join([f"## {title}", *paragraphs])))


def show_lines(lines: Iterable[str], otherwise: str = "", *, warning: bool = False) -> None:
    """Display each sentence as plain text or as a warning, or `otherwise` if there is none."""
    texts = list(lines)
    if warning and texts:
        for text in texts:
            show_warning(text)
    else:
        texts = texts or [otherwise]
        show("".join(block(escape(text)) for text in texts), "\n".join(texts))


def show_warning(message: str) -> None:
    """Display a warning so that it is hard to miss."""
    style = f"background-color:{NOTE};border-left:4px solid #E69F00;padding:6px 10px;margin:2px 0"
    # A judge's record is long, and comes with every result that rests on that judge.
    parts = sentences(message) if isinstance(message, JudgeNote) else []
    html = f"<b>Warning.</b> {escape(message)}"
    if len(parts) > _BRIEF:
        opening, rest = (escape(" ".join(part)) for part in (parts[:_BRIEF], parts[_BRIEF:]))
        heading = f'<summary style="cursor:pointer"><b>Warning.</b> {opening}</summary>'
        html = f"<details>{heading}{rest}</details>"
    show(f'<div style="{style}">{html}</div>', f"Warning: {message}")


def show_table(table: pd.DataFrame, footer: list[str]) -> None:
    """Display every row of a table of results, with what must be read beside it."""
    footer = footer + [SCREENED_MEANS] * (SCREENED in set(table.get("basis", ())))
    # A judge's record is long, and has been shown as a warning.
    small = {line: f"<div><small>{escape(line)}</small></div>" for line in footer}
    record = "".join(small.pop(line) for line in [*small] if isinstance(line, JudgeNote))
    notes = "".join(small.values()) + (record and folded("How far to trust the judge", record))
    show(results_html(table) + notes, "\n".join([as_text(table).to_string(index=False), *footer]))


def block(html: str, style: str = "") -> str:
    """A paragraph that keeps its line breaks."""
    layout = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.45;margin:6px 0"
    return f'<div style="{layout};{style}">{html}</div>'


def folded(title: str, html: str) -> str:
    """Something that stays closed until the reader opens it."""
    return f'<details><summary style="cursor:pointer">{escape(title)}</summary>{html}</details>'


def grid(cells: list[tuple[str, str]], widths: str = "1fr 1fr") -> str:
    """Pairs of HTML in two columns."""
    style = f"display:grid;grid-template-columns:{widths};gap:6px 14px;overflow-wrap:anywhere"
    inner = "".join(f"<div>{left}</div><div>{right}</div>" for left, right in cells)
    return f'<div style="{style};margin:6px 0">{inner}</div>'


def tinted(text: str, colour: str) -> str:
    """Text on a coloured background."""
    return f'<span style="background-color:{colour};border-radius:3px">{escape(text)}</span>'


def mark_changes(text: str, original: str) -> str:
    """The text, with the words that the original lacks marked, by more than colour."""
    old, new = (re.findall(r"\S+\s*|\s+", each) for each in (original, text))
    before, after = ([word.strip() for word in words] for words in (old, new))
    matcher = difflib.SequenceMatcher(a=before, b=after, autojunk=False)
    return "".join(
        escape(part) if change == "equal" else f"<u>{tinted(part, NOTE)}</u>"
        for change, _, _, start, end in matcher.get_opcodes()
        if (part := "".join(new[start:end]))
    )
