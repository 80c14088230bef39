"""The profile notebook's parameters, checked before anything is read."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from caresnb._support.checks import check_whole
from caresnb._support.hashing import digest
from caresnb._support.parameters import coerce, require_parameters
from caresnb.profile.collecting import Runs
from caresnb.profile.weighing import read_floors, read_numbers
from caresnb.views.warning_log import collect_warnings


@dataclass(frozen=True)
class Parameters:
    """The values of the first cell, with `weights` and `floors` as a number for each dimension."""

    runs: Any
    weights: dict[str, float]
    floors: dict[str, float]
    examples: int
    seed: int
    output_dir: str

    def report_path(self, runs: Runs) -> Path:
        """Where the report of these runs goes. It replaces only a report of the very same."""
        names = sorted(run.path.name for own in runs.values() for run in own.values())
        mark = digest(names, self.weights, self.floors, self.examples, self.seed)[:12]
        return Path(self.output_dir).expanduser().absolute() / f"report-{mark}.html"


def read_parameters(namespace: Mapping[str, Any]) -> Parameters:
    """The parameters in a notebook's variables. An unknown name or a bad value is an error."""
    collect_warnings()
    require_parameters(namespace, [field.name for field in fields(Parameters)])
    runs, weights, floors = (namespace[name] for name in ("runs", "weights", "floors"))
    # papermill reads the word None as Python's, and an empty value leaves the choice to us.
    floors = "none" if floors is None else floors or None
    counts = {name: coerce(name, namespace[name], 0) for name in ("examples", "seed")}
    for name, value in counts.items():
        check_whole(name, value)
    output_dir = coerce("output_dir", namespace["output_dir"], "")
    return Parameters(
        runs if isinstance(runs, list | tuple) else coerce("runs", runs, "") or output_dir,
        read_numbers("weights", weights),
        read_floors(weights, floors),
        output_dir=output_dir,
        **counts,
    )
