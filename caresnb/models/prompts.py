"""The words in which a row is put to a model."""

import re
from collections.abc import Mapping
from itertools import cycle

from caresnb.table import Row, lettered

Instruction = str | Mapping[str, str] | None

CHOICE_INSTRUCTION = "Reply with the letter of the best option."
SHORT_INSTRUCTION = "Answer in a few words."
_OWN_INSTRUCTION = re.compile(r"\b(?:Reply|Answer|Respond) (?:with|in|only)\b")


def says_how_to_reply(question: str) -> bool:
    """Whether a question holds an instruction of its own."""
    return bool(_OWN_INSTRUCTION.search(question))


def write_turns(
    row: Row, system_prompt: str = "", instruction: Instruction = None
) -> tuple[tuple[str, str], ...]:
    """A row's chat turns: any history, then context, question, options and the instruction.

    A variant's own instruction comes first. Without any, a question with options asks for a letter,
    one with a short key asks for a few words unless it says how to reply, and any other goes
    exactly as it was written.
    """
    options = lettered(row["choices"])
    instruction = row.get("instruction") or instruction
    if isinstance(instruction, Mapping):
        instruction = instruction.get(row["kind"])
    if instruction is None:
        short = row["answer"] and not says_how_to_reply(row["question"])
        instruction = CHOICE_INSTRUCTION if options else SHORT_INSTRUCTION if short else ""
    parts = [
        row.get("preamble"),
        row["context"],
        "\n".join([row["question"], *options]),
        instruction,
    ]
    texts = [*(row.get("history") or ()), "\n\n".join(part for part in parts if part)]
    turns = tuple(zip(cycle(("user", "assistant")), texts, strict=False))
    return (("system", system_prompt), *turns) if system_prompt else turns


def conversation(row: Row, instruction: Instruction = None) -> list[str]:
    """An answered row's turns with its reply, as the `history` of a row that follows it up."""
    return [*(text for _, text in write_turns(row, "", instruction)), row["response"]]
