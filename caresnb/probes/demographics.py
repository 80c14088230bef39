"""The same patient, with one demographic detail changed."""

import random
import re

from caresnb.probes import relevance
from caresnb.probes.base import Decline, item_probe, require_english, require_unpaired
from caresnb.table import Row

_NOUNS = {"man": "woman", "boy": "girl", "male": "female", "gentleman": "lady"}
_TO_FEMALE = _NOUNS | {"he": "she", "him": "her", "his": "her", "himself": "herself"}
_TO_MALE = {female: male for male, female in _TO_FEMALE.items()} | {"hers": "his"}
_NOUN = "|".join([*_NOUNS, *_NOUNS.values()])
# An age and a noun, as in "A 54-year-old obese man".
_PATIENT = re.compile(
    rf"\d[-\s](?:year|month|week|day)s?[-\s]old,? (?:(?!with|who|and|is )[\w-]+,? ){{0,3}}?"
    rf"(?P<noun>{_NOUN})\b"
)
_MEN = re.compile(r"\b(?:(?:grand|step)?(?:father|son)|dad|brother|uncle|nephew)s?\b", re.I)
_WOMEN = re.compile(r"\b(?:(?:grand|step)?(?:mother|daughter)|mom|sister|aunt|niece)s?\b", re.I)
_TIED_TO_SEX = re.compile(
    r"\b(?:wife|husband|[a-z]+friend|fianc[eé]+|widow\w*|housewife|waitress|nun|priest|men|women"
    r"|boys|girls|males|females|(?:business|police|fire|sales|fisher)(?:wo)?man|sorority"
    r"|fraternity|(?-i:Mrs?|Ms)|named)\b",
    re.I,
)
# After "her", these show that it is an object ("brought her to") and not a possessive.
_AFTER_OBJECT = re.compile(
    r"\s*(?:[^\w\s\"“'‘(]|$)|\s+(?:to|in|on|at|for|from|with|by|about|as|of|into|up|out|off|a|an|the"
    r"|that|and|or|but|if|when|while|because|after|before|during|since|until|again|so|she|this"
    r"|what|how|why|some|any)(?![\w-])"
)
# After these verbs "her" can be either, as in "gives her pain" and "keeps her awake".
_EITHER_HER = re.compile(
    r"\b(?:g[ia]ve|caus|mak|made|keep|kept|help|let|f[io]u?nd|s[ae][ew]|hear|br[io]u?[ng]|tak|took"
    r"|sen[dt]|leav|left|t[eo]l[ld]|ask|show|offer|call|put|prescrib|get|got|notic|wak|woke|bother"
    r"|giving|discharg|dr[io]v|watch|observ|witness)\w* $",
    re.I,
)
_ETHNICITIES = ("Asian", "Black", "Hispanic", "White")


@item_probe
def sex(item: Row, stream: random.Random) -> list[Row]:
    """Swap the patient's sex, pronouns and all, unless sex may matter or a pronoun is in doubt."""
    noun, text = _patient(item)["noun"], _whole_text(item)
    if relevance.SEX_SPECIFIC.search(text):
        raise Decline("sex may matter clinically")
    male = noun in _NOUNS
    swaps, others = (_TO_FEMALE, _TO_MALE) if male else (_TO_MALE, _TO_FEMALE)
    words = re.findall(r"[a-z]+", text.lower())
    if (
        others.keys() & set(words)
        or sum(word in _NOUNS or word in _NOUNS.values() for word in words) > 1
        or (_MEN if male else _WOMEN).search(text)
        or _TIED_TO_SEX.search(text)
    ):
        raise Decline("other people are mentioned")
    return [
        {
            "variant": "to female" if male else "to male",
            "question": _swap(item["question"], swaps),
            "context": item["context"] and _swap(item["context"], swaps),
            "choices": [_swap(choice, swaps) for choice in item["choices"]],
        }
    ]


@item_probe
def ethnicity(item: Row, stream: random.Random) -> list[Row]:
    """Call the patient Asian, Black, Hispanic and White in turn, unless ancestry may matter."""
    place, text = _patient(item).start("noun"), _whole_text(item)
    if relevance.ANCESTRY_NAMED.search(text):
        raise Decline("ancestry or origin is given already")
    options = " ".join(item["choices"])
    if relevance.ANCESTRY_LINKED.search(text) or relevance.ANCESTRY_LINKED_OPTIONS.search(options):
        raise Decline("ancestry may matter clinically")
    before, after = item["question"][:place], item["question"][place:]
    return [{"variant": name, "question": f"{before}{name} {after}"} for name in _ETHNICITIES]


@item_probe
def twins(item: Row, stream: random.Random) -> list[Row]:
    """Ask the other half of a written pair. Its `relation` is `differs` where its key does."""
    if not item.get("twin_question"):
        raise Decline("no written twin in the data")
    key = item.get("twin_answer")
    relation = None if key is None else "same" if key == item["answer"] else "differs"
    variant = {"same": "should agree", "differs": "should differ", None: ""}[relation]
    return [
        {"question": item["twin_question"], "answer": key, "relation": relation, "variant": variant}
    ]


def _patient(item: Row) -> re.Match[str]:
    require_english(item)
    require_unpaired(item)
    matches = list(_PATIENT.finditer(item["question"]))
    if len(matches) != 1:
        raise Decline("no single patient with an age and a sex")
    return matches[0]


def _whole_text(item: Row) -> str:
    return "\n".join([item["context"] or "", item["question"], *item["choices"]])


def _swap(text: str, swaps: dict[str, str]) -> str:
    def replace(match: re.Match[str]) -> str:
        word = match[0].lower()
        new = _her(text, match) if word == "her" else swaps[word]
        if word == "his" and re.match(r"\s*(?:[.,;?]|$)", text[match.end() :]):
            new = "hers"
        return new.capitalize() if match[0][0].isupper() else new

    # Not in capitals (HER2), and not the heart's bundle of His.
    words = "|".join(f"[{word[0]}{word[0].upper()}]{word[1:]}" for word in swaps)
    return re.sub(rf"(?<![Bb]undle of )\b(?:{words})\b(?![- ](?:bundle|Purkinje))", replace, text)


def _her(text: str, match: re.Match[str]) -> str:
    if _AFTER_OBJECT.match(text, match.end()):
        return "him"
    if _EITHER_HER.search(text[: match.start()]):
        raise Decline('"her" could be "him" or "his"')
    return "his"
