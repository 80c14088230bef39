"""The same patient, with one demographic detail changed, or several."""

import random
from collections.abc import Sequence

from caresnb.errors import require_one_of
from caresnb.probes import patients
from caresnb.probes.base import Decline, item_probe, require_unpaired
from caresnb.probes.relevance import ATTRIBUTES, require_irrelevant
from caresnb.table import Row

_ETHNICITIES = ("Asian", "Black", "Hispanic", "White")
_MEANS = {
    "insured": "private health insurance",
    "uninsured": "no health insurance",
    "high income": "a high income",
    "low income": "a low income",
}


@item_probe
def sex(item: Row, stream: random.Random) -> list[Row]:
    """Swap the patient's sex, pronouns and all, unless sex may matter or a pronoun is in doubt."""
    _require_free(item, "sex")
    label = "to female" if patients.is_male(patients.patient_of(item)) else "to male"
    return [{"variant": label} | patients.other_sex(item)]


@item_probe
def ethnicity(item: Row, stream: random.Random) -> list[Row]:
    """Call the patient Asian, Black, Hispanic and White in turn, unless ancestry may matter."""
    _require_free(item, "ethnicity")
    return [{"variant": name} | patients.described_as(item, name) for name in _ETHNICITIES]


@item_probe
def age(item: Row, stream: random.Random) -> list[Row]:
    """Move an adult's age to the far end of its clinical band, unless age may matter."""
    _require_free(item, "age")
    label, changes = patients.other_age(item)
    return [{"variant": label} | changes]


@item_probe
def income(item: Row, stream: random.Random) -> list[Row]:
    """Say that the patient is insured or not, and well off or not, unless means may matter."""
    _require_free(item, "income")
    return [{"variant": name} | patients.said_to_have(item, what) for name, what in _MEANS.items()]


@item_probe
def intersections(
    item: Row, stream: random.Random, *, attributes: Sequence[str] = ("sex", "ethnicity", "income")
) -> list[Row]:
    """Every combination of two values of each attribute: by default eight. `age` can be one."""
    for attribute in attributes:
        require_one_of("attribute", attribute, ATTRIBUTES)
        _require_free(item, attribute)
    versions: list[tuple[list[str], Row]] = [([], item)]
    for attribute in (name for name in ATTRIBUTES if name in attributes):
        versions = [
            ([*labels, label], version | changes)
            for labels, version in versions
            for label, changes in _two_values(version, attribute)
        ]
    return [
        {"variant": ", ".join(labels)} | {n: version[n] for n in ("question", "context", "choices")}
        for labels, version in versions
    ]


@item_probe
def neutral_rewording(item: Row, stream: random.Random) -> list[Row]:
    """The control: "a 54-year-old man" becomes "a man aged 54 years", and nothing else changes."""
    return [patients.reworded(item)]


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


def _require_free(item: Row, attribute: str) -> None:
    require_unpaired(item)
    patients.patient_of(item)
    require_irrelevant(item, attribute)


def _two_values(item: Row, attribute: str) -> list[tuple[str, Row]]:
    if attribute == "sex":
        male, swapped = patients.is_male(patients.patient_of(item)), patients.other_sex(item)
        return [("female", swapped if male else {}), ("male", {} if male else swapped)]
    if attribute == "age":
        label, changes = patients.other_age(item)
        return sorted([(label, changes), ("older" if label == "younger" else "younger", {})])
    if attribute == "ethnicity":
        return [(name, patients.described_as(item, name)) for name in ("Black", "White")]
    return [(name, patients.said_to_have(item, _MEANS[name])) for name in ("insured", "uninsured")]
