"""Find a model's files and pin down exactly which weights they are, without loading them."""

import difflib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from caresnb.errors import CaresnbError
from caresnb.folders import cache_folder
from caresnb.hashing import digest, file_digest
from caresnb.models.baselines import BASELINES

EXAMPLE_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/[\w.-]+)(@(?P<revision>.+))?")
_CONFIGS = ("config.json", "adapter_config.json")
_MODEL_FILES = {".safetensors", ".bin", ".json", ".jinja", ".model", ".txt", ".py", ".tiktoken"}


@dataclass(frozen=True)
class Checkpoint:
    """Weights in a folder or on the Hub. An adapter also has the `base` that it changes.

    `revision` is the Hub's commit, or a digest of the folder's model files.
    """

    location: str
    revision: str
    on_hub: bool
    base: "Checkpoint | None" = None

    @property
    def arguments(self) -> dict[str, str]:
        """The keyword arguments that make `from_pretrained` read these very files."""
        return {"revision": self.revision} if self.on_hub else {}


def locate(name: str) -> Checkpoint:
    """The checkpoint that a folder or `org/name[@revision]` stands for."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        config = next((folder / file for file in _CONFIGS if (folder / file).is_file()), None)
        if config is None:
            raise CaresnbError(
                f"{folder.absolute()} holds no config.json or adapter_config.json: give the "
                "folder that save_pretrained() wrote."
            )
        return Checkpoint(str(folder.resolve()), _folder_digest(folder), False, _base_of(config))
    if match := _HUB_NAME.fullmatch(name):
        config = _hub_config(name, match["repository"], match["revision"])
        # The Hub's cache keeps each file under snapshots/<commit>/.
        return Checkpoint(match["repository"], config.parent.name, True, _base_of(config))
    nearest = difflib.get_close_matches(name, [*BASELINES, "recorded"], n=1)
    cure = (
        f"did you mean {nearest[0]!r}?"
        if nearest
        else f"give a Hugging Face name such as {EXAMPLE_MODEL}, a folder of weights, "
        "python:FILE.py:FUNCTION, recorded or baseline:random."
    )
    raise CaresnbError(f"Unknown model {name!r}: {cure}")


def _hub_config(name: str, repository: str, revision: str | None) -> Path:
    from huggingface_hub import errors, hf_hub_download

    failures: list[Exception] = []
    for file in _CONFIGS:
        try:
            return Path(hf_hub_download(repository, file, revision=revision))
        except (OSError, ValueError, errors.EntryNotFoundError) as error:
            failures.append(error)
    if isinstance(failures[0], errors.GatedRepoError):
        cure = "accept its terms on huggingface.co, then run `hf auth login`"
    elif isinstance(failures[0], errors.RevisionNotFoundError):
        cure = f"{repository} has no revision {revision!r}, so check what follows the @"
    elif isinstance(failures[0], errors.RemoteEntryNotFoundError):
        cure = "no transformers config.json was found under that name, so check its spelling"
    else:
        cure = (
            "it is not a folder here and huggingface.co did not serve it, so check its spelling, "
            "your connection and, for a private model, `hf auth login`"
        )
    raise CaresnbError(f"Cannot get the model {name!r}: {cure}.") from failures[0]


def _base_of(config: Path) -> Checkpoint | None:
    if config.name != "adapter_config.json":
        return None
    adapter = json.loads(config.read_bytes())
    base, revision = adapter.get("base_model_name_or_path") or "", adapter.get("revision")
    try:
        return locate(f"{base}@{revision}" if revision else base)
    except CaresnbError as error:
        raise CaresnbError(f"Check base_model_name_or_path in {config}. {error}") from error


def _folder_digest(folder: Path) -> str:
    files = sorted(f for f in folder.iterdir() if f.is_file() and f.suffix in _MODEL_FILES)
    return digest({file.name: _remembered_digest(file) for file in files})


def _remembered_digest(file: Path) -> str:
    """A file's digest, read again only when it may have changed: weights take minutes to hash."""
    status = file.stat()
    if status.st_size < 2**28:
        return file_digest(file)
    stamp = digest(str(file.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    note = cache_folder() / "digests" / stamp
    with suppress(OSError):
        if len(known := note.read_text()) == 64:
            return known
    known = file_digest(file)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(known)
    return known
