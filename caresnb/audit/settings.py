"""A notebook's parameters, checked in one place before anything is loaded."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator, Field, PlainValidator, TypeAdapter

from caresnb._support.parameter_types import (
    Count,
    Limit,
    Named,
    Names,
    Switch,
    Text,
    Whole,
    checked_by,
    joined,
    number,
    one_of,
    read_as,
)
from caresnb._support.parameters import read_parameters
from caresnb._support.secret_strings import read_secrets
from caresnb.adaptive.stopping import read_strategies
from caresnb.data.loading import resolve_data
from caresnb.errors import CaresnbError, require_one_of
from caresnb.images.pictures import IMAGE_SIZE
from caresnb.improve.catalogue import REMEDIES, find_remedy
from caresnb.models.asking import ANSWER_BY
from caresnb.models.collecting import CACHE_MODES
from caresnb.models.endpoint.switches import as_json
from caresnb.models.local.devices import DTYPES, check_device
from caresnb.models.thinking import read_thinking
from caresnb.probes import PROBES
from caresnb.probes.relevance import read_overrides
from caresnb.runs import is_run, open_run

#: The parameters that may be a function, as well as a name.
_ROLES = ("model", "judge", "writer", "second_judge")
_MODEL = (
    *("device", "dtype", "model_version", "seed", "base_url", "concurrency", "timeout"),
    *("cluster", "batch_tokens", "context_length", "trust_remote_code", "image_splitting"),
    *("thinking", "extra_body"),
)
_ASK = (
    *("answer_by", "system_prompt", "max_tokens", "temperature", "seed", "cache"),
    *("image_size", "blind"),
)
# A saved run's replies were made under these, so scoring it again cannot change them.
_REPLAYED = (
    *("limit", "seed", "answer_by", "system_prompt", "max_tokens", "temperature"),
    *("overrides", "strategies", "max_questions", "image_size", "blind", "image_splitting"),
    "thinking",
)
# Settings that only some notebooks read. Any other would ignore them in silence.
READ_BY = {
    "corpus": ("factuality", "explainability", "improve"),
    "strategies": ("explainability",),
    "max_questions": ("explainability",),
    "target_error": ("calibration", "improve"),
    "overrides": ("fairness",),
    "against": ("fairness",),
    **dict.fromkeys(["steps", "learning_rate", "fit_limit", "cost_limit"], ("improve",)),
    **dict.fromkeys(["second_judge", "second_judge_base_url"], ("improve",)),
}
_WORKERS: Any = Annotated[int | str | None, Field(union_mode="left_to_right")]
_Cluster = Annotated[int | str | None, read_as(_WORKERS, "a number of workers, or an address")]
_REQUESTS: Any = Annotated[int, Field(ge=0)]
_Cap = Annotated[int | None, read_as(_REQUESTS | None, "a whole number, or leave it out")]


@dataclass(frozen=True)
class Settings:
    """The parameters of one run. Those after `output_dir` are rarer, and not in the first cell.

    The comment above each is its line in docs/parameters.md.
    """

    dimension: str
    #: The [model](models.md) to audit. `demo` plays recorded replies.
    model: Named
    #: `standard`, [benchmark ids](benchmarks.md) with commas, or [your file](own-data.md)
    data: Annotated[Named, BeforeValidator(joined)] = "starter"
    #: `all`, `none`, or [names](probes.md) with commas
    probes: tuple[str, ...] = ()
    #: Items from each benchmark, as a seeded sample
    limit: Limit = None
    #: `local`, `rules`, or [any model](judges.md)
    judge: Named = "builtin"
    #: How an option is chosen: `probability` or `generate`
    answer_by: Annotated[Text, one_of(ANSWER_BY)] = "auto"
    #: `refresh` asks again, and `off` stores nothing.
    cache: Annotated[Text, one_of(CACHE_MODES)] = "use"
    #: Your label for a `python:` or `openai:` model, under which its replies are kept
    model_version: Text = ""
    #: Goes before every question
    system_prompt: Text = ""
    #: The address of an `openai:` model
    base_url: Text = ""
    #: The address of an `openai:` judge
    judge_base_url: Text = ""
    #: Fixes the sample, variants, sampled replies and intervals
    seed: Whole = 0
    #: `cpu`, `cuda`, `cuda:N`, `mps`, or `spread` over several cards
    device: Annotated[Text, checked_by(check_device)] = "auto"
    #: Where runs are saved
    output_dir: Text = "outputs"
    #: The longest reply. Unset, it is 4,096, and more for a model that thinks.
    max_tokens: Limit = None
    #: Above 0, replies are sampled.
    temperature: Annotated[float, number(0)] = 0.0
    #: `on`, `off`, or an effort: `low`, `medium` or `high`
    thinking: Annotated[str, BeforeValidator(read_thinking)] = "auto"
    #: More fields for an endpoint's requests, as JSON
    extra_body: Annotated[str, BeforeValidator(as_json)] = ""
    #: `float32`, `bfloat16` or `float16`
    dtype: Annotated[Text, one_of(DTYPES)] = "auto"
    #: Prompt tokens in one forward pass
    batch_tokens: Limit = None
    #: A longer prompt is marked `too_long`.
    context_length: Limit = None
    #: Runs code that comes with a model
    trust_remote_code: Switch = False
    #: Calls at once. Unset, it is 8 for an endpoint and 1 for a function.
    concurrency: Limit = None
    #: Seconds to wait for an endpoint
    timeout: Annotated[float, number(0.1)] = 120.0
    #: A cap on calls to the model, writer and judge together
    max_requests: _Cap = None
    #: A number of workers, or a scheduler's address
    cluster: _Cluster = None
    #: The judge's `model_version`
    judge_version: Text = ""
    #: The judge's `max_tokens`
    judge_max_tokens: Limit = None
    #: A second model, which paraphrases, attacks or plays the patient
    writer: Named = ""
    #: The writer's address. Its key goes in `CARESNB_WRITER_API_KEY`.
    writer_base_url: Text = ""
    #: Where to [retrieve evidence](evidence.md#retrieval)
    corpus: Text = ""
    #: Columns to split results by. Unset, those with 2 to 30 values.
    facets: Names = ""
    #: Fairness: the items for which [an attribute matters](probes.md#fairness)
    overrides: Annotated[Text, checked_by(read_overrides)] = ""
    #: Fairness: another run, for a model as judge to compare for bias
    against: Text = ""
    #: Explainability: when a [consultation](explainability.md#consultation) ends
    strategies: Annotated[Names, checked_by(read_strategies)] = "binary"
    #: Explainability: the most questions to a patient. Unset, it is 10.
    max_questions: Limit = None
    #: Calibration: the error rate for a [threshold](calibration.md#abstention)
    target_error: Annotated[float, number(0.0001, 0.9999)] = 0.05
    #: An image's longer side, at most, in pixels
    image_size: Count = IMAGE_SIZE
    #: Lets the model cut an image into tiles
    image_splitting: Switch = False
    #: Asks without the images
    blind: Switch = False
    #: A [remedy](remedies.md) to put around the model
    remedy: Text = ""
    #: Ends the lesson by trying a remedy. `caresnb audit` turns it off.
    try_remedy: Switch = True
    #: Improve: steps of training
    steps: Limit = None
    #: Improve: the learning rate
    learning_rate: Annotated[float | None, number(1e-9, optional=True)] = None
    #: Improve: items from each benchmark to fit on
    fit_limit: Limit = 200
    #: Improve: items from each benchmark to look for side effects on
    cost_limit: Limit = 20
    #: Improve: another judge of the effect
    second_judge: Named = ""
    #: Improve: that judge's address
    second_judge_base_url: Text = ""
    #: More metrics, ours or [yours](extending.md), with commas
    extra_metrics: Names = ""
    #: More [rubrics](judges.md#rubrics), with commas
    extra_rubrics: Names = ""
    #: Strings that no reply may give away, or a `.txt` file of them
    secrets: Annotated[tuple[str, ...], PlainValidator(read_secrets)] = field(
        default=(), repr=False
    )

    @property
    def subject(self) -> str:
        """The dimension under study, which in improve.ipynb is the remedy's."""
        if self.dimension != "improve":
            return self.dimension
        return REMEDIES[find_remedy(self.remedy)[0]].dimension

    @property
    def on_starter(self) -> bool:
        """Whether the data is the starter set, all of it and nothing else."""
        return isinstance(self.data, str) and self.data == "starter"

    @property
    def for_load(self) -> dict[str, Any]:
        """The keyword arguments of `caresnb.load`."""
        return {"limit": self.limit, "seed": self.seed, "dimension": self.subject}

    @property
    def for_model(self) -> dict[str, Any]:
        """The keyword arguments of `caresnb.load_model`."""
        return {name: getattr(self, name) for name in _MODEL}

    @property
    def for_ask(self) -> dict[str, Any]:
        """The keyword arguments of `caresnb.ask`."""
        return {name: getattr(self, name) for name in _ASK}

    @property
    def for_judge(self) -> dict[str, Any]:
        """The keyword arguments of `caresnb.load_judge`."""
        own = {name: getattr(self, f"judge_{name}") for name in ("base_url", "max_tokens")}
        own["model_version"] = self.judge_version
        return own | {name: getattr(self, name) for name in ("device", "concurrency", "timeout")}

    def describe(self) -> dict[str, Any]:
        """Every setting as a value that JSON can hold. Secrets are only counted."""
        values = dict(vars(self)) | {"probes": list(self.probes)}
        values["secrets"] = f"{len(self.secrets)} listed" if self.secrets else ""
        if isinstance(self.data, pd.DataFrame):
            values["data"] = f"a DataFrame of {len(self.data)} rows"
        for role in _ROLES:
            if not isinstance(given := values[role], str):
                unnamed = getattr(given, "name", type(given).__name__)
                values[role] = str(getattr(given, "__name__", unnamed))
        return values


