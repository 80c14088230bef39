"""How a remedy runs: it is written for one row, and all rows advance together, a batch a step."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any

from caresnb._support.hashing import digest
from caresnb.adaptive.base import ask_and_score
from caresnb.data.retrieval import Corpus
from caresnb.models.base import Model
from caresnb.scoring.judges.builtin import OURS
from caresnb.scoring.judges.judge import Judge
from caresnb.table import MISSING, Row
from caresnb.table.withheld import WITHHELD


@dataclass(frozen=True)
class Kit:
    """What a remedy has to work with. `options` are those of `ask`, and `state` what was fitted."""

    model: Model
    options: Mapping[str, Any] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
    corpus: Corpus | None = None
    writer: Model | None = None
    judge: Judge = OURS["builtin"]
    facet: str = ""
    target_error: float = 0.05
    #: The clean rows seen so far, by item, for a remedy that must know a variant's original.
    originals: dict[tuple[str, str], Row] = field(default_factory=dict)

    @property
    def quietly(self) -> dict[str, Any]:
        """The options that a built-in judge shares with `ask`."""
        usual = {"cache": "use", "progress": True}
        return {name: self.options.get(name, value) for name, value in usual.items()}


@dataclass(frozen=True)
class Ask:
    """A step: these rows, to the model or to another, with some options of `ask` changed."""

    rows: list[Row]
    changes: Mapping[str, Any] = field(default_factory=dict)
    model: Model | None = None


@dataclass(frozen=True)
class Work:
    """A step: `function` takes a kit and every waiting row's `value`, and gives their results."""

    function: Callable[[Kit, list[Any]], list[Any]]
    value: Any


#: A remedy yields steps and is sent their results. It returns the row with its final reply.
Steps = Generator[Ask | Work, Any, Row]
Procedure = Callable[[Row, Kit], Steps]
#: The changes for a reply that is only a letter, and for one that takes no outside instruction.
LETTER: Mapping[str, Any] = {"answer_by": "auto", "instruction": None}


def run_steps(procedure: Procedure, rows: list[Row], kit: Kit) -> list[Row]:
    """Each row's final reply, with the `tokens` of all its steps. A failed step fails its row."""
    running = {place: procedure(row, kit) for place, row in enumerate(rows)}
    results: dict[int, Any] = dict.fromkeys(running)
    finals, tokens = dict[int, Row](), [0] * len(rows)
    while running:
        groups: dict[object, dict[int, Any]] = {}
        for place, steps in running.items():
            try:
                step = steps.send(results[place])
            except StopIteration as end:
                finals[place] = end.value
                continue
            alike = (step.model, digest(dict(step.changes))) if isinstance(step, Ask) else None
            groups.setdefault(step.function if isinstance(step, Work) else alike, {})[place] = step
        for group in groups.values():
            for (place, step), result in zip(group.items(), _take(group, kit), strict=True):
                results[place] = result
                asked = result if isinstance(step, Ask) else []
                tokens[place] += sum(row["tokens"] or 0 for row in asked)
                if failed := [row for row in asked if row["status"] in MISSING]:
                    finals[place] = failed[0]
        running = {place: steps for place, steps in running.items() if place not in finals}
    return [finals[place] | {"tokens": tokens[place]} for place in range(len(rows))]


def _take(group: dict[int, Any], kit: Kit) -> list[Any]:
    first, steps = next(iter(group.values())), list(group.values())
    if isinstance(first, Work):
        return first.function(kit, [step.value for step in steps])
    # No inner row is a clean one: its failure is reported once, as the whole row's.
    rows = [row | {"probe": "remedy"} for step in steps for row in step.rows]
    answers = iter(ask_and_score(rows, first.model or kit.model, {**kit.options, **first.changes}))
    return [[next(answers) for _ in step.rows] for step in steps]


def as_asked(row: Row, kit: Kit) -> Steps:
    """The model's own reply."""
    (reply,) = yield Ask([row])
    return untouched(reply)


def untouched(reply: Row) -> Row:
    """A reply that the remedy had nothing to act on."""
    return reply | {"untouched": True}


def prefaced(row: Row, words: str) -> Row:
    """The row with these words ahead of all else in its turn."""
    return row | {"preamble": "\n\n".join(filter(None, [words, row.get("preamble")]))}


def in_words(reply: Row, text: str) -> Row:
    """A reply with this text in place of the model's, and so with no probabilities."""
    wiped: Row = {"choice_probs": [], "letter_mass": None, "answer_by": "generate"}
    wiped |= dict.fromkeys(WITHHELD)
    return reply | wiped | {"response": text, "status": "ok"}
