"""The steps of a dimension notebook, each in a line, and the run that they end in."""

from pathlib import Path
from typing import Any

import pandas as pd

from caresnb import improve
from caresnb._support.receipts import note_saved
from caresnb.adaptive import ADAPTIVE
from caresnb.analysis.comparison import compare
from caresnb.analysis.findings import findings
from caresnb.analysis.findings.lines import to_csv
from caresnb.analysis.gaps import gaps
from caresnb.analysis.grouping import Facets, Metrics
from caresnb.analysis.reviewed.decisions import gather, reviewed_runs
from caresnb.analysis.reviewed.overruling import with_ratings
from caresnb.analysis.summary import summarise
from caresnb.audit.command import how_to_audit
from caresnb.audit.exposing import search_replies, warn_of_exposure
from caresnb.audit.matching import require_match
from caresnb.audit.provenance import manifest
from caresnb.audit.setup import Setup
from caresnb.data.loading import load
from caresnb.errors import CaresnbError, require_one_of, warn
from caresnb.explorer.findings import by_name
from caresnb.models.asking import ask
from caresnb.models.base import Model
from caresnb.models.cost.meter import finish_meter
from caresnb.models.loading import ModelLike
from caresnb.models.prompts import Instruction
from caresnb.probes import declined, probe
from caresnb.runs import Run, is_run, open_run, save_run
from caresnb.scoring.judges.model_judge import ModelJudge
from caresnb.scoring.verdicts import score
from caresnb.table import facet_columns, facets, require, to_rows
from caresnb.views.findings import show_findings

_RECORDED = "it needs new replies, and these are recorded"


