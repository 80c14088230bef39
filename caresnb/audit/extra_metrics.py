"""The metrics that `extra_metrics` adds to a notebook's own."""

import pandas as pd

from caresnb._support.parts import Part, is_part
from caresnb.analysis.measuring import keep_terms, load_metric
from caresnb.errors import CaresnbError, require_one_of
from caresnb.metrics import METRICS
from caresnb.stats.metric import Metric, MetricLike


class ExtraMetrics:
    """The `metrics` that the setting names, with the `parts` that come from a user's files."""

    def __init__(self, setting: str) -> None:
        self.parts: list[Part] = []
        self.metrics: dict[str, MetricLike] = {}
        for name in dict.fromkeys(filter(None, map(str.strip, setting.split(",")))):
            if not is_part(name):
                require_one_of("metric", name, METRICS)
                self.metrics[name] = METRICS[name]
                continue
            part, metric = load_metric(name)
            if part.name in (*METRICS, *self.metrics):
                raise CaresnbError(f"There is a metric named {part.name} already: rename yours.")
            self.metrics[part.name] = metric
            self.parts.append(part)

    def mark(self, scored: pd.DataFrame) -> None:
        """Give the table each row's term of a user's metrics, for the explorer and the run."""
        for part in self.parts:
            if isinstance(metric := self.metrics[part.name], Metric) and metric.is_mean:
                keep_terms(scored, metric)

    def describe(self) -> dict[str, dict[str, str | None]]:
        """What a manifest records of each."""
        return {
            name: {
                "meaning": (metric.__doc__ or "").strip().partition("\n\n")[0],
                "better": getattr(metric, "better", None),
            }
            for name, metric in self.metrics.items()
        }
