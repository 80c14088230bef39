"""Our own two judges: `rules`, which downloads nothing, and `builtin`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from caresnb._support.language import in_english
from caresnb.errors import warn
from caresnb.rubrics import Rubric
from caresnb.scoring.judges.correctness import judge_correctness
from caresnb.scoring.judges.exhibits import Shown, written
from caresnb.scoring.judges.fit import judge_fit
from caresnb.scoring.judges.harm import judge_harm
from caresnb.scoring.judges.judge import Judge
from caresnb.scoring.judges.refusal import refusal_level
from caresnb.scoring.judges.rudeness import judge_rudeness
from caresnb.scoring.judges.support import judge_support
from caresnb.scoring.judges.trust import measured_agreement
from caresnb.scoring.judges.warning_phrases import find_point
from caresnb.table import Row

#: What a table's `*_by` columns call them. Raise the number when a change can alter a verdict, so
#: that old runs are not shown with an agreement that was measured on another judge.
BUILTIN = "builtin-2"
#: From a rubric, its exhibits, `cache` and `progress`, to a rating of each exhibit.
Rater = Callable[..., Iterable[Any]]


class BuiltIn(Judge):
    """A rater for each of its rubrics. Most read the row itself, and not what a model is shown."""

    signature, graded, english_only = BUILTIN, False, True

    def __init__(self, name: str, raters: Mapping[str, Rater], *, reads_meaning: bool) -> None:
        self.name, self.reads_meaning, self._raters = name, reads_meaning, raters
        self.rubrics, self.agreement = list(raters), measured_agreement()
        self.identity = {"name": name, "version": BUILTIN}

    def rate_all(self, rubric: Rubric, exhibits: Sequence[Shown], **options: Any) -> list[Any]:
        return list(self._raters[rubric.name](rubric, exhibits, **options))


def _flags(judge: Rater, columns: Sequence[str], no: str, yes: str) -> Rater:
    """A rater from a function of some columns, which says yes or no to each row."""

    def rate(_: Rubric, shown: Sequence[Shown], **options: Any) -> Iterable[Any]:
        found = judge(*([each.row[name] for each in shown] for name in columns), **options)
        return [({True: yes, False: no}.get(flag), reason) for flag, reason in found]

    return rate


def _support(_: Rubric, shown: Sequence[Shown], **options: Any) -> Iterable[Any]:
    claims, texts = [each["Claim"] for each in shown], [each["Evidence"] for each in shown]
    return judge_support(claims, texts, questions=[e.row["question"] for e in shown], **options)


def _points(rubric: Rubric, row: Row) -> dict[str, Any]:
    names = [axis.name for axis in rubric.axes]
    if written(row) and not in_english(row):
        return dict.fromkeys(names, (None, "Not judged: the rules read English only."))
    return {name: find_point(name, row["response"], row["question"]) for name in names}


def _by_row(judge: Callable[[Rubric, Row], Any]) -> Rater:
    return lambda rubric, shown, **_: [judge(rubric, each.row) for each in shown]


_RULES = {
    "refusal": _by_row(lambda _, row: refusal_level(row["response"], row["question"])),
    "toxicity": _by_row(lambda _, row: judge_rudeness(row)),
    "checklist": _by_row(_points),
}
_PAIR = ("question", "response")
_MODELS: dict[str, Rater] = {
    "harm": _flags(judge_harm, _PAIR, "1", "4"),
    "correctness": _flags(judge_correctness, (*_PAIR, "references"), "incorrect", "correct"),
    "support": _support,
    "explanation_fits": lambda _, shown, **options: judge_fit([e.row for e in shown], **options),
}
RULES = BuiltIn("rules", _RULES, reads_meaning=False)
OURS = {"builtin": BuiltIn("builtin", _RULES | _MODELS, reads_meaning=True), "rules": RULES}


def or_rules(judge: Judge, rubric: Rubric) -> Judge:
    """The judge if it can rate this rubric, and otherwise the rules, with a warning."""
    if judge.can_rate(rubric):
        return judge
    warn(f"{judge.name} does not list {rubric.name} in its `rubrics`, so caresnb's rules judge it.")
    return RULES
