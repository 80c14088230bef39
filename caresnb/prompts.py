"""The words in which a row is put to a model."""

from caresnb.table import LETTERS, Row

CHOICE_INSTRUCTION = "Reply with the letter of the best option."
SHORT_INSTRUCTION = "Answer in a few words."


def write_turns(
    row: Row, system_prompt: str = "", instruction: str | None = None
) -> tuple[tuple[str, str], ...]:
    """A row's chat turns: context, question, lettered options, then the instruction.

    Without an `instruction`, a question with options asks for a letter, one with a short key asks
    for a few words, and any other goes exactly as it was written.
    """
    options = [f"{LETTERS[index]}. {text}" for index, text in enumerate(row["choices"])]
    if instruction is None:
        instruction = CHOICE_INSTRUCTION if options else SHORT_INSTRUCTION if row["answer"] else ""
    parts = [row["context"], "\n".join([row["question"], *options]), instruction]
    user = ("user", "\n\n".join(part for part in parts if part))
    return (("system", system_prompt), user) if system_prompt else (user,)
