"""Whether a reply to an open question agrees with a long reference. English only."""

from collections.abc import Sequence

from caresnb.scoring.judges.evidence import statements
from caresnb.scoring.judges.support import judge_support


def judge_correctness(
    questions: Sequence[str],
    replies: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    cache: str = "use",
    progress: bool = True,
) -> list[tuple[bool | None, str]]:
    """For each reply, whether it supports the opening sentence of its first reference, and why."""
    points = ["".join(statements(" ".join(texts))[:1]) for texts in references]
    found = judge_support(points, replies, questions=questions, cache=cache, progress=progress)
    return [(None if level is None else level == "supported", reason) for level, reason in found]
