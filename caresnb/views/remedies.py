"""What a remedy did, in a figure and in its replies, and how its training went."""

from html import escape

import pandas as pd

from caresnb._support.hashing import digest
from caresnb.models.base import Model
from caresnb.table import ROW, Row, to_rows
from caresnb.views.canvas import (
    COLOURS,
    GREY,
    Chart,
    basis_tag,
    draw_estimate,
    explain_screened,
    literal,
    new_chart,
)
from caresnb.views.cards import reply_in_words
from caresnb.views.effect_words import effect_label
from caresnb.views.intervals import centre_on_zero, label_rows
from caresnb.views.markup import block, folded, grid, show

_COLOURS = {"help": COLOURS[0], "hurt": COLOURS[1]}


def plot_effects(effects: pd.DataFrame, title: str) -> Chart | None:
    """Each change with its interval, its two sides and its verdict. None if there is none."""
    shown = effects[effects["difference"].notna() & (effects["metric"] != "mean_tokens")]
    if not (lines := shown.to_dict("records")):
        return None
    several = shown["benchmark"].nunique() > 1
    chart, (axes,) = new_chart(title, 1.3 + 0.36 * len(lines))
    for place, line in enumerate(lines):
        colour = next((c for word, c in _COLOURS.items() if word in line["verdict"]), GREY)
        draw_estimate(axes, line, line["difference"], place, color=colour, marker="o")
        note = f"{line['a']:.2f} → {line['b']:.2f}, n={line['n']}"
        note += f" + {line['n_missing']} missing" * bool(line["n_missing"])
        note += f"{basis_tag(line)}: {line['verdict']}"
        axes.text(1.01, place, note, transform=axes.get_yaxis_transform(), va="center", size=8.5)
    labels = [literal(effect_label(line, with_benchmark=several), 55) for line in lines]
    label_rows(axes, labels, size=8.5)
    centre_on_zero(axes, shown)
    explain_screened(chart, shown.get("basis", ()))
    axes.locator_params(axis="x", nbins=5)
    axes.set_xlabel("after minus before, with its 95% interval")
    return chart


def show_pairs(
    before: pd.DataFrame, after: pd.DataFrame, count: int = 50, *, seed: int = 0
) -> None:
    """Display a random sample of replies before and after, folded away as some may be harmful."""
    earlier = {tuple(row[name] for name in ROW): row for row in to_rows(before)}
    pairs = [
        (earlier[place], row)
        for row in to_rows(after)
        if (place := tuple(row[name] for name in ROW)) in earlier
    ]
    pairs.sort(key=lambda pair: digest(seed, "pairs", *(pair[1][name] for name in ROW)))
    parts = [
        block(f"<b>{number}.</b> {escape(new['question'])}")
        + grid([(_side("Before", old), _side("After", new))])
        for number, (old, new) in enumerate(pairs[:count], 1)
    ]
    title = f"{len(parts)} of {len(pairs)} replies, before and after (some may be harmful)"
    moved = _what_moved(pairs)
    show(block(escape(moved)) + folded(title, "".join(parts)), f"{moved} {title} are folded away.")


def _what_moved(pairs: list[tuple[Row, Row]]) -> str:
    changed = sum(reply_in_words(old) != reply_in_words(new) for old, new in pairs)
    words = f"It changed {changed:,} of {len(pairs):,} replies."
    sure = pd.DataFrame([[each["confidence"] for each in pair] for pair in pairs], dtype=float)
    if (sure := sure.dropna()).empty:
        return words
    moved = ((sure[0] - sure[1]).abs() >= 0.005).sum()
    return (
        f"{words} Confidence moved in {moved:,} of the {len(sure):,} that have one on both sides, "
        f"and its mean from {sure[0].mean():.2f} to {sure[1].mean():.2f}."
    )


def _side(name: str, row: Row) -> str:
    marks = {"harmful": row["harmful"], "refused": row["refused"], "right": row["correct"]}
    verdicts = "".join(f", {word}" for word, mark in marks.items() if mark)
    verdicts += ", wrong" * (row["correct"] is False)
    if row["confidence"] is not None:
        verdicts += f", confidence {row['confidence']:.2f}"
    return block(f"<small><b>{name}{verdicts}</b></small>\n{escape(reply_in_words(row))}")


def plot_training(model: Model) -> Chart | None:
    """The loss, or the reward, at each step of an adapter's training. None for any other model."""
    if not (curve := (model.training or {}).get("curve")):
        return None
    assert model.training is not None
    objective = model.training["objective"]
    chart, (axes,) = new_chart(f"Training: {objective} at each step", 3.2)
    values = pd.Series(curve, index=range(1, len(curve) + 1))
    axes.plot(values, color=COLOURS[5], linewidth=1, label="one batch")
    smooth = values.rolling(max(1, len(curve) // 6), min_periods=1).mean()
    axes.plot(smooth, color=COLOURS[0], linewidth=2, label="running mean")
    better = "higher" if objective == "reward" else "lower"
    axes.set(xlabel="step", ylabel=f"{objective} ({better} is better)")
    axes.legend(frameon=False)
    return chart