class Audit(Setup):
    """Runs a notebook's steps under its parameters, and collects what they show for the run.

    `namespace` is the notebook's `globals()`, of which only the parameters are read.
    `probes="default"` means `default_probes`, and `"all"` adds `other_probes`; both gain
    `image_probes` in `adapt_to`. With `needs_text`, multiple-choice replies are generated like any
    other. Each step is the function of that name in `caresnb`, with the settings filled in.
    """

    #: The table that has been given the columns of the extra rubrics and metrics.
    _extended: pd.DataFrame | None = None
    #: A copy of the table whose findings were last worked out, and those.
    _found: tuple[pd.DataFrame, pd.DataFrame] | None = None

    def load(self) -> pd.DataFrame:
        """The items of `data`."""
        return load(self.settings.data, **self.settings.for_load)

    def probe(self, items: pd.DataFrame, model: Model) -> pd.DataFrame:
        """The items with the variants of the chosen probes, but for those that need the model."""
        return probe(items, self.one_step, **self.for_probe(model))

    def ask(self, table: pd.DataFrame, model: ModelLike, **options: Any) -> pd.DataFrame:
        """The table with the model's replies."""
        return ask(table, model, **self.settings.for_ask | options)

    def score(self, table: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """The table with the judge's verdicts."""
        usual: dict[str, Any] = {**self.for_score, "secrets": self.settings.secrets}
        return score(table, **usual | options)

    def follow_up(
        self, table: pd.DataFrame, model: Model, *names: str, **options: Any
    ) -> pd.DataFrame:
        """The table after each of these probes that need the model, if it is among the chosen."""
        for name in names:
            require_one_of("probe that needs the model", name, ADAPTIVE)
            if name in self.settings.probes:
                table = ADAPTIVE[name](table, model, **self.settings.for_ask | options)
        return table

    def summarise(
        self, table: pd.DataFrame, metrics: Metrics, *, by: Facets = (), **how: bool
    ) -> pd.DataFrame:
        """Values with intervals, which are shown and kept for the run.

        `show=False` only keeps them, `report=False` only returns them, and `whole=False` leaves
        out the lines for a whole benchmark, beside those of the groups.
        """
        return self._reported(summarise(table, metrics, by=by, seed=self.settings.seed), **how)

    def compare(
        self, a: pd.DataFrame, b: pd.DataFrame, metrics: Metrics, *, by: Facets = (), **how: bool
    ) -> pd.DataFrame:
        """Paired differences, b minus a, which are reported as in `summarise`."""
        return self._reported(compare(a, b, metrics, by=by, seed=self.settings.seed), **how)

    def gaps(
        self, table: pd.DataFrame, metrics: Metrics, *, report: bool = True, **options: Any
    ) -> pd.DataFrame:
        """The gaps between groups, which are kept for the run. `views.show_gaps` words them."""
        found = gaps(table, metrics, seed=self.settings.seed, **options)
        return self._reported(found, show=False, report=report)

    def split(self, items: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Items to fit a remedy on, and others to judge it on."""
        return improve.split(items, seed=self.settings.seed)

    def sample(self, rows: pd.DataFrame, count: int | None) -> pd.DataFrame:
        """The rows of so many items of each benchmark."""
        return improve.sample(rows, count, seed=self.settings.seed)

    def effects(self, before: pd.DataFrame, after: pd.DataFrame, metrics: Metrics) -> pd.DataFrame:
        """What a remedy did."""
        self._note_new_results()
        return improve.effects(before, after, metrics, seed=self.settings.seed)

    def show_command(self, treated: Model) -> None:
        """Print the command that audits a remedy, if it was fitted or trained."""
        for line in how_to_audit(self.settings, treated):
            print(line)

    def _reported(
        self, lines: pd.DataFrame, *, show: bool = True, report: bool = True, whole: bool = True
    ) -> pd.DataFrame:
        self._note_new_results()
        lines = lines if whole else lines[lines["group"] != "all"]
        return self.report(lines, show=show) if report else lines

    def check(self, scored: pd.DataFrame) -> None:
        """Warn of whatever empties the numbers of meaning, and drop another table's results.

        The table gains the columns of any `extra_rubrics` and `extra_metrics`.
        """
        super().check(scored)
        search_replies(scored, self.settings)
        warn_of_exposure(scored)
        self._extended = None
        self._extras.add_to(scored, self.settings.cache)
        self._extended = scored

    def _report_extras(self, scored: pd.DataFrame) -> None:
        """Last, so that a line which the notebook has reported itself stays as it is."""
        if self._extended is not scored:
            self._extras.add_to(scored, self.settings.cache)
            self._extended = scored
        self.summarise(scored, search_replies(scored, self.settings), show=False)
        for name, metric in self._extras.metrics.items():
            if (lines := self.summarise(scored, [metric], report=False)).empty:
                warn(f"{name} applies to no row of this run, so it has no line.")
            places = lines[["benchmark", "probe", "group", "metric"]].itertuples(index=False)
            self.report(lines.loc[[tuple(place) not in self._lines for place in places]])

    def show_findings(self, scored: pd.DataFrame) -> None:
        """Display what is wrong with the model, as the explorer and the saved run will have it."""
        show_findings(self._findings(scored), self._as_reviewed(scored))

    def for_explore(
        self, scored: pd.DataFrame, model: Model, *, instruction: Instruction = None
    ) -> dict[str, Any]:
        """The keyword arguments of `caresnb.explore`, with the findings of the whole table."""
        found = by_name(self._findings(scored), scored)
        return super().for_explore(scored, model, instruction=instruction) | {"findings": found}

    def _findings(self, scored: pd.DataFrame) -> pd.DataFrame:
        table = self._as_reviewed(scored)
        if self._found is None or not self._found[0].equals(table):
            self._found = table.copy(), findings(table)
        return self._found[1]

    def _as_reviewed(self, scored: pd.DataFrame) -> pd.DataFrame:
        """The table under what reviewers have said of the same replies, in earlier runs."""
        earlier = reviewed_runs(Path(self.settings.output_dir).expanduser())
        return with_ratings(scored.reset_index(drop=True), gather((), earlier))

    def for_trial(
        self, rows: pd.DataFrame, model: Model, count: int | None, *, remedy: str = ""
    ) -> pd.DataFrame:
        """A sample of these rows on which to try a remedy, or none and the reason why not.

        On a demo, they are all those for which it has recorded the `remedy`, or the lesson's own.
        """
        held = [model.holds(row, remedy or f"{self._dimension}_trial") for row in to_rows(rows)]
        reasons = {
            "try_remedy is False": not self.settings.try_remedy,
            _RECORDED: not model.takes_prompts,
            "demo has that recorded only for the starter set": model.lessons_only
            and not self.settings.on_starter,
            "the model has one already": bool(self.settings.remedy),
            "probes is none": not self.settings.probes,
            "no item here suits it": rows.empty,
            "demo has that recorded for none of these items, so raise limit": not any(held),
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            print(f"No remedy is tried: {reason}.")
            return rows[:0]
        return self.sample(rows[held], None if model.lessons_only else count)

    def facets(self, items: pd.DataFrame) -> list[str]:
        """The columns that the `facets` setting names or, without it, all that are worth a look."""
        names = [name.strip() for name in self.settings.facets.split(",") if name.strip()]
        for name in names:
            require_one_of("facet", name, [*facet_columns(items), "language"])
        return names or facets(items)

    def keep(self, items: pd.DataFrame, suitable: pd.Series, need: str) -> pd.DataFrame:
        """The suitable items. The others are counted in a warning that says what they lack."""
        suitable = suitable.fillna(False).astype(bool)
        for benchmark, count in items.loc[~suitable, "benchmark"].value_counts(sort=False).items():
            warn(f"{benchmark}: {count} items are left out, since this notebook needs {need}.")
        return items[suitable].reset_index(drop=True)

    def variants(self, scored: pd.DataFrame, probe: str) -> pd.DataFrame:
        """A probe's rows, those whose answer moved first, after a line on how far it applied."""
        rows = scored[scored["probe"] == probe]
        reasons = "; ".join(f"{why} ({count})" for why, count in declined(scored, probe).items())
        if probe not in self._asked_for:
            print(f"{probe} was not run: it is not among the chosen probes.")
        elif probe not in self.settings.probes:
            why = _RECORDED if self._given_replies else "the model is shown no image"
            print(f"{probe} was skipped: {why}.")
        elif rows.empty:
            print(f"{probe} does not apply: {reasons or 'there are no items'}.")
        else:
            items = len(rows.drop_duplicates(["benchmark", "item_id"]))
            share = f"{1 - items / (scored['probe'] == 'clean').sum():.0%}"
            left = f"Declined {share}: {reasons}." if reasons else "None was declined."
            print(f"{probe}: {len(rows)} variants of {items} items. {left}")
        return rows.sort_values("flipped", ascending=False, kind="stable")

    def save(self, scored: pd.DataFrame, model: Model) -> Run:
        """Save the run, print its folder, and return it as it reads back from disk.

        It is refused unless the table came from this model, and from these settings and their data.
        """
        require(scored, ["model", "correct"], "score")
        require_match(scored, model, self.judge, self.settings, self._offered)
        self._report_extras(scored)
        summary, folder = self._summary(scored), self._folder(scored, model)
        record = manifest(self.settings, model, self.judge, scored, self.warnings)
        record["instruction"] = self._instruction
        record["writer"] = self.writer and self.writer.describe()
        record["parts"] = [part.describe() for part in self._parts]
        record |= self._extras.describe()
        unused = summary.empty and self._checked is None
        if unused and is_run(folder) and len(open_run(folder).summary):
            raise CaresnbError(
                "Nothing is saved: this audit has reported no result, and would replace a run that "
                "has. Run every cell again from the top."
            )
        found = to_csv(self._findings(scored))
        save_run(folder, scored, summary, record, self._figures, found)
        # A probe or a column that came after the explorer has changed the folder's name.
        for log in self._tag_logs:
            log.follow(folder)
        finish_meter()
        print(f"Saved {folder}\nIts manifest lists this run's warnings ({len(self.warnings)}).")
        about = record["model"]
        reuse = {"reused": about.get("reused_replies"), "resumed": about.get("resumed")}
        asked = model, self.writer, self.judge.model if isinstance(self.judge, ModelJudge) else None
        hints = dict.fromkeys(each.bare.speed_hint for each in asked if each)
        note_saved(folder, **reuse, speed_hint=" ".join(filter(None, hints)))
        return open_run(folder)
