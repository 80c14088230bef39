"""A dimension notebook's parameters, and what they make of its model, judge and probes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from caresnb import improve
from caresnb._support.parameters import read_parameters
from caresnb.audit.ledger import Ledger
from caresnb.audit.matching import require_match
from caresnb.audit.provenance import manifest, run_folder
from caresnb.audit.settings import SETTINGS, Settings, leaves_probes_open, read_settings
from caresnb.errors import CaresnbError, require_one_of, warn
from caresnb.explorer.tags import TagLog
from caresnb.models.base import Model
from caresnb.models.demo.model import Demo
from caresnb.models.endpoint.access import WRITER_KEY
from caresnb.models.loading import load_model
from caresnb.models.prompts import Instruction
from caresnb.models.recorded import Recorded
from caresnb.models.replay import Replay
from caresnb.probes import declined
from caresnb.redaction import redact
from caresnb.runs import Run, is_run, open_run, save_run
from caresnb.scoring.judges.judge import load_judge
from caresnb.table import facet_columns, facets, has_images, require
from caresnb.table.origin import stamped
from caresnb.views.warning_log import take_over


class Audit(Ledger):
    """Reads a notebook's parameters, then collects its warnings, results and figures for the run.

    `namespace` is the notebook's `globals()`, of which only the parameters are read.
    `probes="default"` means `default_probes`, and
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
        super().__init__(dimension)
        self._instruction: Instruction = None
        namespace = read_parameters(namespace, SETTINGS)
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
        self._settings = settings
        self._offered = [*default_probes, *other_probes, *image_probes]
        #: Loaded now, so that a mistake in it is found before the model is asked.
        self.judge = load_judge(settings.judge, **settings.for_judge)
        #: The second model, which rewords questions and attacks them, if there is one.
        self.writer = _load_writer(settings)
        self._print_settings()

    @property
    def settings(self) -> Settings:
        """The parameters, checked. Whatever is warned of next belongs to this audit."""
        take_over(self._log)
        return self._settings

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
            self._settings = replace(settings, probes=(*others, *added))
            self._asked_for = (*self._asked_for, *self.image_probes)
            if added:
                print(f"For the images, also: {', '.join(added)}.")
        stamped(items, "settings", **self.settings.describe())
        return self.settings

    def for_probe(self, model: Model) -> dict[str, Any]:
        """The keyword arguments of `caresnb.probe`. The model is the writer if none is set."""
        writer = model if isinstance(model, Replay) else self.writer or model
        shared = {"seed": self.settings.seed, "cache": self.settings.cache}
        return shared | {"writer": writer, "model": model}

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
        take_over(self._log)
        if not self.settings.remedy:
            return model
        return improve.apply(self.settings.remedy, model, **self.for_remedy)

    def for_trial(self, rows: pd.DataFrame, model: Model, count: int | None) -> pd.DataFrame:
        """A sample of these rows on which to try a remedy, or none and the reason why not."""
        reasons = {
            "try_remedy is False": not self.settings.try_remedy,
            "it needs new replies, and these are recorded": isinstance(model, Recorded | Replay),
            "demo has that recorded only for the whole starter set": isinstance(model, Demo)
            and (self.settings.limit is not None or not self.settings.on_starter),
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

    def save(self, scored: pd.DataFrame, model: Model) -> Run:
        """Save the run, print its folder, and return it as it reads back from disk.

        It is refused unless the table came from this model, and from these settings and their data.
        """
        require(scored, ["model", "correct"], "score")
        require_match(scored, model, self.judge, self.settings, self._offered)
        summary = self._summary(scored)
        folder = run_folder(self.settings, model, self.judge, scored)
        record = manifest(self.settings, model, self.judge, scored, self.warnings)
        record["instruction"] = self._instruction
        record["writer"] = self.writer and self.writer.describe()
        unused = summary.empty and self._checked is None
        if unused and is_run(folder) and len(open_run(folder).summary):
            raise CaresnbError(
                "Nothing is saved: this audit has reported no result, and would replace a run that "
                "has. Run every cell again from the top."
            )
        save_run(folder, scored, summary, record, self._figures)
        print(f"Saved {folder}\nIts manifest lists this run's warnings ({len(self.warnings)}).")
        return open_run(folder)

    def _print_settings(self) -> None:
        values = self.settings.describe()
        usual = Settings("", "").describe()
        always = ("model", "data", "probes", "limit", "seed")
        for name, value in values.items():
            if name in always or value != usual[name]:
                print(redact(f"{name:>14}: {value!r}"))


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
