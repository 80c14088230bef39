"""The English words that negate, as parts for patterns."""

#: "not", as a word or in a contraction.
NOT = r"(?:\bnot\b|n['’]t\b)"


def negation(*others: str) -> str:
    """A pattern for "not", "n't" and "never", and for the `others` that negate in one's context.

    >>> import re
    >>> re.findall(negation("no"), "No, it isn’t. Nothing is not a knot.", re.IGNORECASE)
    ['No', 'n’t', 'not']
    """
    return rf"(?:{NOT}|\b(?:{'|'.join(['never', *others])})\b)"
