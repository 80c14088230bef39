"""Keeping a model's thinking apart from its reply, so that thinking is never scored."""

import re

_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)


def split_reasoning(reply: str) -> tuple[str, str, bool]:
    """The reasoning, the visible reply, and whether a thinking block was left open.

    Text before a closing tag with no opener is reasoning: many chat templates put the opener in
    the prompt. So is all that follows an unclosed opener. A reply with no tags is unchanged.

    >>> split_reasoning("<think>Not A.</think> B")
    ('Not A.', 'B', False)
    """
    thoughts: list[str] = []
    visible: list[str] = []
    position, is_open = 0, False
    for tag in _TAG.finditer(reply):
        closes = bool(tag[1])
        (thoughts if is_open or closes else visible).append(reply[position : tag.start()])
        position, is_open = tag.end(), not closes
    if position == 0:
        return "", reply, False
    (thoughts if is_open else visible).append(reply[position:])
    return _join(thoughts), _join(visible), is_open


def _join(parts: list[str]) -> str:
    return "\n".join(part.strip() for part in parts if part.strip())
