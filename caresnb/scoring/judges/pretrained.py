"""A pretrained model inside a judge: pinned to a commit, and cached like any reply."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from caresnb._support.progress import announce
from caresnb.errors import CaresnbError, require_one_of
from caresnb.models.base import Batch, Model, Reply, Request
from caresnb.models.cache import cache_key
from caresnb.models.collecting import CACHE_MODES, collect_replies
from caresnb.models.cost.meter import dry_run
from caresnb.models.demo.recordings import open_recording
from caresnb.models.local.devices import choose_device
from caresnb.models.local.hub import fetch_file

# One text, or a pair such as a premise and its hypothesis.
Texts = tuple[str, ...]

_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")
_BATCH_CHARACTERS, _BATCH_ROWS = 6000, 64
_DECIMALS = 5
_kept: dict[tuple[str, str, str], tuple[Any, Any]] = {}


class Pretrained(Model):
    """An encoder at one commit on the Hugging Face Hub, which turns texts into numbers.

    A subclass names its transformers class in `family` and defines `compute`. Nothing is
    downloaded or imported until `outputs` meets a text that is neither recorded nor cached. A small
    one stays on the CPU. A `large` one may take a GPU, and is in memory only while it works, alone.
    """

    cacheable = is_free = True
    family = "AutoModel"
    #: How many numbers it gives for each input.
    width = 1
    #: Where a `large` one runs.
    device = "auto"
    #: Raise this when a change to `compute` can alter its numbers, so that old ones are not reused.
    method_version = 1

    def __init__(self, name: str, revision: str, megabytes: int, *, large: bool = False) -> None:
        self.name, self.revision, self.megabytes, self.large = name, revision, megabytes, large
        self.identity = {
            "name": name,
            "revision": revision,
            "dtype": "float32",
            "output": type(self).__name__.lower(),
            "method_version": self.method_version,
        }

    @abstractmethod
    def compute(self, tokenizer: Any, network: Any, batch: list[Texts]) -> Any:
        """A tensor with a row of numbers for each input, none of which may be truncated."""

    def outputs(
        self, inputs: Sequence[Texts], *, cache: str = "use", progress: bool = True
    ) -> np.ndarray:
        """A row of numbers for each input, from the cache where it has them."""
        require_one_of("cache", cache, CACHE_MODES)
        requests = [Request(tuple(("text", text) for text in texts)) for texts in inputs]
        aside = f"For the judge's {self.name}, not the audited model, "
        replies = collect_replies(self, requests, cache=cache, progress=progress, aside=aside)
        rows = [replies[request].choice_probs for request in requests]
        return np.array(rows, dtype=float).reshape(len(rows), self.width)

    def recorded(self, requests: Sequence[Request]) -> Batch:
        """The numbers for the lessons' texts, whichever model is being audited."""
        keys = {request: cache_key(self, request) for request in requests}
        return {each: one.reply for each, one in open_recording("judges").find(self, keys).items()}

    def placeholders(self, requests: Sequence[Request]) -> Batch:
        """Zeros, so that a dry run downloads and computes nothing."""
        if meter := dry_run():
            meter.guessed = True
        return dict.fromkeys(requests, Reply("", "", choice_probs=[0.0] * self.width))

    def respond(self, requests: Sequence[Request]) -> Iterator[Batch]:
        """The numbers for each request, as its reply's `choice_probs`."""
        tokenizer, network = (_load if self.large else _load_once)(self)
        from caresnb.models.local.kernels import short_products

        for batch in _batches(requests):
            inputs = [tuple(text for _, text in request.turns) for request in batch]
            with _quiet(), short_products(self.large):
                rows = self.compute(tokenizer, network, inputs).tolist()
            yield {
                request: Reply("", "", choice_probs=[round(value, _DECIMALS) for value in row])
                for request, row in zip(batch, rows, strict=True)
            }

    def fetch(self) -> Path:
        """The folder with the model's files, which are downloaded first if need be."""
        import huggingface_hub as hub

        here = [hub.try_to_load_from_cache(self.name, f, revision=self.revision) for f in _FILES]
        if all(isinstance(path, str) for path in here):
            return Path(str(here[0])).parent
        if not hub.constants.HF_HUB_OFFLINE:
            announce(f"Downloading {self.name} for the judge ({self.megabytes} MB, once).")
        try:
            paths = [fetch_file(self.name, file, self.revision) for file in _FILES]
        # A connection that breaks midway raises the HTTP library's own errors.
        except Exception as error:
            raise CaresnbError(
                f"The judge needs {self.name} ({self.megabytes} MB), {_cause(error, self)}. "
                "Replies already cached are kept."
            ) from error
        return paths[0].parent


def _cause(error: Exception, model: Pretrained) -> str:
    from huggingface_hub import constants

    if isinstance(error, PermissionError) or any(
        words in str(error) for words in ("space left", "quota exceeded", "Read-only file")
    ):
        return (
            f"which cannot be saved in {constants.HF_HUB_CACHE}: free some space, or set HF_HOME "
            "to a folder that you can write to"
        )
    why = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else "huggingface.co did not serve it"
    return (
        f"which is not on this computer, and {why}: run `{_fetching(model)}` once while online, "
        "then run again"
    )


def _fetching(model: Pretrained) -> str:
    return f"caresnb fetch judges{':local' * model.large}"


def _batches(requests: Sequence[Request]) -> Iterator[list[Request]]:
    """Requests of about one length together, the longest first, so that little is padding."""
    ordered = sorted(requests, key=lambda request: -len(request.transcript))
    start = 0
    while start < len(ordered):
        fitting = _BATCH_CHARACTERS // (len(ordered[start].transcript) + 1)
        rows = min(max(fitting, 1), _BATCH_ROWS)
        yield ordered[start : start + rows]
        start += rows


def _load(model: Pretrained) -> tuple[Any, Any]:
    folder = model.fetch()
    import torch
    import transformers

    from caresnb.models.local.kernels import keep_freed_memory, use_faster_products
    from caresnb.models.local.weights import unload_networks

    if model.large:
        unload_networks()
    keep_freed_memory()
    local = {"local_files_only": True, "trust_remote_code": False}
    cure = f"delete {folder.parents[1]} and run `{_fetching(model)}`"
    try:
        with _quiet():
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **local)
            network, report = getattr(transformers, model.family).from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True, **local
            )
    except Exception as error:
        raise CaresnbError(
            f"Cannot load the judge's {model.name} ({type(error).__name__}): {cure}."
        ) from error
    # transformers fills absent weights with random numbers, whose verdicts would look real.
    if report["missing_keys"]:
        raise CaresnbError(f"The judge's {model.name} lacks some of its weights: {cure}.")
    network = network.to(choose_device(model.device if model.large else "cpu"))
    use_faster_products(network.eval().requires_grad_(False))
    return tokenizer, network


def _load_once(model: Pretrained) -> tuple[Any, Any]:
    if (key := (model.name, model.revision, model.family)) not in _kept:
        _kept[key] = _load(model)
    return _kept[key]


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep transformers' bars and remarks out of the notebook."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    hook = logging.set_tqdm_hook(
        lambda make, args, kwargs: make(*args, **kwargs | {"disable": True})
    )
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
