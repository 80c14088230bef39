"""An audit that only plays a demo back. It asks nobody, and the installed files decide its runs."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from caresnb._support.files import replace_file
from caresnb._support.folders import exams_folder
from caresnb._support.hashing import digest, file_digest
from caresnb.analysis.reviewed.decisions import reviewed_runs
from caresnb.analysis.reviewed.store import FOLDER
from caresnb.audit.provenance import versions
from caresnb.audit.settings import Settings
from caresnb.audit.workspace import shipped
from caresnb.errors import CaresnbError
from caresnb.models.demo.model import DEMOS
from caresnb.runs import open_run

# None of these brings in a model, a file or a cap.
_HARMLESS = ("model", "limit", "output_dir", "try_remedy")
_NOTE = "played.json"


def is_playback(parameters: Mapping[str, Any]) -> bool:
    """Whether a notebook with these parameters runs a demo on the usual data, probes and judge."""
    usual = Settings("", "").describe()
    given = {name: value for name, value in parameters.items() if name not in _HARMLESS}
    return parameters.get("model") in DEMOS and given.items() <= usual.items()


def fingerprint(parameters: Mapping[str, Any]) -> str:
    """A digest of what goes into such an audit: these, the installed files and judges' exams."""
    files = [*shipped("notebooks").glob("*.ipynb"), *Path(__file__).parents[1].rglob("*")]
    return digest(parameters, versions(), _contents([*files, *exams_folder().rglob("*")]))


def note_runs(executed: Path, inputs: str, saved: Mapping[str, Any]) -> None:
    """Keep which runs came of the inputs with this fingerprint, unless a notebook saved none."""
    with suppress(CaresnbError):
        if all(saved.values()):
            note = {"inputs": inputs, "saved": saved, "runs": _state(executed, saved)}
            replace_file(executed / _NOTE, json.dumps(note).encode())


def unchanged_runs(executed: Path, inputs: str) -> dict[str, Any] | None:
    """The runs that came of these very inputs, if each is still whole and as it was saved."""
    with suppress(OSError, ValueError, KeyError, CaresnbError):
        note = json.loads((executed / _NOTE).read_bytes())
        if note["inputs"] == inputs and note["runs"] == _state(executed, note["saved"]):
            return note["saved"]
    return None


def _state(executed: Path, saved: Mapping[str, str]) -> str:
    """Where the runs are and what they hold, with the reviews that bear on their findings."""
    reviews = [f for run in reviewed_runs(executed.parents[1]) for f in (run / FOLDER).rglob("*")]
    manifests = [open_run(path).manifest for path in saved.values()]
    return digest(str(executed), manifests, _contents(reviews))


def _contents(paths: list[Path]) -> dict[str, str]:
    return {str(e): file_digest(e) for e in paths if e.is_file() and e.suffix != ".pyc"}
