"""From a `model` value to a model."""

import os
import re
from collections.abc import Callable
from typing import Any

from caresnb._support.parts import Part, load_part
from caresnb.errors import CaresnbError, require_one_of, setting
from caresnb.models.base import Model
from caresnb.models.baselines import BASELINES, Baseline
from caresnb.models.demo.model import Demo
from caresnb.models.endpoint.access import OPENAI_KEY
from caresnb.models.function import CallableModel
from caresnb.models.local.model import LocalModel
from caresnb.models.own import from_file
from caresnb.models.recorded import Recorded
from caresnb.models.replay import Replay
from caresnb.runs import is_run, open_run

ModelLike = Model | str | os.PathLike[str] | Callable[..., Any]

_NO_WEIGHTS = re.compile(r"recorded$|demo$|demo:|baseline:|python:|openai:")


def load_model(
    model: ModelLike,
    *,
    device: str = "auto",
    dtype: str = "auto",
    model_version: str = "",
    seed: int = 0,
    base_url: str = "",
    concurrency: int = 8,
    timeout: float = 120.0,
    cluster: int | str | None = None,
    batch_tokens: int | None = None,
    context_length: int | None = None,
    trust_remote_code: bool = False,
    image_splitting: bool = False,
    key_variable: str = OPENAI_KEY,
) -> Model:
    """A model to `ask`. Its name is checked now, and its weights load when a reply is first needed.

    `model` is `org/name[@revision]`, a folder of weights, `openai:NAME`, `python:FILE.py:FUNCTION`,
    a function, `demo`, `demo:small`, `recorded`, a run's folder or a baseline. A later load reuses
    a function's or a served model's replies only under a `model_version`, or to resume an
    interrupted run. `seed` is for `baseline:random`; `base_url`, `concurrency`, `timeout` and the
    environment's `key_variable` are for `openai:`; the other options are for transformers weights.
    `OPENAI_API_KEY` goes only to OpenAI or `OPENAI_BASE_URL`: the key for any other `base_url` is
    in `CARESNB_MODEL_API_KEY`.

    >>> load_model("baseline:first")
    <model baseline:first>
    """
    if isinstance(model, Model):
        return model
    options: dict[str, Any] = {
        **{"device": device, "dtype": dtype, "batch_tokens": batch_tokens},
        **{"context_length": context_length, "trust_remote_code": trust_remote_code},
        "image_splitting": image_splitting,
    }
    served = {"base_url": base_url, "concurrency": concurrency, "timeout": timeout}
    loaded = _load(model, model_version, seed, cluster, options, served, key_variable)
    given = os.fspath(model).strip() if isinstance(model, str | os.PathLike) else model
    loaded.loaded_as = {"model": given, "model_version": model_version} | options | served
    return loaded


def _load(
    model: ModelLike,
    model_version: str,
    seed: int,
    cluster: int | str | None,
    options: dict[str, Any],
    served: dict[str, Any],
    key_variable: str,
) -> Model:
    if cluster is not None and (callable(model) or _NO_WEIGHTS.match(str(model).strip())):
        raise CaresnbError(
            "cluster spreads transformers weights over workers, and this model has none: leave "
            "cluster out (for an openai: model, raise concurrency instead)."
        )
    if options["image_splitting"] and (callable(model) or _NO_WEIGHTS.match(str(model).strip())):
        raise CaresnbError("image_splitting is for transformers weights: leave it out here.")
    if isinstance(model, Part):
        return from_file(model, model_version)
    if callable(model):
        return CallableModel(model, model_version)
    if not isinstance(model, str | os.PathLike):
        raise CaresnbError(f"model cannot be {model!r}: give a name, a folder or a function.")
    name = os.fspath(model).strip()
    if served["base_url"] and not name.startswith("openai:"):
        url, role = setting("base_url"), setting("model")
        raise CaresnbError(
            f"{url} is for a served model: set {role} to openai:{name}, or leave {url} empty."
        )
    if name == "recorded":
        return Recorded()
    if name == "demo" or name.startswith("demo:"):
        return Demo(name)
    if is_run(name):
        return Replay(open_run(name))
    if name.startswith("baseline:"):
        require_one_of("baseline", name, BASELINES)
        return Baseline(name, seed)
    if name.startswith("python:"):
        return from_file(load_part(name, "function"), model_version)
    if name.startswith("openai:"):
        from caresnb.models.endpoint.model import EndpointModel

        return EndpointModel(name, version=model_version, key_variable=key_variable, **served)
    if cluster is not None:
        from caresnb.models.cluster import ClusterModel

        return ClusterModel(name, cluster, options)
    return LocalModel(name, **options)
