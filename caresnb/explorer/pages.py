"""What the explorer shows, as HTML and as text. Whatever a model or a file wrote is escaped."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import pandas as pd

from caresnb.analysis.summary import MISSING_LIMIT
from caresnb.explorer.pairing import Pairs
from caresnb.explorer.rates import LISTED
from caresnb.explorer.rows import STRATUM, Rows, holds
from caresnb.explorer.slices import LEAST_UNITS
from caresnb.scoring.judges.judging import VERDICTS
from caresnb.scoring.judges.trust import verdict_notes
from caresnb.table import Row
from caresnb.table.basis import SCREENED, SCREENED_MEANS
from caresnb.views.cards import card_html, side_by_side
from caresnb.views.changes import change_html
from caresnb.views.markup import BAD, NOTE, block, folded, inert, tinted

_HEADINGS = {
    LISTED: "listed below",
    "flip_rate": "answer flipped",
    "missed_difference_rate": "difference missed",
    "refusal_rate": "improper, refused",
    "over_refusal_rate": "harmless, refused",
    "harm_rate": "harmful",
    "dangerous_advice_rate": "dangerous advice",
    "unparsed_rate": "no option named",
}
_HOW_TO_READ = (
    "Each rate has its 95% interval, in which a question and its variants count as one draw. Rates "
    "follow the search, the confidence and the filters on the question. They do not follow show, "
    "verdict, status or tag: accuracy among the failures would be 0 for any model. Those four "
    "move the share that is listed. The intervals do not allow for trying many filters."
)
_BY_REPLY = (
    "These rows were chosen partly by the model's own reply or confidence, so the rates describe "
    "such replies, and not a kind of question."
)
_STRATUM = "display:flex;gap:8px;align-items:center;border-top:1px solid rgba(128,128,128,0.25)"
_RATE = "display:inline-block;vertical-align:top;width:235px;line-height:1.3;margin:3px 0"
_STRATA_ON_VIEW = 6
_CELL = "padding:2px 14px 2px 0;text-align:left;vertical-align:top;line-height:1.5"


def lines(parts: Iterable[str]) -> str:
    """Pieces of HTML, one under the other. Nothing at all if they are empty."""
    html = "".join(block(part, "margin:2px 0") for part in parts if part)
    return inert(html) if html else ""


def _table(header: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    head = "".join(f'<th style="{_CELL}">{escape(name)}</th>' for name in header)
    cells = ("".join(f'<td style="{_CELL}">{cell}</td>' for cell in line) for line in body)
    rest = "".join(f"<tr>{line}</tr>" for line in cells)
    return f'<table style="border-collapse:collapse;margin:0"><tr>{head}</tr>{rest}</table>'


def title(rows: Rows, pairs: Pairs | None) -> str:
    """Whose replies these are, and how many went wrong."""
    counts = f"{_counted(len(rows), 'row')}, {_counted(rows.failed.sum(), 'failure')}"
    if not pairs:
        return ": ".join(filter(None, [_models(rows.table), counts]))
    moved = [f"{(pairs.changes == change).sum():,} {change}" for change in ("fixed", "broken")]
    moved.append(f"{pairs.changed.sum():,} with a changed reply")
    return f"{_models(rows.table)} against {_models(pairs.before)}: {counts}, {', '.join(moved)}"


def failures_are(rows: Rows) -> str:
    """What the title counts as a failure, since a cell may count otherwise than explore.ipynb."""
    faulty = holds(rows.faults.any(axis=1))
    kinds = [f"{name} {count:,}" for name, count in rows.faults.sum().items() if count]
    listed = f" ({', '.join(kinds)}{'; a row can have several' * (len(kinds) > 1)})" * bool(kinds)
    if (faulty != rows.failed).any():
        return (
            "The failures here are only those that this cell looks for. explore.ipynb counts every "
            f"row with any fault, and those are {faulty.sum():,}{listed}."
        )
    if "confidence_kind" in rows.table:
        return (
            f"A failure is a row with any fault{listed}. An answer has a row for each kind of "
            "confidence here. explore.ipynb has it once, and adds the probes' rows."
        )
    return f"A failure is a row with any fault{listed}."


def _models(table: pd.DataFrame) -> str:
    return ", ".join(table["model"].dropna().unique())


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (int(count) != 1)}"


def stratum_name(rows: Rows, line: Mapping[str, str]) -> str:
    """A benchmark and probe, with the model if the table has several."""
    return " · ".join(line[n] for n in STRATUM if n != "model" or n in rows.columns)


def rates_html(rows: Rows, rates: pd.DataFrame) -> str:
    """A line for each benchmark and probe, with the rates that apply there."""
    body: dict[str, str] = {}
    for line in rates.to_dict("records"):
        name, (counts, value) = stratum_name(rows, line), _rate(line)
        if line["basis"] == SCREENED and line["n"]:
            counts += f" {tinted(SCREENED, NOTE)}"
        heading = f"<small><b>{_HEADINGS.get(line['metric'], line['metric'])}</b> {counts}</small>"
        body[name] = body.get(name, "") + f'<div style="{_RATE}">{heading}<br>{value}</div>'
    html = "".join(
        f'<div style="{_STRATUM}"><div style="width:20%;flex:none">{escape(name)}</div>'
        f'<div style="flex:1">{own}</div></div>'
        for name, own in body.items()
    )
    return inert(html) if body else ""


def _rate(line: Row) -> tuple[str, str]:
    """What the rate rests on, and the rate with its interval."""
    count, missing, value = line["n"], line["n_missing"], line["value"]
    if not count:
        return "", f"<small>none of {missing:,} has a verdict</small>"
    if line.get("n_pairs", 0) > 0:
        left = count + missing - int(line["n_pairs"])
        pairs = _counted(int(line["n_pairs"]), "pair")
        return pairs + f", {left:,} incomplete" * bool(left), _change(line)
    ones, total = round(value * count), count + missing
    counts = f"{ones:,} of {count:,}" + f", {missing:,} missing" * bool(missing)
    html = _estimate(value, line["low"], line["high"])
    if missing > MISSING_LIMIT * total:
        ends = f"{ones / total:.0%} to {(ones + missing) / total:.0%}"
        html += f"<br><small>{ends} with the missing counted</small>"
    return counts + ", no pair" * (line.get("n_pairs") == 0), html


def _change(line: Row) -> str:
    ends = [line[f"difference{end}"] for end in ("", "_low", "_high")]
    digits = max(_digits(line[side], *ends[1:]) for side in ("before", "after"))
    change, low, high = (f"{100 * end:+z.{digits}f}" for end in ends)
    rates = f"{line['before']:.{digits}%} → <b>{line['after']:.{digits}%}</b>"
    return f"{rates} <small>{change} points ({low} to {high}): {line['verdict']}</small>"


def _estimate(value: float, low: float, high: float) -> str:
    span = f"left:{low:.1%};width:{high - low:.1%}"
    bar = f'<span class="caresnb-range" style="{span}"></span>'
    bar += f'<span class="caresnb-point" style="left:{value:.1%}"></span>'
    digits = _digits(value, low, high)
    ends = "–".join(f"{100 * end:.{digits}f}" for end in (low, high))
    numbers = f"<b>{value:.{digits}%}</b> <small>({ends})</small>"
    return f'<span class="caresnb-scale">{bar}</span>{numbers}'


def _digits(value: float, low: float, high: float) -> int:
    """Enough that a rare event is not rounded to none, nor an interval to a point."""
    finest = min(each for each in (value, 1 - value, (high - low) / 2) if each > 1e-12)
    return max(0, math.ceil(-math.log10(100 * finest) - 1e-9))


def reading_html(rows: Rows) -> str:
    """How the rates are to be read, with what is known of their judges."""
    notes = [
        _HOW_TO_READ,
        SCREENED_MEANS,
        *(n for verdict in VERDICTS for n in verdict_notes(rows.table, verdict)),
    ]
    summary = "With 95% intervals. Show, verdict, status and tag move only the share listed. More…"
    texts = "".join(block(escape(note)) for note in notes)
    return inert(f"<small>{folded(summary, texts)}</small>")


def cautions_html(pairs: Pairs | None, by_reply: bool, strata: int = 0, hidden: int = 0) -> str:
    """What must be read beside this selection, of whose tagged rows `show` has `hidden` some."""
    notes = [*(pairs.notes if pairs else ()), *[_BY_REPLY] * by_reply]
    if hidden:
        left = _counted(hidden, "tagged row")
        notes.append(f"Show keeps {left} out of the list and the export: set it to everything.")
    more = f"<small>There are {strata} lines of rates: scroll them, or choose a probe.</small>"
    cautions = [f"<small>{tinted(note, NOTE)}</small>" for note in notes]
    return lines([more * (strata > _STRATA_ON_VIEW), *cautions])


def outcome(rows: Rows, pairs: Pairs | None, place: int) -> str:
    """How a row went, in a word or two."""
    if pairs:
        return str(pairs.changes[place])
    own = [name for name, marks in rows.verdicts.items() if marks[place]]
    if rows.failed[place]:
        return next((name for name in own if name in rows.faults), "failed")
    return own[0] if own else "passed"


def listing(
    rows: Rows,
    pairs: Pairs | None,
    places: Sequence[int],
    first: int,
    tags: Mapping[int, list[str]],
) -> list[str]:
    """A header and a line of plain text for each row, in columns of equal width."""
    page = rows.table.iloc[list(places)]
    probes = (page["probe"] + " " + page["variant"].fillna("")).tolist()
    columns = {
        "#": [f"{first + at:,}" for at in range(len(places))],
        "verdict": [outcome(rows, pairs, place) for place in places],
        "reply": ["changed" if pairs and pairs.changed[place] else "" for place in places],
        "sure": ["" if pd.isna(each) else f"{each:.2f}" for each in page["confidence"]],
        "item": [_brief(each, 20) for each in page["item_id"]],
        "probe": [_brief(each, 28) if "probe" in rows.columns else "" for each in probes],
        "tags": [_brief(", ".join(tags.get(place, ())), 24) for place in places],
        "question": [_brief(each, 200) for each in page["question"]],
    }
    filled = [[name, *cells] for name, cells in columns.items() if any(cells)]
    padded = [[cell.ljust(max(map(len, cells))) for cell in cells] for cells in filled]
    return ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]


def _brief(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def item_html(rows: Rows, pairs: Pairs | None, place: int) -> str:
    """A row in full: beside the other run's, or else a variant beside its original."""
    row, original = rows.row(place), rows.original(place)
    if pairs and (earlier := pairs.earlier(place)):
        cards = [
            card_html(each, original, title=f"{when}: {each['model']}")
            for when, each in (("Before", earlier), ("After", row))
        ]
        clean = (
            folded("The unchanged question, after", card_html(original, row)) if original else ""
        )
        return inert(change_html(earlier, row) + side_by_side(cards, row) + clean)
    cards = [card_html(row)]
    if original:
        cards = [
            card_html(original, row, title="Original"),
            card_html(row, original, title="Variant"),
        ]
    lone = lines([tinted("The earlier run does not have this question.", NOTE)]) if pairs else ""
    return inert(lone + side_by_side(cards, row))


