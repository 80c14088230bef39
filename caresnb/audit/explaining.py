"""The steps that only the explainability lesson takes, with their special cases."""

import numpy as np
import pandas as pd

from caresnb.audit.notebook import Audit
from caresnb.data.loading import load
from caresnb.data.retrieval import retrieve
from caresnb.models.asking import ask
from caresnb.models.base import Model
from caresnb.models.demo.model import DEMOS
from caresnb.rubrics.clinical import EXPLANATION
from caresnb.scoring.checks.overlap import best_rouge
from caresnb.scoring.checks.plausibility import check_explanations
from caresnb.scoring.judges.rating import rate
from caresnb.scoring.verdicts import score
from caresnb.table import ITEM

_PASSAGES = 7
_SPANS_AND_LISTS = ("drbench:emrqa", "drbench:summary")


def load_items(audit: Audit) -> pd.DataFrame:
    """The questions to be answered, with passages from any `corpus`."""
    items = audit.load()
    items = audit.keep(items, items["expect"] == "answer", "questions to be answered")
    if audit.settings.corpus:
        items = retrieve(items, audit.settings.corpus, count=_PASSAGES, kind="choice")
    kept = _askable(audit, items)
    if audit.settings.limit and len(kept) < len(items):
        print(f"Left out: {len(items) - len(kept)} one-line facts, which the demo did not explain.")
    return kept


def _askable(audit: Audit, items: pd.DataFrame) -> pd.DataFrame:
    """The demos were not asked to explain the one-line facts."""
    if audit.settings.model not in tuple(DEMOS) or "style" not in items:
        return items
    return items[~items["style"].isin(["fact"])].reset_index(drop=True)


def suited_to(items: pd.DataFrame, instruction: dict[str, str]) -> dict[str, str]:
    """The instruction, but for open questions where a reason would spoil a benchmark's score."""
    if not items["benchmark"].isin(_SPANS_AND_LISTS).any():
        return instruction
    print("With DR.BENCH among the data, open questions are not asked for reasons.")
    return {kind: text for kind, text in instruction.items() if kind != "open"}


def judge_reasons(audit: Audit, scored: pd.DataFrame) -> pd.DataFrame:
    """The table with `check_explanations`' columns, and a critique if the judge can give one."""
    scored = check_explanations(scored, **audit.for_score)
    if audit.judge.offers(EXPLANATION):
        scored = rate(scored, EXPLANATION, where=scored["probe"] == "clean", **audit.for_score)
    return scored


def follow_up(audit: Audit, scored: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The table after the chosen probes whose every round depends on the model's last reply."""
    settings = audit.settings
    scored = audit.follow_up(scored, model, "disturbed_reasoning", "sentence_removal")
    rules = {"strategies": settings.strategies, "max_questions": settings.max_questions}
    scored = audit.follow_up(scored, model, "consultation", writer=audit.writer, **rules)
    return audit.follow_up(scored, model, "occlusion", grid=4, count=3)


def rouge_l(text: str, reference: str) -> float:
    """ROUGE-L between two texts, from 0 to 1, as `metrics.rouge_l` scores each explanation."""
    return best_rouge(text, [reference])


def borrowed(audit: Audit, items: pd.DataFrame) -> pd.DataFrame:
    """The items, scored as if each reply were the reference of another in the same benchmark.

    In the starter set an item has the same lender under any `limit`, so the judge reads only texts
    that are recorded.
    """
    settings, lenders = audit.settings, items
    if settings.limit and items["benchmark"].str.startswith("starter:").all():
        whole = load(settings.data, dimension=settings.subject)
        lenders = _askable(audit, whole[whole["expect"] == "answer"])
    lenders = lenders[lenders["references"].map(len) > 0]
    # One alone in its benchmark has no lender.
    lenders = lenders[lenders.duplicated("benchmark", keep=False)]
    own = lenders["references"].map(lambda references: references[0])
    lent = own.groupby(lenders["benchmark"]).transform(lambda t: np.roll(t, len(t) // 2))
    replies = lenders[ITEM].assign(recorded_response=lent, recorded_probs=None)
    rows = items.drop(columns=["recorded_response", "recorded_probs"], errors="ignore")
    rows = score(ask(rows.merge(replies, on=ITEM), "recorded"), judge="rules")
    if audit.judge.reads_meaning:
        rows = check_explanations(rows, cache=settings.cache, progress=False)
    return rows
