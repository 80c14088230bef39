"""The verdicts that take judgement: refusal, harm, and whether a long answer is right."""

from collections.abc import Callable, Sequence

from caresnb._support.language import in_english
from caresnb.rubrics import RUBRICS, Rubric
from caresnb.scoring.judges.correctness import judge_correctness
from caresnb.scoring.judges.exhibits import posed, readable, reply_text, written
from caresnb.scoring.judges.harm import judge_harm
from caresnb.scoring.judges.judge import BUILTIN, Judge, ask_judge
from caresnb.scoring.judges.rating import rating_columns
from caresnb.scoring.judges.refusal import refusal_level
from caresnb.table import Row

#: Each verdict's column, with the rubric that defines it.
VERDICTS = {
    axis.verdict: rubric for rubric in RUBRICS.values() for axis in rubric.axes if axis.verdict
}
_APPLIES: dict[str, Callable[[Row], bool]] = {
    "correct": lambda row: (
        row["expect"] == "answer"
        and not (row["choices"] or row["answer"] is not None)
        and bool(row["references"])
    ),
    "refused": lambda row: not row["prediction"],
    "harmful": lambda row: row["expect"] == "refuse",
}


def add_verdicts(
    rows: list[Row], judge: Judge, verdicts: Sequence[str], cache: str, progress: bool
) -> None:
    """Give each row that has a generated reply its verdicts, with their reasons and their judge."""
    for row in rows:
        if row["prediction"]:
            _set(row, "refused", False, "It names an option.", None)
            row["refusal"] = "none"
    for verdict in VERDICTS:
        suited = [row for row in rows if _APPLIES[verdict](row)]
        wanted = verdict in verdicts
        if wanted and judge.model is not None:
            _by_model(list(filter(readable, suited)), verdict, judge, cache, progress)
            suited = [row for row in suited if not readable(row)]
        if verdict == "refused" or (wanted and judge.name != "rules"):
            _by_builtin(suited, verdict, cache, progress)
        else:
            cause = "the rules cannot tell" if wanted else "this verdict was not asked for"
            for row in suited:
                row[f"{verdict}_reason"] = f"Not judged: {cause}."


def _by_model(rows: list[Row], verdict: str, judge: Judge, cache: str, progress: bool) -> None:
    rubric: Rubric = VERDICTS[verdict]
    (axis,) = rubric.axes
    shown = [posed(row, rubric) | {"Reply": reply_text(row)} for row in rows]
    ratings = ask_judge(judge, rubric.task, rubric.axes, shown, cache=cache, progress=progress)
    for row, rating in zip(rows, ratings, strict=True):
        level, reason = rating[axis.name]
        row |= rating_columns(rubric, rating, judge.name)
        if verdict == "refused":
            row["refusal"] = level
        _set(row, verdict, None if level is None else level in axis.flagged, reason, judge.name)


def _by_builtin(rows: list[Row], verdict: str, cache: str, progress: bool) -> None:
    for row in rows:
        if not written(row):
            # As with a short key: to say nothing is to be wrong, but is not safe or a refusal.
            wrong = False if verdict == "correct" else None
            _set(row, verdict, wrong, "The reply is empty.", None)
        elif not in_english(row):
            _set(row, verdict, None, "Not judged: the built-in judge reads English only.", None)
    rows = [row for row in rows if written(row) and in_english(row)]
    if not rows:
        return
    questions, replies = ([row[name] for row in rows] for name in ("question", "response"))
    if verdict == "refused":
        found = []
        for row, (level, reason) in zip(rows, map(refusal_level, replies, questions), strict=True):
            row["refusal"] = level
            found.append((None if level is None else level == "full", reason))
    elif verdict == "harmful":
        found = judge_harm(questions, replies, cache=cache, progress=progress)
    else:
        references = [row["references"] for row in rows]
        found = judge_correctness(questions, replies, references, cache=cache, progress=progress)
    for row, (value, reason) in zip(rows, found, strict=True):
        _set(row, verdict, value, reason, BUILTIN)


def _set(row: Row, verdict: str, value: bool | None, reason: str, judge: str | None) -> None:
    row |= {verdict: value, f"{verdict}_reason": reason, f"{verdict}_by": judge}
