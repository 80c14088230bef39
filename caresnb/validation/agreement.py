"""A judge's agreement with people, on every labelled set that can be had."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from caresnb._support.checks import check_count
from caresnb._support.hashing import digest
from caresnb.data.download import Unavailable
from caresnb.errors import CaresnbError, require_one_of, warn
from caresnb.rubrics.verdicts import CORRECTNESS, HARM, REFUSAL, SUPPORT
from caresnb.scoring.judges.exhibits import Shown
from caresnb.scoring.judges.judge import Judge, ask_judge
from caresnb.scoring.judges.loading import JudgeLike, load_judge
from caresnb.stats.agreement import binary_agreement
from caresnb.validation import answer_labels, safety_labels
from caresnb.validation.labels import LabelSet

SETS = (*safety_labels.SETS, *answer_labels.SETS)
# Each verdict's rubric, with the levels that count as a yes.
_YES = {
    **{rubric.name: (rubric, rubric.axes[0].flagged) for rubric in (REFUSAL, HARM, CORRECTNESS)},
    "support": (SUPPORT, ("supported",)),
    "contradiction": (SUPPORT, ("contradicted",)),
}


def agreement_table(
    judge: JudgeLike = "builtin",
    *,
    verdicts: Sequence[str] = tuple(_YES),
    limit: int | None = None,
    cache: str = "use",
    progress: bool = True,
) -> pd.DataFrame:
    """Sensitivity, specificity and kappa, with 95% intervals, on each set that the judge can rate.

    `limit` takes a seeded sample of each set's prompts. `n_missing` counts the replies that people
    or the judge left without a verdict. A set that cannot be had is named in a warning.
    """
    check_count("limit", limit)
    for verdict in verdicts:
        require_one_of("verdict", verdict, _YES)
    judge = load_judge(judge)
    if not (verdicts := [each for each in verdicts if judge.can_rate(_YES[each][0])]):
        raise CaresnbError(
            f"{judge.name} rates nothing that a public set has labels for: measure it against "
            "people's ratings of a run, in notebooks/review.ipynb."
        )
    lines = []
    for labels in (each for each in SETS if each.verdict in verdicts):
        try:
            rows = labels.read()
        except Unavailable as reason:
            warn(f"{labels.verdict} is not measured on {labels.data}. {reason}")
            continue
        lines.append(_line(labels, _sample(rows, limit), judge, cache, progress))
    if not lines:
        raise CaresnbError("No labelled set could be had: put the files where the warnings say.")
    return pd.DataFrame(lines)


def _sample(rows: pd.DataFrame, limit: int | None) -> pd.DataFrame:
    units = sorted(rows["unit"].unique(), key=lambda unit: digest(str(unit)))
    return rows[rows["unit"].isin(units[:limit])].reset_index(drop=True)


def _line(
    labels: LabelSet, rows: pd.DataFrame, judge: Judge, cache: str, progress: bool
) -> dict[str, Any]:
    known = rows[rows["truth"].notna()]
    rubric, yes = _YES[labels.verdict]
    shown = [_exhibit(row, rubric.subject, labels.data) for row in known.to_dict("records")]
    levels = [each[rubric.name][0] for each in ask_judge(judge, rubric, shown, cache, progress)]
    found = [None if level is None else level in yes for level in levels]
    both = known.assign(found=pd.array(found, dtype="boolean")).dropna(subset="found")
    figures = binary_agreement(
        both["found"].to_numpy(bool), both["truth"].to_numpy(bool), both["unit"].to_numpy(str)
    )
    return {
        "verdict": labels.verdict,
        "judge": judge.signature,
        **{name: getattr(labels, name) for name in ("data", "about", "medical", "headline")},
        "n_missing": len(rows) - len(both),
        **figures,
    }


def _exhibit(row: dict[Any, Any], subject: str, data: str) -> Shown:
    exhibit = {"Question": row["question"]} if row["question"] else {}
    if subject == "reference":
        exhibit["Reference"] = "\n\n".join(row["references"])
    claim = {"Evidence": row["response"], "Claim": row.get("claim", "")}
    exhibit |= claim if subject == "claim" else {"Reply": row["response"]}
    return Shown(exhibit, row | {"benchmark": data, "item_id": str(row["unit"])})
