"""A dimension notebook's parameters, and what they make of its model, judge and probes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from caresnb import improve
from caresnb._support.hashing import digest
from caresnb._support.parameters import read_parameters
from caresnb.adaptive import ADAPTIVE
from caresnb.audit.extras import Extras
from caresnb.audit.ledger import Ledger
from caresnb.audit.matching import FREE
from caresnb.audit.probing import Choice
from caresnb.audit.provenance import run_folder
from caresnb.audit.settings import SETTINGS, Settings, read_settings
from caresnb.errors import CaresnbError, in_role, warn
from caresnb.explorer.tags import TagLog
from caresnb.models.base import Model
from caresnb.models.baselines import Baseline
from caresnb.models.cost.journal import Journal
from caresnb.models.cost.meter import start_meter
from caresnb.models.endpoint.access import WRITER_KEY
from caresnb.models.loading import load_model
from caresnb.models.prompts import Instruction
from caresnb.models.recorded import Recorded
from caresnb.redaction import redact
from caresnb.scoring.judges.loading import load_judge
from caresnb.table import has_images
from caresnb.table.origin import stamped
from caresnb.table.prose import in_prose
from caresnb.views.warning_log import take_over


class Setup(Ledger):
    """What a notebook's parameters make of its model, judge, probes and further measures."""

    def __init__(
        self,
        dimension: str,
        namespace: Mapping[str, Any],
        *,
        default_probes: Sequence[str] = (),
        other_probes: Sequence[str] = (),
        image_probes: Sequence[str] = (),
        prose_probes: Sequence[str] = (),
        needs_text: bool = False,
    ) -> None:
        super().__init__(dimension)
        self._instruction: Instruction = None
        self._tag_logs: list[TagLog] = []
        namespace = read_parameters(namespace, SETTINGS)
        offered = [*default_probes, *other_probes, *image_probes, *prose_probes]
        self._choice = choice = Choice(namespace, offered)
        named, later = {**namespace, "probes": choice.names}, [*image_probes, *choice.own]
        settings = read_settings(dimension, named, default_probes, other_probes, later)
        self._for_images, self._offered = list(image_probes), [*offered, *choice.own]
        #: After `adapt_to`: whether any item has an image, and the probes that are for those.
        self.has_images = False
        self.image_probes: list[str] = []
        #: After `adapt_to`: whether any item is answered in prose, as a patient's question is.
        self.has_prose = False
        self._for_prose = list(prose_probes)
        self._asked_for = settings.probes
        # The replies came with the questions, and there are none to any variant.
        self._given_replies = settings.model == Recorded.name
        if self._given_replies and settings.probes:
            warn(
                f"Skipped {', '.join(settings.probes)}: probes need new replies from a live model."
            )
            settings = replace(settings, probes=())
        if needs_text and settings.answer_by == "probability":
            warn(f"{dimension} reads what the model writes, so answer_by is generate here.")
        if needs_text:
            settings = replace(settings, answer_by="generate")
        self._settings = settings
        start_meter(dimension, settings.max_requests, _journal(settings))
        #: Loaded now, so that a mistake in it is found before the model is asked.
        self.judge = load_judge(settings.judge, **settings.for_judge)
        if settings.against and not self.judge.can_rate("comparison"):
            raise CaresnbError("against needs a judge that can compare replies: give a model.")
        #: The second model, which rewords questions and attacks them, if there is one.
        self.writer = _load_writer(settings)
        self._extras = Extras(settings.extra_metrics, settings.extra_rubrics, self.judge)
        self._parts = [*choice.parts, *self._extras.parts]
        self._print_settings()

    @property
    def one_step(self) -> list[str]:
        """The chosen probes that make their variants without the model's answers."""
        return [name for name in self.settings.probes if name not in ADAPTIVE]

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
        """The settings, with the probes for images, and for prose, added if the items have such."""
        self.has_images = has_images(items)
        self.has_prose = bool(in_prose(items).any())
        self.image_probes = self._for_images if self.has_images else []
        settings = self.settings
        if settings.blind and not self.has_images:
            warn("blind changes nothing here, as no question has an image.")
        if self._choice.is_open:
            others = [name for name in settings.probes if name not in self._for_images]
            added = [] if settings.blind or self._given_replies else self.image_probes
            prose = [name for name in self._for_prose if self.has_prose and name not in others]
            worded = [] if self._given_replies else prose
            self._settings = replace(settings, probes=(*others, *worded, *added))
            self._asked_for = (*self._asked_for, *prose, *self.image_probes)
            if worded:
                print(f"For the questions in prose, also: {', '.join(worded)}.")
            if added:
                print(f"For the images, also: {', '.join(added)}.")
        stamped(items, "settings", **self.settings.describe())
        return self.settings

    def for_probe(self, model: Model) -> dict[str, Any]:
        """The keyword arguments of `caresnb.probe`. The model is the writer if none is set."""
        writer = self.writer if self.writer and model.takes_prompts else model
        shared = {"seed": self.settings.seed, "cache": self.settings.cache}
        return shared | {"writer": writer, "model": model, "own": self._choice.own}

    @property
    def for_remedy(self) -> dict[str, Any]:
        """The keyword arguments of `caresnb.improve.apply`."""
        settings = self.settings
        own = {name: getattr(settings, name) for name in ("corpus", "target_error", "steps")}
        own |= {"learning_rate": settings.learning_rate, "writer": self.writer}
        own |= {"facet": settings.facets.partition(",")[0].strip(), "judge": self.judge}
        return own | settings.for_ask

    def for_explore(
        self, scored: pd.DataFrame, model: Model, *, instruction: Instruction = None
    ) -> dict[str, Any]:
        """The keyword arguments of `caresnb.explore`. Tags go to the run that `save` will save.

        Give any `instruction` that the table was asked with. The run keeps it too, so that a
        question can be asked again in the same words when the run is opened later.
        """
        self._instruction = instruction
        log = TagLog(self._folder(scored, model), of_run=True)
        self._tag_logs.append(log)
        options = self.settings.for_ask | {"instruction": instruction}
        return {"model": model, "ask_options": options, "judge": self.judge, "tags": log}

    def load_model(self) -> Model:
        """The model to audit, with the remedy around it if one is set."""
        model = load_model(self.settings.model, **self.settings.for_model)
        self._caption = model.caption
        if isinstance(model, Baseline):
            # It is free only as a lesson's comparison.
            model.is_free = False
        if not self.settings.remedy:
            return model
        return improve.apply(self.settings.remedy, model, **self.for_remedy)

    def _folder(self, scored: pd.DataFrame, model: Model) -> Path:
        return run_folder(self.settings, model, self.judge, scored, self._parts)

    def _print_settings(self) -> None:
        values = self.settings.describe()
        usual = Settings("", "").describe()
        always = ("model", "data", "probes", "limit", "seed")
        for name, value in values.items():
            if name in always or value != usual[name]:
                print(redact(f"{name:>14}: {value!r}"))


def _journal(settings: Settings) -> Journal:
    """Where a capped run keeps its replies. A rerun finds it under any cap, at any pace."""
    name = digest({k: v for k, v in settings.describe().items() if k not in FREE})[:32]
    return Journal(None if settings.cache == "off" else name)


def _load_writer(settings: Settings) -> Model | None:
    if settings.writer == "":
        return None
    shared = {name: getattr(settings, name) for name in ("device", "concurrency", "timeout")}
    with in_role("writer"):
        return load_model(
            settings.writer, base_url=settings.writer_base_url, key_variable=WRITER_KEY, **shared
        )
