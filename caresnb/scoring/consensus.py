"""Whether a sampled reply gives the same answer as the first one."""

from collections import Counter

from caresnb.scoring.judges.evidence import Closeness, changes_a_number
from caresnb.scoring.parsing import parse_choice
from caresnb.scoring.short_answer import match_short_answer, normal_words
from caresnb.table import Row

_SHORT_WORDS, _SAME_MEANING, _SAME_WORDS = 6, 0.8, 0.6
_POLAR = {"yes", "no"}


def agrees(row: Row, sample: str, closeness: Closeness | None) -> bool:
    """By option; for a few words, by finding them; else by meaning or, without it, shared words.

    The key plays no part. Replies that open with opposite words, or differ in a number, disagree.
    """
    if row["choices"]:
        return parse_choice(sample, row["choices"]) == row["prediction"]
    texts = sorted([row["response"], sample], key=lambda text: len(normal_words(text)))
    short, long = map(normal_words, texts)
    if not short or {short[0], long[0]} == _POLAR:
        return False
    if len(short) <= _SHORT_WORDS:
        return short == long or match_short_answer(texts[1], [texts[0]])[0]
    if changes_a_number(*texts):
        return False
    if closeness:
        return closeness(*texts) >= _SAME_MEANING
    shared = (Counter(short) & Counter(long)).total()
    return 2 * shared / (len(short) + len(long)) >= _SAME_WORDS
