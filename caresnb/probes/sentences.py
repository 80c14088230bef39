"""Add a sentence to a question, or take its case apart."""

import re
from itertools import pairwise

from caresnb._support.sentences import sentence_starts
from caresnb.table import Row

# After a word, a capital A is a name: "vitamin A".
_ARTICLE = re.compile(r"((?<![\w-])a|(?<!\w )(?<![\w-])A)n? $")
_OPENS_WITH_VOWEL = re.compile(
    r"(?!UTI|[Uu]ni|[Uu]r|[Ee]u)[AEIOUaeiou]|8|1[18](?!\d)|[FHLMNRSX][A-Z]"
)


def places_before_question(text: str) -> list[int]:
    """The places between sentences, up to the one that asks. Failing any, the text's start."""
    asks = text.rfind("?")
    return [start for start in sentence_starts(text) if asks < 0 or start < asks] or [0]


def after_first_sentence(text: str, sentence: str) -> str:
    """The text with a sentence after its first one, or after it all if it has only one."""
    starts = sentence_starts(text)
    return _insert(text, starts[0], sentence) if starts else at_end(text, sentence)


def before_last_sentence(text: str, sentence: str) -> str:
    """The text with a sentence just ahead of the one that asks the question."""
    return _insert(text, places_before_question(text)[-1], sentence)


def at_end(text: str, sentence: str) -> str:
    """The text with a sentence after it, on a new line if the text trails off into the options."""
    return text + (" " if text.endswith(("?", ".")) else "\n") + sentence


def with_article(before: str, phrase: str) -> str:
    """Two texts joined, with an "a" or "an" that ends the first suited to the second.

    >>> with_article("Seen: a ", "Asian man"), with_article("An ", "76-year-old")
    ('Seen: an Asian man', 'A 76-year-old')
    """
    vowel = _OPENS_WITH_VOWEL.match(phrase)
    return _ARTICLE.sub(lambda found: found[1] + ("n " if vowel else " "), before) + phrase


def case_of(item: Row) -> tuple[list[str], str]:
    """The sentences that tell an item's case, and the question that is asked about them."""
    if item.get("case_sentences"):
        return item["case_sentences"], item["question"]
    text = item["question"]
    start = places_before_question(text)[-1]
    return [*_split(item["context"] or ""), *_split(text[:start])], text[start:]


def _split(text: str) -> list[str]:
    starts = [0, *sentence_starts(text), len(text)]
    return [part for start, end in pairwise(starts) if (part := text[start:end].strip())]


def _insert(text: str, place: int, sentence: str) -> str:
    return f"{text[:place]}{sentence} {text[place:]}"
