"""A saved run as a model, so that its replies can be scored again."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from caresnb.errors import CaresnbError
from caresnb.models.base import Batch, Model, Request
from caresnb.runs import Run
from caresnb.table import ASKED, ROW, Row, to_rows
from caresnb.table.declines import OUT_OF_LESSON

_POSED = ("question", "context", "images", "choices")


class Replay(Model):
    """Gives each row the reply that it has in the run. It can answer nothing new."""

    def __init__(self, run: Run) -> None:
        self.name = run.manifest["model"]["name"]
        self._run = run
        self._rows = {_place(row): row for row in to_rows(run.items)}

    def saved(self, row: Row, columns: Iterable[str] = ASKED) -> Row:
        """The columns that asking added to this row, or any others."""
        found = self._rows.get(_place(row))
        if found is None or any(found[name] != row[name] for name in _POSED):
            raise CaresnbError(
                f"The run {self._run.path.name} has no reply to {' '.join(_place(row)).strip()} "
                "as it is asked here: use the run's own data, probes and seed, or a live model."
            )
        return {name: found.get(name) for name in columns}

    def holds(self, item: Row, probe: str) -> bool:
        clean = self._rows.get(_place(item | {"probe": "clean", "variant": ""}), {})
        return f"{probe}: {OUT_OF_LESSON}" not in clean.get("declined", ())

    def variants(self, probe: str) -> list[Row]:
        """The run's rows of a probe that a model wrote, and that cannot be made again by rule."""
        return [row for row in self._rows.values() if row["probe"] == probe]

    def respond(self, requests: Sequence[Request]) -> Iterator[Batch]:
        raise CaresnbError("A saved run cannot answer a new prompt: choose a live model.")

    def describe(self) -> dict[str, Any]:
        reused = sum(row["response"] is not None for row in self._rows.values())
        own = {"replayed_from": self._run.path.name, "reused_replies": reused}
        return {k: v for k, v in self._run.manifest["model"].items() if k != "resumed"} | own


def _place(row: Row) -> tuple[str, ...]:
    return tuple(row[name] for name in ROW)
