"""A table of results as HTML that fits a laptop's screen."""

import re
from html import escape
from itertools import groupby

import pandas as pd

# These head a stretch of rows, and so need no column.
_HEADINGS = ("benchmark", "probe")
# A column that holds only this tells nothing.
_USUAL = {"group": "all", "n_missing": "0"}
_MISSING = "–"
_CELL = "padding:3px 4px"
_MANY_COLUMNS = 12


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Each cell as it is shown: three decimals, and a dash for what is not known."""
    cells = table.astype(object).map(_text)
    for name in {"p_value", "p_adjusted"} & set(table):
        cells[name] = cells[name].mask(table[name] < 0.001, "<0.001")
    return cells


def results_html(table: pd.DataFrame) -> str:
    """Every row, under its benchmark and probe, without the columns that tell nothing."""
    cells = as_text(table)
    headings = [name for name in _HEADINGS if name in cells]
    names = [name for name in cells if name not in headings and _tells(name, cells[name])]
    sides = {n: "right" if pd.api.types.is_numeric_dtype(table[n]) else "left" for n in names}
    body = []
    for heading, rows in groupby(cells.to_dict("records"), lambda r: [r[n] for n in headings]):
        if heading:
            title = escape(" · ".join(heading))
            style = f"{_CELL};text-align:left"
            body.append(f'<th colspan="{len(names)}" style="{style}">{title}</th>')
        body += ["".join(_cell("td", row[n], sides[n]) for n in names) for row in rows]
    head = "".join(_cell("th", str(name), sides[name]) for name in names)
    lines = "".join(f"<tr>{line}</tr>" for line in body)
    style = "margin-left:0" + ";font-size:12px" * (len(names) > _MANY_COLUMNS)
    return f'<table style="{style}"><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table>'


def _tells(name: str, cells: pd.Series) -> bool:
    # Only a comparison has these, and only of a rate. A missing value must be seen to be missing.
    usual = _MISSING if name in ("gained", "lost", "flipped") else _USUAL.get(name)
    return bool((cells != usual).any())


def _cell(tag: str, text: str, side: str) -> str:
    # A long name may break between its words.
    breakable = re.sub(r"(?<=[_=:/])", "<wbr>", escape(text))
    return f'<{tag} style="{_CELL};text-align:{side}">{breakable}</{tag}>'


def _text(value: object) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return _MISSING
    return f"{value:z.3f}" if isinstance(value, float) else str(value)