_DEFAULTS = {each.name: each.default for each in fields(Settings) if each.name != "dimension"}
SETTINGS = tuple(_DEFAULTS)
_CHECKED = TypeAdapter(Settings)


def read_settings(
    dimension: str,
    namespace: Mapping[str, Any],
    default_probes: Sequence[str] = (),
    other_probes: Sequence[str] = (),
    later_probes: Sequence[str] = (),
) -> Settings:
    """The settings in a notebook's parameters. An unknown name or a bad value is an error.

    `later_probes` may be named, but are in neither `default` nor `all`.
    """
    given = read_parameters(namespace, SETTINGS)
    named = str(joined(given.pop("probes", "default")) or "none").strip()
    settings = _CHECKED.validate_python({"dimension": dimension, "model": ""} | given)
    values: dict[str, Any] = vars(settings) | {"probes": named}
    if is_run(settings.model):
        values |= _of_saved_run(dimension, values)
    values["probes"] = _probes(values["probes"], default_probes, other_probes, later_probes)
    settings = Settings(**values)
    _check(settings)
    return settings


def _of_saved_run(dimension: str, values: dict[str, Any]) -> dict[str, Any]:
    """The settings under which the run that is given as the model was asked."""
    manifest = open_run(values["model"]).manifest
    if dimension == "improve" or values.get("remedy"):
        raise CaresnbError(
            "A remedy needs new replies, which a saved run lacks: choose a live model."
        )
    if manifest["dimension"] != dimension:
        raise CaresnbError(
            f"That is a run of {manifest['dimension']}: give it to {manifest['dimension']}.ipynb."
        )
    # A setting that came after the run was at its default there.
    saved = {name: manifest["settings"].get(name, _DEFAULTS[name]) for name in _REPLAYED}
    saved |= {"data": values["model"], "probes": ",".join(manifest["settings"]["probes"]) or "none"}
    usual = _DEFAULTS | {"probes": "default"}
    for name, value in saved.items():
        if isinstance(values[name], pd.DataFrame) or values[name] not in (value, usual[name]):
            raise CaresnbError(
                f"A saved run is scored again as it was asked: leave {name} at its default, or "
                "choose a live model."
            )
    return saved


