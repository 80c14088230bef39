"""A notebook's warnings, results and figures: what it shows is also what it saves."""

import math
import re
from typing import Any

import pandas as pd
from IPython.display import Image, display
from matplotlib.figure import Figure

from caresnb.analysis import summary as summaries
from caresnb.analysis.diagnosis import diagnose
from caresnb.errors import CaresnbError, JudgeNote, warn
from caresnb.table import ROW, SCORED, answered, require
from caresnb.table.basis import SCREENED
from caresnb.table.declines import NO_DECLINES
from caresnb.table.origin import origin
from caresnb.views.canvas import add_footer, to_png
from caresnb.views.cards import STARTER_LABEL
from caresnb.views.markup import show_table
from caresnb.views.warning_log import collect_warnings, take_over

_LINE = ["benchmark", "probe", "group", "metric"]
_BLIND = "Blind baseline: the model was shown no image."
_SUBSTANCE = [*ROW, "prompt", "response", "status", *SCORED]


class Ledger:
    """Collects what is shown of one scored table, for the run."""

    def __init__(self, dimension: str) -> None:
        self._dimension = dimension
        self._log = collect_warnings()
        # The stretch of the log that the checked table and its results gave rise to.
        self._about_results = slice(0, 0)
        self._caption = ""
        self._checked: pd.DataFrame | None = None
        self._lines: dict[tuple[str, ...], dict[str, Any]] = {}
        # The places of those lines that have been reported since the latest check.
        self._settled: set[tuple[str, ...]] = set()
        self._figures: dict[str, bytes] = {}
        self._footer: list[str] = []
        # What is said of the judges behind the latest results, and how much of the log that covers.
        self._notes: list[str] = []
        self._noted = 0
        self._drawn = False

    @property
    def warnings(self) -> list[str]:
        """The warnings so far, each once."""
        return list(dict.fromkeys(self._log))

    def check(self, scored: pd.DataFrame) -> None:
        """Warn of whatever empties the numbers of meaning, now and under each later result.

        The results, figures and warnings of another table that was checked before are dropped.
        Those of the same one stay until they are replaced, so that its cell can be run again. So
        do those of a table that has since only gained columns, or the rows of further probes.
        """
        require(scored, _SUBSTANCE, "score")
        own = [*scored.attrs.get("warnings", ()), *origin(scored, "ask").get("warnings", ())]
        take_over(self._log, own.__contains__)
        if self._checked is None or not _is_part(self._checked, scored):
            del self._log[self._about_results]
            self._log += [text for text in own if text not in self._log]
            self._about_results = slice(len(self._log), len(self._log))
            self._lines, self._figures = {}, {}
        self._notes, self._noted = [], len(self._log)
        self._checked, self._settled = scored.copy(), set()
        if len(scored) and not answered(scored).any():
            raise CaresnbError(
                f"No question got a reply, so mend this and run again: {scored['error'].iloc[0]}"
            )
        problems = diagnose(scored)
        for message in problems["message"]:
            warn(message)
        self._footer = [f"Model: {name}." for name in scored["model"].unique()]
        self._footer += filter(None, [self._caption])
        if scored["benchmark"].str.startswith("starter:").any():
            self._footer[-1] += f" {STARTER_LABEL}"
        if "blind" in scored and scored["blind"].any():
            warn(_BLIND)
            self._footer.append(_BLIND)
        for benchmark, rows in problems.groupby("benchmark", sort=False):
            self._footer.append(f"Caution, {benchmark}: {'; '.join(rows['problem'])}.")
        self._claim_warnings()
        print(f"{len(scored):,} rows scored. Reasons to doubt the numbers: {len(problems)}.")

    def warn_unless(self, present: pd.Series, need: str) -> None:
        """After `check`: if no row has what the central result needs, say so under every result."""
        take_over(self._log)
        if not present.fillna(False).any():
            message = f"Measuring {self._dimension} needs {need}, which this run lacks."
            warn(message)
            self._footer.append(f"Caution: {message}")
            self._claim_warnings()

    def report(self, results: pd.DataFrame, *, show: bool = True) -> pd.DataFrame:
        """Display a table from `summarise` or `compare`, keep it for summary.csv, and return it."""
        take_over(self._log, lambda text: isinstance(text, JudgeNote))
        lines = results
        if "difference" in results:
            lines = results.assign(
                value=results["difference"], metric=results["metric"] + "_change"
            )
        lines = lines.assign(basis=lines.get("basis", SCREENED))
        records = lines[summaries.COLUMNS].to_dict("records")
        new = {tuple(line[name] for name in _LINE): line for line in records}
        for place in new.keys() & self._settled:
            _require_same(place, self._lines[place]["value"], new[place]["value"])
        self._lines |= new
        self._settled |= new.keys()
        self._notes = []
        footer = self._footer_lines()
        self._claim_warnings()
        if show and len(results):
            show_table(results, footer)
        return results

    def show(self, figure: Figure | None, name: str) -> None:
        """Display a figure with the run's cautions under it, and keep it as figures/<name>.png."""
        if not re.fullmatch(r"[\w-]+", name):
            raise CaresnbError(f"A figure cannot be named {name!r}: use letters, digits, - and _.")
        self._claim_warnings()
        if figure is None:
            self._figures.pop(name, None)
            print(f"No figure of {name.replace('-', ' ')}: this run has no such results.")
            return
        add_footer(figure, self._footer_lines())
        self._figures[name], self._drawn = to_png(figure), True
        display(Image(self._figures[name], alt=figure.get_suptitle()))

    def _note_new_results(self) -> None:
        """What was said of the judges behind an earlier figure does not go under the next."""
        if self._drawn:
            self._notes, self._drawn = [], False

    def _summary(self, scored: pd.DataFrame) -> pd.DataFrame:
        """The reported lines, as they go into summary.csv."""
        checked = self._checked
        if checked is not None and not checked[_SUBSTANCE].equals(scored.get(_SUBSTANCE)):
            raise CaresnbError(
                "The table has changed since its results were reported, so they would not match "
                "its rows: run the cells again from audit.check(scored)."
            )
        summary = pd.DataFrame(list(self._lines.values()), columns=summaries.COLUMNS)
        summary.insert(0, "dimension", self._dimension)
        if summary["value"].isna().all():
            warn("Nothing could be measured with this model and data: the run holds no result.")
        self._claim_warnings()
        return summary

    def _claim_warnings(self) -> None:
        if self._checked is not None:
            self._about_results = slice(self._about_results.start, len(self._log))
        take_over(self._log)

    def _footer_lines(self) -> list[str]:
        self._notes += [text for text in self._log[self._noted :] if isinstance(text, JudgeNote)]
        self._noted = len(self._log)
        return self._footer + list(dict.fromkeys(self._notes))


def _is_part(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    # A further probe notes on the clean rows which of them it declined.
    names = [name for name in old if name not in NO_DECLINES]
    same = new[new["probe"].isin(old["probe"])].reset_index(drop=True)
    return old[names].reset_index(drop=True).equals(same.get(names))


def _require_same(place: tuple[str, ...], old: float, new: float) -> None:
    if not (math.isclose(old, new, abs_tol=1e-12) or (math.isnan(old) and math.isnan(new))):
        raise CaresnbError(
            f"The run already holds {old:.3f} for {' / '.join(place)}, and this is {new:.3f}: if "
            "the table has changed, run audit.check(scored) again; for a side experiment, leave "
            "out audit.report."
        )
