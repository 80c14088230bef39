"""A model inside a procedure, which may ask it several things for each question."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from caresnb.models.base import Batch, Model, Request
from caresnb.models.reuse import Reuse
from caresnb.table import Row


class Wrapper(Model):
    """`ask` hands it whole rows. As a writer or a judge, it is just its `base`."""

    base: Model

    @property
    def bare(self) -> Model:
        return self.base.bare

    @abstractmethod
    def answer(self, rows: list[Row], options: Mapping[str, Any]) -> list[Row]:
        """The columns that asking adds, for each row. `options` are those of `ask`."""

    def respond(self, requests: Sequence[Request]) -> Iterator[Batch]:
        return self.base.respond(requests)

    def reply_budgets(self, request: Request) -> tuple[int, ...]:
        return self.base.reply_budgets(request)

    def holds(self, item: Row, probe: str) -> bool:
        return self.base.holds(item, probe)

    @property
    def most_questions(self) -> int:  # type: ignore[override]
        return self.base.most_questions

    @cached_property
    def reuse(self) -> Reuse:
        return self.base.reuse

    def describe(self) -> dict[str, Any]:
        return self.base.describe() | super().describe()
