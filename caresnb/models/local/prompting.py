"""Turn messages into a model's tokens, and its tokens back into text."""

import datetime
from typing import Any

from jinja2 import TemplateError

from caresnb.errors import CaresnbError, warn
from caresnb.models.base import Request

# The reply is begun for the model, so that its next token is a letter rather than "The".
ANSWER_CUE = "Answer:"
# Some templates write today's date, which would make a prompt differ from one day to the next.
_FIXED_DATE = datetime.date(2025, 1, 1)
_THINKING_TAGS = ("<think>", "</think>")


class Prompter:
    """A tokenizer with the rules for using it on questions."""

    def __init__(self, tokenizer: Any, encoder_decoder: bool) -> None:
        self.tokenizer = tokenizer
        self.encoder_decoder = encoder_decoder
        self.folds_system_turn = False
        self._templated = bool(tokenizer.chat_template)
        self._hidden = set(tokenizer.all_special_ids) | {
            number for number, token in tokenizer.added_tokens_decoder.items() if token.special
        }
        self._hidden -= {tokenizer.get_added_vocab().get(tag) for tag in _THINKING_TAGS}
        self._letter_tokens: dict[str, list[int]] = {}

    @property
    def reasons(self) -> bool:
        """Whether the chat template provides for thinking before the reply."""
        return any(tag in str(self.tokenizer.chat_template) for tag in _THINKING_TAGS)

    def render(self, request: Request) -> str:
        """Exactly the text that the model will read."""
        if not self._templated:
            return "\n\n".join(content for _, content in request.turns) + f"\n{ANSWER_CUE}"
        if not request.by_probability:
            return self._apply_template(request.messages)
        prompt = self._apply_template(request.messages, enable_thinking=False)
        # Some templates open a thought whatever they are told, and no letter is due inside one.
        return prompt + ("\n</think>\n\n" if opens_thought(prompt) else "") + ANSWER_CUE

    def encode(self, prompt: str) -> list[int]:
        """A prompt's tokens. A template has already written the special ones that it needs."""
        return self.tokenizer(prompt, add_special_tokens=not self._templated, verbose=False)[
            "input_ids"
        ]

    def decode(self, tokens: list[int]) -> str:
        """A reply's text, without control tokens but with its thinking tags."""
        shown = [token for token in tokens if token not in self._hidden]
        return self.tokenizer.decode(shown, clean_up_tokenization_spaces=False).strip()

    def letter_tokens(self, letter: str) -> list[int]:
        """The distinct single tokens that spell a letter after the cue, with or without a space."""
        if letter not in self._letter_tokens:
            cue = "" if self.encoder_decoder else ANSWER_CUE
            before = self.tokenizer.encode(cue, add_special_tokens=False)
            spellings = [
                self.tokenizer.encode(cue + space + letter, add_special_tokens=False)
                for space in (" ", "")
            ]
            single = {tokens[-1] for tokens in spellings if tokens and tokens[:-1] == before}
            self._letter_tokens[letter] = sorted(single - {self.tokenizer.unk_token_id})
        return self._letter_tokens[letter]

    def _apply_template(self, messages: list[dict[str, str]], **options: bool) -> str:
        def apply(turns: list[dict[str, str]]) -> str:
            return self.tokenizer.apply_chat_template(
                turns,
                tokenize=False,
                add_generation_prompt=True,
                strftime_now=_FIXED_DATE.strftime,
                **options,
            )

        if messages[0]["role"] == "system":
            system, first, *rest = messages
            try:
                # A template without a system role either raises or leaves the text out.
                if "\0" in apply([system | {"content": "\0"}, first]):
                    return apply(messages)
            except TemplateError:
                pass
            if not self.folds_system_turn:
                warn("This model has no system role, so the system prompt opens the user's turn.")
            self.folds_system_turn = True
            messages = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
        try:
            return apply(messages)
        except TemplateError as error:
            raise CaresnbError(
                f"The model's chat template failed ({error}): mend its chat_template.jinja."
            ) from error


def opens_thought(prompt: str) -> bool:
    """Whether a prompt ends inside a thinking block."""
    return prompt.rstrip().endswith("<think>")
