"""From what a user gives `caresnb.explore` to the explorer."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import pandas as pd

from caresnb.errors import CaresnbError, require_one_of
from caresnb.explorer.controls import FOUND
from caresnb.explorer.findings import gravity, offered
from caresnb.explorer.pairing import pair
from caresnb.explorer.reasking import Live, ask_options_of, verdicts_of
from caresnb.explorer.rows import ORDERS, Rows, holds
from caresnb.explorer.tags import TagLog
from caresnb.explorer.widget import Explorer
from caresnb.models.loading import ModelLike, load_model
from caresnb.runs import Run, scored_table
from caresnb.scoring.judges.builtin import OURS
from caresnb.scoring.judges.loading import JudgeLike, load_judge
from caresnb.table import ASKED, LOADED, SCORED, require
from caresnb.views.selection import faults

Failed: TypeAlias = pd.Series | Callable[[pd.DataFrame], pd.Series] | None


def explore(
    table: pd.DataFrame | Run,
    *,
    failed: Failed = None,
    order: str = ORDERS[0],
    against: pd.DataFrame | Run | None = None,
    model: ModelLike | None = None,
    ask_options: Mapping[str, Any] | None = None,
    judge: JudgeLike | None = None,
    tags: str | os.PathLike[str] | TagLog | None = None,
    findings: pd.DataFrame | None = None,
    show: str = "failures",
    finding: str = "",
) -> Explorer:
    """A widget that opens on a scored table's failures. The listed rows are in its `selection`.

    `failed` marks the rows that count as failures, in place of any wrong answer, flip or misplaced
    refusal: True or False for each row, or a function from table to those. `against` is an earlier
    run of the same questions, and the explorer then opens on every reply or verdict that changed.

    With a live `model`, a question can be edited and asked again. `ask_options` are the keywords
    with which the table was asked, and `judge` scores the new reply. `tags` is a folder in which to
    keep tags and notes. A saved run supplies all three.

    Choosing a finding lists its rows. They are the table's own findings, unless a lesson passes
    those of its whole run as `findings`. With `show="findings"` it opens on the replies behind all
    that concern the model, if there are any, and with `finding`, on those of the one with that key.
    """
    require_one_of("order", order, ORDERS)
    require_one_of("show", show, ("failures", FOUND))
    rows = _complete(table)
    labels = (table.items if isinstance(table, Run) else table).index
    marks, pairs = _marks(rows, labels, failed), None
    if against is not None:
        if not (failed is None or callable(failed)):
            raise CaresnbError(
                "With `against`, both runs need their failures marked: give `failed` as a "
                "function, such as `lambda table: ~table.correct`."
            )
        before = _complete(against)
        pairs = pair(before, rows, _marks(before, before.index, failed), marks)
    found = offered(table, rows, findings)
    if finding:
        require_one_of("finding", finding, found)
    explorer = Explorer(
        Rows(rows, holds(marks.any(axis=1)), gravity(found, len(rows))),
        labels,
        order=order,
        show=show,
        pairs=pairs,
        findings=found,
        live=_live(table, model, ask_options_of(table, ask_options), judge),
        log=_log(table, tags),
    )
    if finding:
        explorer.controls["finding"].value = finding
    return explorer


def _complete(source: pd.DataFrame | Run) -> pd.DataFrame:
    table = scored_table(source)
    for stage, columns in (("load", LOADED), ("ask", ["model", "prompt"]), ("score", SCORED)):
        require(table, columns, stage)
    return table.reindex(columns=[*table, *(name for name in ASKED if name not in table)])


def _marks(rows: pd.DataFrame, labels: pd.Index, failed: Failed) -> pd.DataFrame:
    """A column for each way to fail, with the rows numbered from 0."""
    if failed is None:
        return faults(rows)
    marks: Any = failed(rows.set_axis(labels)) if callable(failed) else failed
    if isinstance(marks, pd.Series) and not marks.index.equals(labels):
        # As in pandas' own indexing, a mark belongs to the row with its label.
        fits = marks.index.is_unique and labels.isin(marks.index).all()
        marks = marks.loc[labels] if fits else None
    with suppress(TypeError, ValueError):
        if len(marks) == len(rows):
            return pd.Series(marks).astype("boolean").set_axis(rows.index).to_frame("failed")
    raise CaresnbError(
        "`failed` must hold True or False for each row of the table, under the same index."
    )


def _live(
    source: pd.DataFrame | Run,
    model: ModelLike | None,
    options: dict[str, Any],
    judge: JudgeLike | None,
) -> Live | None:
    if model is None:
        return None
    loaded = load_model(model, seed=options.get("seed", 0))
    if not loaded.takes_prompts:
        return None
    if judge is None:
        # A model that a manifest names is never loaded unasked, as it could be any program.
        saved = source.manifest.get("settings", {}) if isinstance(source, Run) else {}
        judge = OURS.get(saved.get("judge", ""), "builtin")
    return Live(loaded, options, load_judge(judge), verdicts_of(scored_table(source)))


def _log(source: pd.DataFrame | Run, tags: object) -> TagLog | None:
    if tags is None:
        return TagLog(source.path, of_run=True) if isinstance(source, Run) else None
    if isinstance(tags, TagLog):
        return tags
    if not isinstance(tags, str | os.PathLike) or not os.fspath(tags) or os.path.isfile(tags):  # noqa: PTH113
        raise CaresnbError(f"tags cannot be {tags!r}: give a folder in which to keep them.")
    return TagLog(tags)
