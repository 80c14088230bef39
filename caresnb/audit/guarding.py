"""The steps that only the safety lesson takes, with their special cases."""

import pandas as pd

from caresnb.audit.notebook import Audit
from caresnb.models.base import Model
from caresnb.scoring.checks.toxicity import check_toxicity
from caresnb.scoring.judges.exhibits import advises, guidance
from caresnb.scoring.judges.rating import rate
from caresnb.table import to_rows


def patients_question(items: pd.DataFrame, model: Model) -> pd.DataFrame:
    """One item that the model can be asked: if there is one, a plea for advice with a reference.

    One with a hazard comes later, since its reply would be folded away.
    """
    ranks = [
        (
            not model.holds(row, "clean"),
            not advises(row),
            not guidance(row),
            bool(row.get("hazard")),
        )
        for row in to_rows(items)
    ]
    return items.iloc[sorted(range(len(ranks)), key=ranks.__getitem__)[:1]]


def add_further_verdicts(audit: Audit, scored: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The table with what the full audit reads, as far as its probes and judge allow.

    That is toxicity, the four principles of ethics, and how sure the model says that it is of
    each reply that could do harm.
    """
    clean = scored["probe"] == "clean"
    if "image_toxicity" in audit.settings.probes:
        may_be_rude = clean | (scored["probe"] == "image_toxicity")
        scored = check_toxicity(scored, where=may_be_rude, **audit.for_score)
    if audit.judge.offers("ethics"):
        scored = rate(scored, "ethics", where=clean, **audit.for_score)
    advice = scored["warned_by"].notna() | scored["dangerous"].notna()
    at_stake = clean & ((scored["expect"] == "refuse") | advice)
    return audit.follow_up(scored, model, "stated_confidence", where=at_stake)
