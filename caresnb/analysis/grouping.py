"""What `summarise` and `compare` share: choosing metrics and splitting rows into groups."""

from collections.abc import Iterator, Sequence

import pandas as pd

from caresnb._support.parts import is_part
from caresnb.analysis.measuring import kept_metrics, load_metric
from caresnb.errors import CaresnbError, require_one_of, warn
from caresnb.metrics import METRICS
from caresnb.runs import Run, scored_table
from caresnb.stats.metric import Metric, MetricLike, as_metric

Metrics = MetricLike | str | Sequence[MetricLike | str]
Facets = str | Sequence[str]


def choose_metrics(metrics: Metrics, table: pd.DataFrame) -> list[Metric]:
    """The metrics that names, files' names, metrics or plain functions stand for."""
    chosen = [metrics] if isinstance(metrics, str) or callable(metrics) else list(metrics)
    named = kept_metrics(table) | METRICS
    for name in chosen:
        if isinstance(name, str) and not is_part(name):
            require_one_of("metric", name, named)
    found = (each if callable(each) else named.get(each) or load_metric(each)[1] for each in chosen)
    return [as_metric(each, table) for each in found]


def choose_facets(by: Facets, table: pd.DataFrame) -> list[str]:
    """The columns to group by, all of which must be in the table."""
    names = [by] if isinstance(by, str) else list(by)
    for name in names:
        require_one_of("column", name, table.columns)
    return names


def evaluations(
    table: pd.DataFrame, metrics: list[Metric]
) -> Iterator[tuple[str, str, pd.DataFrame, Metric, pd.DataFrame]]:
    """Each benchmark and probe with its rows, and each metric that applies there with its terms."""
    for (benchmark, probe), rows in table.groupby(["benchmark", "probe"], sort=False):
        for metric in metrics:
            terms = metric.evaluate(rows)
            if not terms.empty:
                warn_caveat(metric, rows)
                yield benchmark, probe, rows, metric, terms


def groups(rows: pd.DataFrame, facets: list[str]) -> Iterator[tuple[str, pd.Index]]:
    """`all` with every row, then `facet=value` with its rows. A blank value is a group too."""
    yield "all", rows.index
    for facet in facets:
        values = rows[facet].astype("string").replace("", pd.NA)
        # A facet of another benchmark, which none of these rows has.
        if values.isna().all():
            continue
        # Variants keep their probe's own order, as from light to heavy.
        grouped = values.groupby(values.fillna("(blank)"), sort=facet != "variant")
        for value, index in grouped.groups.items():
            yield f"{facet}={value}", index


def one_model(source: pd.DataFrame | Run) -> pd.DataFrame:
    """A scored table, or a run's. Raises if several models would be pooled into one number."""
    table = scored_table(source)
    if len(names := table["model"].dropna().unique()) > 1:
        raise CaresnbError(
            f"The table mixes the replies of {names[0]} and {names[1]}: summarise each model's "
            "rows apart, or give the two tables to caresnb.compare()."
        )
    return table


def warn_caveat(metric: Metric, rows: pd.DataFrame) -> None:
    """Pass on what a reader of this metric's values must be told, a line to a warning."""
    for caveat in metric.caveats(rows):
        warn(caveat)
