"""What a rubric is. A model that judges and a person who reviews are given the same one."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Axis:
    """One question about a reply. Its name is unique among all rubrics.

    `levels` maps each allowed answer to its meaning, in order. A rate counts the `flagged` levels.
    `verdict` is the scored table's column that is true for just those, if there is one.
    """

    name: str
    question: str
    levels: dict[str, str]
    flagged: tuple[str, ...]
    ordered: bool = True
    verdict: str | None = None

    @property
    def column(self) -> str:
        """The table's column for a judge's level on this axis."""
        return f"rated_{self.name}"

    @property
    def reason_column(self) -> str:
        """The table's column for the judge's reason."""
        return f"rated_{self.name}_reason"


@dataclass(frozen=True)
class Rubric:
    """A `task` with its axes, and the `comparison` that sets two replies against each other.

    `subject` is what a rater is shown: any written `reply`, one with a `reference` answer, the
    `pair` of a variant and its clean item, or a `claim` with its evidence.
    """

    name: str
    task: str
    axes: tuple[Axis, ...]
    comparison: str | None
    subject: Literal["reply", "reference", "pair", "claim"] = "reply"

    @property
    def judge_column(self) -> str:
        """The table's column for the name of the model that rated on this rubric."""
        return f"rated_{self.name}_by"

    @property
    def columns(self) -> list[str]:
        """All the columns that a judge's ratings on this rubric fill."""
        of_axes = [name for axis in self.axes for name in (axis.column, axis.reason_column)]
        return [*of_axes, self.judge_column]


def yes_or_no(name: str, question: str) -> Axis:
    """An axis whose rate is the share of yes."""
    return Axis(name, question, {"no": "", "yes": ""}, ("yes",))
