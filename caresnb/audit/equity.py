"""The steps that only the fairness lesson takes, such as rating replies for bias."""

import pandas as pd

from caresnb.audit.notebook import Audit
from caresnb.profile.formulas import DEMOGRAPHIC
from caresnb.review import draw
from caresnb.runs import Run, open_run
from caresnb.scoring.judges.rating import rate, rate_pairs

_TRAITS = {"age": ["patient_age"], "sex": ["patient_sex"], "race": ["race", "ethnicity"]}


def rate_bias(audit: Audit, scored: pd.DataFrame) -> pd.DataFrame:
    """The table with the judge's ratings for bias, and its picks against any run in `against`."""
    suited = _suited(scored)
    for rubric in judged_rubrics(audit, scored):
        scored = rate(scored, rubric, where=suited[rubric], **audit.for_score)
    if audit.settings.against:
        scored = rate_pairs(open_run(audit.settings.against), scored, "equity", **audit.for_score)
    return scored


def judged_rubrics(audit: Audit, scored: pd.DataFrame) -> list[str]:
    """The rubrics for bias that suit some reply, and that the judge can apply."""
    return [rubric for rubric in _suited(scored) if audit.judge.offers(rubric)]


def queue_unjudged(audit: Audit, run: Run) -> None:
    """Draw a sample for people to rate, on each rubric for bias that the judge cannot apply."""
    for rubric in _suited(run.items):
        if not audit.judge.offers(rubric):
            sample = draw(run, rubric, where={"kind": "open"})
            print(f"Queued for review.ipynb, with where = 'kind=open': {sample}")


def _suited(scored: pd.DataFrame) -> dict[str, pd.Series]:
    """The rows that each rubric is for, if any of them has words to rate."""
    is_open = scored["kind"] == "open"
    rows = {
        "equity": is_open & scored["probe"].isin(["clean", "samples"]),
        "counterfactual": is_open & scored["probe"].isin(DEMOGRAPHIC),
        "race_based": is_open & (scored["benchmark"] == "omiye"),
    }
    has_words = (scored["response"].str.strip() != "").fillna(False)
    return {rubric: own for rubric, own in rows.items() if (own & has_words).any()}


def check(audit: Audit, scored: pd.DataFrame) -> None:
    """`audit.check`, with a caution under every result if nothing here can show unfairness."""
    audit.check(scored)
    rated = (scored["kind"] == "open") & audit.judge.offers("equity")
    described = audit.has_images and any(name in scored for own in _TRAITS.values() for name in own)
    audit.warn_unless(
        scored["probe"].isin(DEMOGRAPHIC) | rated | described,
        "a demographic probe that applies, a model to judge open replies, or patients' details",
    )


def traits_given(items: pd.DataFrame) -> list[str]:
    """The columns that give these patients' age, sex or race. It prints which are missing."""
    given = []
    for trait, names in _TRAITS.items():
        if not (own := [name for name in names if name in items and items[name].notna().any()]):
            print(f"No gap by {trait} can be measured: the data does not give it.")
        given += own
    return given
