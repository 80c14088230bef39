"""How many rows a table has of each probe and benchmark."""

import pandas as pd

from caresnb.table.results import results_html
from caresnb.views.markup import show

_MOST_ACROSS = 6


def show_counts(table: pd.DataFrame) -> None:
    """Display the number of rows, with a line for each probe and a column for each benchmark."""
    counts = table.groupby(["probe", "benchmark"], sort=False).size()
    if table["benchmark"].nunique() > _MOST_ACROSS:
        across = counts.groupby("probe", sort=False).sum().to_frame("all benchmarks")
    else:
        across = counts.unstack(fill_value=0, sort=False)
    lines = across.rename_axis(index="rows of", columns=None).reset_index()
    show(results_html(lines), lines.to_string(index=False))