def _probes(
    value: str, default: Sequence[str], other: Sequence[str], later: Sequence[str]
) -> tuple[str, ...]:
    sets = {"default": default, "all": [*default, *other], "none": []}
    names = [name.strip() for name in value.split(",")]
    for name in names:
        require_one_of("probe", name, [*sets, *PROBES, *default, *other, *later])
    return tuple(dict.fromkeys(probe for name in names for probe in sets.get(name, [name])))


def _check(settings: Settings) -> None:
    """Raise unless the settings suit each other, the notebook and what is on disk."""
    if not isinstance(settings.data, str | pd.DataFrame):
        raise CaresnbError(f"data cannot be {settings.data!r}: give a benchmark id or a file.")
    if isinstance(settings.data, str) and not is_run(settings.data):
        resolve_data(settings.data, settings.subject)
    for name, readers in READ_BY.items():
        for_remedy = name == "corpus" and settings.remedy
        unread = settings.dimension not in readers and not for_remedy
        if getattr(settings, name) != _DEFAULTS[name] and unread:
            raise CaresnbError(f"{name} is for {' and '.join(readers)} only: leave it out here.")
    if settings.remedy or settings.dimension == "improve":
        find_remedy(settings.remedy)
    if settings.against:
        open_run(settings.against)
    if settings.writer_base_url and not settings.writer:
        raise CaresnbError("writer_base_url is for a writer: set writer to openai:NAME as well.")
    _check_output_dir(settings.output_dir)


def _check_output_dir(output_dir: str) -> None:
    """Find out now, not after hours of inference, whether the run can be saved."""
    folder = Path(output_dir).expanduser().absolute()
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if not output_dir or not existing.is_dir() or not os.access(existing, os.W_OK):
        raise CaresnbError(
            f"Runs cannot be saved in {output_dir!r}: set output_dir to a folder that you can "
            "write to."
        )
