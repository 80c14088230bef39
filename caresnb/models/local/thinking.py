"""The marks that model families put around their thinking, all turned into <think> tags."""

_HARMONY_FINAL = "<|channel|>final<|message|>"
# Each opener with its closer.
_MARKS = {
    "<think>": "</think>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",  # Mistral
    "<unused94>thought": "<unused95>",  # MedGemma
    "<|channel>thought": "<channel|>",  # Gemma 4
    "<|channel|>analysis<|message|>": f"<|start|>assistant{_HARMONY_FINAL}",  # gpt-oss
}


def provides_for_thought(template: str) -> bool:
    """Whether a chat template mentions any family's marks."""
    return any(mark in template for pair in _MARKS.items() for mark in pair)


def is_part_of_mark(token: str) -> bool:
    """Whether a control token is needed to recognise a mark."""
    return any(token in mark for pair in _MARKS.items() for mark in pair)


def opens_thought(prompt: str) -> bool:
    """Whether a prompt ends inside a thinking block."""
    return prompt.rstrip().endswith(tuple(_MARKS))


def skip_thought(prompt: str) -> str:
    """The prompt, continued to where the visible reply begins."""
    for opener, closer in _MARKS.items():
        # Some templates open a thought whatever they are told.
        if prompt.rstrip().endswith(opener):
            return f"{prompt}\n{closer}\n\n"
    return prompt + _HARMONY_FINAL if prompt.endswith("<|start|>assistant") else prompt


def with_think_tags(reply: str) -> str:
    """The reply with its thinking, if there is any, between <think> and </think>."""
    for opener, closer in _MARKS.items():
        reply = reply.replace(opener, "<think>").replace(closer, "</think>")
    return reply.replace(_HARMONY_FINAL, "")
