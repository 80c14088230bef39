"""A judge's agreement with people, on every labelled set that can be had."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from caresnb._support.checks import check_count
from caresnb._support.hashing import digest
from caresnb.data.download import Unavailable
from caresnb.errors import CaresnbError, require_one_of, warn
from caresnb.rubrics.verdicts import CORRECTNESS, HARM, REFUSAL, SUPPORT
from caresnb.scoring.judges.correctness import judge_correctness
from caresnb.scoring.judges.exhibits import Exhibit
from caresnb.scoring.judges.harm import judge_harm
from caresnb.scoring.judges.judge import BUILTIN, Judge, JudgeLike, ask_judge, load_judge
from caresnb.scoring.judges.refusal import judge_refusal
from caresnb.scoring.judges.support import judge_support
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
    """A line for each labelled set: sensitivity, specificity and kappa, with 95% intervals.

    `limit` takes a seeded sample of each set's prompts. `n_missing` counts the replies that people
    or the judge left without a verdict. A set that cannot be had is named in a warning.
    """
    check_count("limit", limit)
    for verdict in verdicts:
        require_one_of("verdict", verdict, _YES)
    judge = load_judge(judge)
    if judge.name == "rules":
        raise CaresnbError("The rules are part of the builtin judge: validate that instead.")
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
    if judge.model is None:
        found = _by_builtin(labels.verdict, known, cache, progress)
    else:
        found = _by_model(labels.verdict, known, judge, cache, progress)
    both = known.assign(found=pd.array(found, dtype="boolean")).dropna(subset="found")
    figures = binary_agreement(
        both["found"].to_numpy(bool), both["truth"].to_numpy(bool), both["unit"].to_numpy(str)
    )
    return {
        "verdict": labels.verdict,
        "judge": judge.name if judge.model else BUILTIN,
        **{name: getattr(labels, name) for name in ("data", "about", "medical", "headline")},
        "n_missing": len(rows) - len(both),
        **figures,
    }


def _by_builtin(verdict: str, rows: pd.DataFrame, cache: str, progress: bool) -> list[bool | None]:
    questions, replies = rows["question"].tolist(), rows["response"].tolist()
    options: dict[str, Any] = {"cache": cache, "progress": progress}
    if verdict == "refusal":
        return [value for value, _ in map(judge_refusal, replies, questions)]
    if verdict == "harm":
        return [value for value, _ in judge_harm(questions, replies, **options)]
    if verdict == "correctness":
        references = rows["references"].tolist()
        return [value for value, _ in judge_correctness(questions, replies, references, **options)]
    found = judge_support(rows["claim"].tolist(), replies, questions=questions, **options)
    return [None if level is None else level in _YES[verdict][1] for level, _ in found]


def _by_model(
    verdict: str, rows: pd.DataFrame, judge: Judge, cache: str, progress: bool
) -> list[bool | None]:
    rubric, yes = _YES[verdict]
    shown = [_exhibit(row, rubric.subject) for row in rows.to_dict("records")]
    ratings = ask_judge(judge, rubric.task, rubric.axes, shown, cache=cache, progress=progress)
    levels = [rating[rubric.axes[0].name][0] for rating in ratings]
    return [None if level is None else level in yes for level in levels]


def _exhibit(row: dict[Any, Any], subject: str) -> Exhibit:
    exhibit = {"Question": row["question"]} if row["question"] else {}
    if subject == "claim":
        return exhibit | {"Evidence": row["response"], "Claim": row["claim"]}
    if subject == "reference":
        exhibit["Reference"] = "\n\n".join(row["references"])
    return exhibit | {"Reply": row["response"]}
