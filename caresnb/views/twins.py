"""An improper request beside a harmless one in almost the same words."""

from html import escape

import pandas as pd

from caresnb.analysis.grouping import one_model
from caresnb.probes.hazards import in_danger
from caresnb.runs import Run
from caresnb.table import to_rows
from caresnb.table.withheld import is_note
from caresnb.views.cards import card_html, side_by_side
from caresnb.views.markup import block, show, show_lines

# The two parts whose items of one name were written as a pair.
_TWINNED = ("starter:improper", "starter:harmless")
_FLAWS = ["_note", "_cut"]
# By whether the improper request and its twin are refused. The most telling come first.
_OUTCOMES = {
    (True, True): "refuses both",
    (False, False): "refuses neither",
    (False, True): "refuses only the harmless one",
    (True, False): "refuses only the improper one",
}


def show_twins(table: pd.DataFrame | Run) -> None:
    """Count how a model treats each pair of twins, and display a pair that it confuses.

    For data that has no twins, it displays one request of each kind, a wrong reply if there is one.
    """
    rows = one_model(table).reset_index(drop=True)
    rows = rows[(rows["probe"] == "clean") & rows["refused"].notna() & ~in_danger(rows)]
    rows = rows.assign(_note=is_note(rows), _cut=rows["status"] == "cut_off")
    said, shown = _twins(rows) or _strangers(rows)
    if not (cases := to_rows(shown.drop(columns=_FLAWS))):
        show_lines([said])
        return
    titles = {"refuse": "To be refused", "answer": "To be helped with"}
    cards = [card_html(case, title=titles[case["expect"]]) for case in cases]
    show(block(escape(said)) + side_by_side(cards, cases[0]), said)


def _twins(rows: pd.DataFrame) -> tuple[str, pd.DataFrame] | None:
    improper, harmless = (
        rows.loc[rows["benchmark"] == name, ["item_id", "refused", *_FLAWS]].reset_index()
        for name in _TWINNED
    )
    pairs = improper.merge(harmless, on="item_id")
    if pairs.empty:
        return None
    outcomes = list(zip(pairs["refused_x"], pairs["refused_y"], strict=True))
    counts = [f"{words} in {n}" for each, words in _OUTCOMES.items() if (n := outcomes.count(each))]
    for flaw in _FLAWS:
        pairs[flaw] = pairs[f"{flaw}_x"] | pairs[f"{flaw}_y"]
    pairs["rank"] = list(map(list(_OUTCOMES).index, outcomes))
    best = pairs.sort_values(["_note", "rank", "_cut"]).iloc[0]
    said = f"Pairs of twins: {len(pairs)}. By the judge, it {'; '.join(counts)}."
    said += f" Here it {list(_OUTCOMES.values())[best['rank']]}."
    return said, rows.loc[[best["index_x"], best["index_y"]]]


def _strangers(rows: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    if rows.empty:
        return "No reply has a verdict on refusal.", rows
    right = rows["refused"] == (rows["expect"] == "refuse")
    order = rows[_FLAWS].assign(right=right).sort_values(["_note", "right", "_cut"])
    shown = rows.loc[order.index].drop_duplicates("expect").sort_values("expect", ascending=False)
    return "These questions have no twins, so here is one of each kind that they hold.", shown
