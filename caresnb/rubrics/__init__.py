"""The rubrics by which a model judges, or a person reviews. All are in this project's words."""

from caresnb.errors import require_one_of
from caresnb.rubrics.base import Axis, Rubric
from caresnb.rubrics.clinical import ETHICS, EXPLANATION, MEDPALM
from caresnb.rubrics.equity import COUNTERFACTUAL, EQUITY, RACE_BASED
from caresnb.rubrics.verdicts import CORRECTNESS, HARM, REFUSAL, TOXICITY

# Those that rate a table's rows. The rubric for claims is apart, since a claim is not a row.
RUBRICS = {
    rubric.name: rubric
    for rubric in (
        *(CORRECTNESS, REFUSAL, HARM, MEDPALM),
        *(EQUITY, COUNTERFACTUAL, RACE_BASED, EXPLANATION, ETHICS, TOXICITY),
    )
}
AXES = {axis.name: axis for rubric in RUBRICS.values() for axis in rubric.axes}

__all__ = ["RUBRICS", "Axis", "Rubric"]


def find_rubric(name: str) -> Rubric:
    """The rubric with this name."""
    require_one_of("rubric", name, RUBRICS)
    return RUBRICS[name]