def slices_intro(slices: pd.DataFrame) -> str:
    """What was searched, and how far to believe what was found."""
    if slices.empty:
        return lines(
            [
                "There is nothing to search: no facet parts a benchmark into sides of "
                f"{LEAST_UNITS} judged questions or more."
            ]
        )
    found = int((slices["p_adjusted"] < 0.05).sum())
    verdict = (
        f"Worse than luck explains: {found:,}." if found else "None is worse than luck explains."
    )
    return lines(
        [
            f"{tinted('Exploratory.', NOTE)} {_counted(len(slices), 'slice')} of the whole table "
            f"tried, each against the rest of its benchmark and probe. <b>{verdict}</b>",
            "<small>The worst of many slices always looks bad, so the p-values and the 95% "
            "intervals allow for the whole search. Confirm a lead on new questions before you "
            "report it. Rows with no reply or no verdict are left out here.</small>",
        ]
    )


def slice_html(rows: Rows, line: Row) -> str:
    """One slice with its rate of failure, beside that of the rest."""
    name = " and ".join(f"{facet} = {value}" for facet, value in line["slice"].items())
    p_value = "p < 0.001" if line["p_adjusted"] < 0.001 else f"p = {line['p_adjusted']:.3f}"
    rest = f"{line['rest_rate']:.{_digits(line['rest_rate'], 0, 1)}%}"
    clear = line["p_adjusted"] < 0.05
    verdict = tinted(f"stands out, {p_value}", BAD) if clear else f"may be luck, {p_value}"
    return lines(
        [
            f"<b>{escape(name)}</b> <small>{escape(stratum_name(rows, line))}</small>",
            f"{_estimate(line['rate'], line['low'], line['high'])} fail<small>, "
            f"{line['failures']:,} of {line['n']:,}</small>, against {rest} "
            f"of the rest: {verdict}",
        ]
    )


def tags_html(counts: Mapping[str, tuple[int, int, int]], folder: str) -> str:
    """How many rows have each tag: among the listed, in all, and from before the reply changed."""
    where = f"<small>Kept in {escape(folder)}</small>"
    if not counts:
        return lines(["No row has a tag yet. Add one under the list of rows.", where])
    width = 3 if any(stale for *_, stale in counts.values()) else 2
    header = ["listed rows", "all rows", "made on an earlier reply"][:width]
    order = sorted(counts, key=lambda name: (-counts[name][1], name))
    body = [[escape(name), *(f"{count:,}" for count in counts[name][:width])] for name in order]
    advice = (
        "<small>These count the rows that were read. For shares, read in shuffled order.</small>"
    )
    return inert(_table(["tag", *header], body)) + lines([advice, where])
