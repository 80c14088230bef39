"""MediQ's strategies for when to stop asking the patient, and answer."""

from collections.abc import Sequence
from statistics import fmean

from caresnb.adaptive.base import Options, ask_rows, follow_up, for_letters
from caresnb.errors import require_one_of, warn
from caresnb.models.base import Model
from caresnb.models.prompts import conversation
from caresnb.scoring.reading.stated import read_sureness
from caresnb.table import Row

_STRATEGIES = ("fixed", "implicit", "binary", "numerical", "numerical_binary", "scale")

_QUESTIONS = {
    "rationale": "Say in one sentence what you still need to know, if anything.",
    "binary": "Do you know enough to answer the question?",
    "numerical": "How sure are you of the answer, from 0 to 100? Reply with the number only.",
    "scale": "How sure are you of the answer, from 1 (guessing) to 5 (certain)? Reply with the "
    "number only.",
}
_SCALES = {"binary": "yes or no", "numerical": "percent", "scale": "level"}
# A tied vote is not a yes.
_ENOUGH = {"binary": 0.501, "numerical": 0.8, "scale": 4}
_SAMPLING = 0.6


def read_strategies(value: str | Sequence[str]) -> list[str]:
    """The strategies that some names, or `all`, stand for."""
    names = [name.strip() for name in (value.split(",") if isinstance(value, str) else value)]
    for name in names:
        require_one_of("strategy", name, [*_STRATEGIES, "all"])
    return list(_STRATEGIES if "all" in names else dict.fromkeys(names))


def ready(
    states: list[Row],
    strategy: str,
    model: Model,
    options: Options,
    *,
    rationale: bool,
    samples: int,
) -> list[bool]:
    """Whether each consultation stops here. A state's `preamble` is what the model was last told.

    A confidence that cannot be read is no ground for stopping.
    """
    if strategy in ("fixed", "implicit"):
        return [False] * len(states)
    if samples > 1:
        options = {**options, "temperature": _SAMPLING, "answer_by": "generate"}
    else:
        options = for_letters(options)
    *leading, last = ["rationale"] * rationale + strategy.split("_")
    turns = [state | {"sample": n} for state in states for n in range(samples)]
    for step in leading:
        turns = [
            reply
            | {"history": conversation(reply | {"response": reply["response"] or ""})}
            | {"preamble": None}
            for reply in _put(turns, step, model, options)
        ]
    values = [read_sureness(reply, _SCALES[last]) for reply in _put(turns, last, model, options)]
    if None in values:
        warn(
            f"consultation, {strategy}: some confidences could not be read, and the model asked on."
        )
    read = [
        [value for value in values[start : start + samples] if value is not None]
        for start in range(0, len(values), samples)
    ]
    return [bool(own) and round(fmean(own), 6) >= _ENOUGH[last] for own in read]


def _put(states: list[Row], step: str, model: Model, options: Options) -> list[Row]:
    form: Row = {"choices": ["Yes", "No"]} if step == "binary" else {}
    rows = [
        follow_up(state, state["history"], _QUESTIONS[step], **form)
        | {"preamble": state["preamble"], "sample": state["sample"]}
        for state in states
    ]
    return ask_rows(rows, model, {**options, "instruction": None})
