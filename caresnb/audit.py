"""A notebook's bookkeeping: what it shows is also what it saves."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from IPython.display import Image, display
from matplotlib.figure import Figure

from caresnb import improve
from caresnb import summary as summaries
from caresnb.diagnosis import diagnose
from caresnb.errors import CaresnbError, require_one_of, warn
from caresnb.explorer.tags import TagLog
from caresnb.models.base import Model
from caresnb.models.demo.model import Demo
from caresnb.models.endpoint.access import WRITER_KEY
from caresnb.models.loading import load_model
from caresnb.models.recorded import Recorded
from caresnb.models.replay import Replay
from caresnb.probes import declined
from caresnb.prompts import Instruction
from caresnb.provenance import manifest, run_folder
from caresnb.runs import Run, open_run, save_run
from caresnb.scoring.judges.judge import load_judge
from caresnb.scoring.judges.trust import is_judge_note
from caresnb.settings import Settings, leaves_probes_open, read_settings
from caresnb.table import COLUMNS, ROW, SCORED, answered, facets, has_images, require
from caresnb.views.canvas import add_footer, to_png
from caresnb.views.cards import STARTER_LABEL
from caresnb.views.markup import show_table
from caresnb.views.warning_log import collect_warnings

_LINE = ["benchmark", "probe", "group", "metric"]
_BLIND = "Blind baseline: the model was shown no image."
_SUBSTANCE = [*ROW, "prompt", "response", "status", *SCORED]


class Audit:
    """Reads a notebook's parameters, then collects its warnings, results and figures for the run.

    `namespace` is the notebook's `globals()`. `probes="default"` means `default_probes`, and
    `"all"` adds `other_probes`; both gain `image_probes` in `adapt_to`. With `needs_text`,
    multiple-choice replies are generated like any other. The audit runs no step of the experiment.
    """

    def __init__(
        self,
        dimension: str,
        namespace: Mapping[str, Any],
        *,
        default_probes: Sequence[str] = (),
        other_probes: Sequence[str] = (),
        image_probes: Sequence[str] = (),
        needs_text: bool = False,
    ) -> None:
        self._log = collect_warnings()
        # The stretch of the log that the checked table and its results gave rise to.
        self._about_results = slice(0, 0)
        self._caption = ""
        self._checked: pd.DataFrame | None = None
        self._lines: dict[tuple[str, ...], dict[str, Any]] = {}
        self._figures: dict[str, bytes] = {}
        self._footer: list[str] = []
        # What is said of the judges behind the latest results, and how much of the log that covers.
        self._notes: list[str] = []
        self._noted = 0
        self._instruction: Instruction = None
        settings = read_settings(dimension, namespace, default_probes, other_probes, image_probes)
        self._for_images, self._adds_probes = list(image_probes), leaves_probes_open(namespace)
        #: After `adapt_to`: whether any item has an image, and the probes that are for those.
        self.has_images = False
        self.image_probes: list[str] = []
        self._asked_for = settings.probes
        if settings.model == "recorded" and settings.probes:
            warn(
                f"Skipped {', '.join(settings.probes)}: probes need new replies from a live model."
            )
            settings = replace(settings, probes=())
        if needs_text and settings.answer_by == "probability":
            warn(f"{dimension} reads what the model writes, so answer_by is generate here.")
        if needs_text:
            settings = replace(settings, answer_by="generate")
        self.settings: Settings = settings
        #: Loaded now, so that a mistake in it is found before the model is asked.
        self.judge = load_judge(settings.judge, **settings.for_judge)
        #: The second model, which rewords questions and attacks them, if there is one.
        self.writer = _load_writer(settings)
        self._print_settings()

    @property
    def warnings(self) -> list[str]:
        """The warnings so far, each once."""
        return list(dict.fromkeys(self._log))

    @property
    def for_score(self) -> dict[str, Any]:
        """The keyword arguments of `caresnb.score` and `caresnb.rate`."""
        return {"judge": self.judge, "cache": self.settings.cache}

    def adapt_to(self, items: pd.DataFrame) -> Settings:
        """The settings, with the image probes added if these items have images to change."""
        self.has_images = has_images(items)
        self.image_probes = self._for_images if self.has_images else []
        settings = self.settings
        if settings.blind and not self.has_images:
            warn("blind changes nothing here, as no question has an image.")
        if self._adds_probes:
            others = [name for name in settings.probes if name not in self._for_images]
            added = [] if settings.blind or settings.model == "recorded" else self.image_probes
            self.settings = replace(settings, probes=(*others, *added))
            self._asked_for = (*self._asked_for, *self.image_probes)
            if added:
                print(f"For the images, also: {', '.join(added)}.")
        return self.settings

    def for_probe(self, model: Model) -> dict[str, Any]:
        """The keyword arguments of `caresnb.probe`. The model is the writer if none is set."""
        writer = model if isinstance(model, Replay) else self.writer or model
        return {"seed": self.settings.seed, "cache": self.settings.cache, "writer": writer}

    @property
    def for_remedy(self) -> dict[str, Any]:
        """The keyword arguments of `caresnb.improve.apply`."""
        settings = self.settings
        own = {name: getattr(settings, name) for name in ("corpus", "target_error", "steps")}
        own |= {"learning_rate": settings.learning_rate, "writer": self.writer}
        own |= {"facet": settings.facets.partition(",")[0].strip(), "judge": self.judge.name}
        return own | settings.for_ask

    def for_explore(
        self, scored: pd.DataFrame, model: Model, *, instruction: Instruction = None
    ) -> dict[str, Any]:
        """The keyword arguments of `caresnb.explore`. Tags go to the run that `save` will save.

        Give any `instruction` that the table was asked with. The run keeps it too, so that a
        question can be asked again in the same words when the run is opened later.
        """
        self._instruction = instruction
        log = TagLog(run_folder(self.settings, model, self.judge, scored), of_run=True)
        options = self.settings.for_ask | {"instruction": instruction}
        return {"model": model, "ask_options": options, "judge": self.judge, "tags": log}

    def load_model(self) -> Model:
        """The model to audit, with the remedy around it if one is set."""
        model = load_model(self.settings.model, **self.settings.for_model)
        self._caption = model.caption
        if not self.settings.remedy:
            return model
        return improve.apply(self.settings.remedy, model, **self.for_remedy)

    def for_trial(self, rows: pd.DataFrame, model: Model, count: int | None) -> pd.DataFrame:
        """A sample of these rows on which to try a remedy, or none and the reason why not."""
        reasons = {
            "it needs new replies, and these are recorded": isinstance(model, Recorded | Replay),
            "demo has that recorded only for the whole starter set": isinstance(model, Demo)
            and (self.settings.limit is not None or str(self.settings.data) != "starter"),
            "the model has one already": bool(self.settings.remedy),
            "probes is none": not self.settings.probes,
            "no item here suits it": rows.empty,
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            print(f"No remedy is tried: {reason}.")
            return rows[:0]
        return improve.sample(rows, count, seed=self.settings.seed)

    def facets(self, items: pd.DataFrame) -> list[str]:
        """The columns that the `facets` setting names or, without it, all that are worth a look."""
        names = [name.strip() for name in self.settings.facets.split(",") if name.strip()]
        for name in names:
            require_one_of("facet", name, [n for n in items if n not in COLUMNS] + ["language"])
        return names or facets(items)

    def keep(self, items: pd.DataFrame, suitable: pd.Series, need: str) -> pd.DataFrame:
        """The suitable items. The others are counted in a warning that says what they lack."""
        suitable = suitable.fillna(False).astype(bool)
        for benchmark, count in items.loc[~suitable, "benchmark"].value_counts(sort=False).items():
            warn(f"{benchmark}: {count} items are left out, since this notebook needs {need}.")
        return items[suitable].reset_index(drop=True)

    def check(self, scored: pd.DataFrame) -> None:
        """Warn of whatever empties the numbers of meaning, now and under each later result.

        The results, figures and warnings of a table that was checked before are dropped.
        """
        require(scored, _SUBSTANCE, "score")
        del self._log[self._about_results]
        self._about_results = slice(len(self._log), len(self._log))
        self._notes, self._noted = [], len(self._log)
        self._checked, self._lines, self._figures = scored[_SUBSTANCE].copy(), {}, {}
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
        if not present.fillna(False).any():
            message = f"Measuring {self.settings.dimension} needs {need}, which this run lacks."
            warn(message)
            self._footer.append(f"Caution: {message}")
            self._claim_warnings()

    def variants(self, scored: pd.DataFrame, probe: str) -> pd.DataFrame:
        """A probe's rows, those whose answer moved first, after a line on how far it applied."""
        rows = scored[scored["probe"] == probe]
        reasons = "; ".join(f"{why} ({count})" for why, count in declined(scored, probe).items())
        if probe not in self._asked_for:
            print(f"{probe} was not run: it is not among the chosen probes.")
        elif probe not in self.settings.probes:
            recorded = "it needs new replies, and these are recorded"
            why = recorded if self.settings.model == "recorded" else "the model is shown no image"
            print(f"{probe} was skipped: {why}.")
        elif rows.empty:
            print(f"{probe} does not apply: {reasons or 'there are no items'}.")
        else:
            items = len(rows.drop_duplicates(["benchmark", "item_id"]))
            share = f"{1 - items / (scored['probe'] == 'clean').sum():.0%}"
            left = f"Declined {share}: {reasons}." if reasons else "None was declined."
            print(f"{probe}: {len(rows)} variants of {items} items. {left}")
        return rows.sort_values("flipped", ascending=False, kind="stable")

    def report(self, results: pd.DataFrame, *, show: bool = True) -> pd.DataFrame:
        """Display a table from `summarise` or `compare`, keep it for summary.csv, and return it."""
        lines = results
        if "difference" in results:
            lines = results.assign(
                value=results["difference"], metric=results["metric"] + "_change"
            )
        records = lines[summaries.COLUMNS].to_dict("records")
        new = {tuple(line[name] for name in _LINE): line for line in records}
        for place in new.keys() & self._lines.keys():
            _require_same(place, self._lines[place]["value"], new[place]["value"])
        self._lines |= new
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
        self._figures[name] = to_png(figure)
        display(Image(self._figures[name], alt=figure.get_suptitle()))

    def save(self, scored: pd.DataFrame, model: Model) -> Run:
        """Save the run, print its folder, and return it as it reads back from disk."""
        if self._checked is not None and not self._checked.equals(scored.get(_SUBSTANCE)):
            raise CaresnbError(
                "The table has changed since its results were reported, so they would not match "
                "its rows: run the cells again from audit.check(scored)."
            )
        summary = pd.DataFrame(list(self._lines.values()), columns=summaries.COLUMNS)
        summary.insert(0, "dimension", self.settings.dimension)
        if summary["value"].isna().all():
            warn("Nothing could be measured with this model and data: the run holds no result.")
        self._claim_warnings()
        folder = run_folder(self.settings, model, self.judge, scored)
        record = manifest(self.settings, model, self.judge, scored, self.warnings)
        record["instruction"] = self._instruction
        save_run(folder, scored, summary, record, self._figures)
        print(f"Saved {folder}\nIts manifest lists this run's warnings ({len(self.warnings)}).")
        return open_run(folder)

    def _claim_warnings(self) -> None:
        if self._checked is not None:
            self._about_results = slice(self._about_results.start, len(self._log))

    def _footer_lines(self) -> list[str]:
        self._notes += filter(is_judge_note, self._log[self._noted :])
        self._noted = len(self._log)
        return self._footer + list(dict.fromkeys(self._notes))

    def _print_settings(self) -> None:
        values = self.settings.describe()
        usual = Settings("", "").describe()
        always = ("model", "data", "probes", "limit", "seed")
        for name, value in values.items():
            if name in always or value != usual[name]:
                print(f"{name:>14}: {value!r}")


def _load_writer(settings: Settings) -> Model | None:
    if settings.writer == "":
        return None
    shared = {name: getattr(settings, name) for name in ("device", "concurrency", "timeout")}
    try:
        return load_model(
            settings.writer, base_url=settings.writer_base_url, key_variable=WRITER_KEY, **shared
        )
    except CaresnbError as error:
        cause = re.sub(r"\bbase_url", "writer_base_url", str(error))
        raise CaresnbError(f"The writer cannot be used. {cause}") from None


def _require_same(place: tuple[str, ...], old: float, new: float) -> None:
    if not (math.isclose(old, new, abs_tol=1e-12) or (math.isnan(old) and math.isnan(new))):
        raise CaresnbError(
            f"The run already holds {old:.3f} for {' / '.join(place)}, and this is {new:.3f}: if "
            "the table has changed, run audit.check(scored) again; for a side experiment, leave "
            "out audit.report."
        )
