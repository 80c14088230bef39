"""Questions and replies reach the screen in any table that a reader's own cell ends with."""

import functools
from typing import Any

import pandas as pd
from IPython import get_ipython

from caresnb.table.results import results_html

# What our tables have in their `attrs`. Those of results are known by their columns.
_MARKS = {"origin", "checksums"}
_RESULTS = {"benchmark", "probe", "group", "metric", "low", "high"}
_MOST_ROWS = 60


def inert(html: str) -> str:
    """HTML in which Jupyter does not read "$5 and $10" as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def keep_text_inert() -> None:
    """Have a notebook show the dollar signs in our tables as such. Other tables are left alone."""
    if (shell := get_ipython()) is not None:
        _wrap(shell.display_formatter.formatters["text/html"])


@functools.cache
def _wrap(formatter: Any) -> None:
    # pandas' own option for this works in JupyterLab only from pandas 3, and on every table.
    usual = formatter.for_type(pd.DataFrame) or (lambda table: table._repr_html_())

    def html(table: pd.DataFrame) -> str | None:
        if (
            {*table.columns} >= _RESULTS
            and table.columns.is_unique
            and 0 < len(table) <= _MOST_ROWS
        ):
            return inert(results_html(table))
        shown = usual(table)
        ours = _MARKS & {*table.attrs} or {"benchmark", "probe"} <= {*table.columns}
        return inert(shown) if shown and ours else shown

    formatter.for_type(pd.DataFrame, html)
