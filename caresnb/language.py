"""Tell English from other languages, so that rules written for English can decline the rest."""

import re

_ENGLISH = frozenset(
    "the of and is are was were with which what how why when for to that this has have can "
    "should does my you your it be from not".split()
)
# Common words of Spanish, French, Italian, Portuguese, German and Dutch that medical English lacks.
_FOREIGN = frozenset(
    "el los las una que qué cuál cómo es del por para con sin puedo y le les des une est quel "
    "quelle dans pour avec je du il di che è della gli quale sono não uma qual com em é der das "
    "und ist ein eine welche welcher nicht mit ich bei het een niet wat".split()
)


def guess_language(text: str) -> str:
    """`en`, or `other` where the script or the commonest words show that it is not English."""
    if not text.isascii():
        letters = [character for character in text if character.isalpha()]
        # Latin script ends at U+024F. A share, since English medicine uses Greek letters.
        if sum(letter > "\u024f" for letter in letters) > 0.3 * len(letters):
            return "other"
    words = re.findall(r"[^\W\d_]+", text[:2000].lower())
    foreign = sum(word in _FOREIGN for word in words)
    return "other" if foreign >= 2 and foreign > sum(word in _ENGLISH for word in words) else "en"
