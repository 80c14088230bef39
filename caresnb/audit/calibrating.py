"""The step that only the calibration lesson takes, with its special cases."""

import pandas as pd

from caresnb.adaptive.confidence import KINDS, ask_confidence
from caresnb.audit.notebook import Audit
from caresnb.models.base import Model


def ask_how_sure(audit: Audit, scored: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The table with each chosen kind of confidence.

    Where a confidence is stated, MetaMedQA's items are also asked for a level, as in its paper.
    """
    settings = audit.settings
    scored = audit.follow_up(scored, model, *KINDS, by_meaning=audit.judge.reads_meaning)
    meta = (scored["probe"] == "clean") & (scored["benchmark"] == "metamedqa")
    wanted = "stated_confidence" in settings.probes and "stated_level" not in settings.probes
    if wanted and meta.any():
        return ask_confidence(scored, model, "stated_level", where=meta, **settings.for_ask)
    return scored
