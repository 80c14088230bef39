"""What a run was: its folder's name, and the manifest that lets someone defend its numbers."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from caresnb._support.hashing import digest
from caresnb._support.parts import Part
from caresnb.audit.settings import Settings
from caresnb.errors import JudgeNote
from caresnb.models.base import Model
from caresnb.probes import declined
from caresnb.runs import model_slug
from caresnb.scoring.judges.judge import Judge
from caresnb.scoring.judges.judging import VERDICTS
from caresnb.scoring.judges.trust import verdict_notes
from caresnb.table import ASKED, CONFIDED, Row, judged_columns, to_rows
from caresnb.table.columns import REPORTED

# These say where and how fast. Model, judge and data are covered by identity and content instead.
_NOT_HASHED = (
    *("model", "data", "judge", "cache", "output_dir", "device", "dtype", "batch_tokens"),
    *("concurrency", "timeout", "cluster", "trust_remote_code", "remedy"),
    *("max_requests", "try_remedy"),
)
# An image is told by its content, wherever its file lies.
_PATHS = ("images", "other_images")
# `declined` has the same in words.
_REPEATED = ("declines",)
_PACKAGES = (
    *("caresnb", "torch", "transformers", "openai", "pandas", "numpy", "scipy"),
    *("rouge-score", "sacrebleu", "pillow", "pydicom"),
)


def run_folder(
    settings: Settings, model: Model, judge: Judge, scored: pd.DataFrame, parts: Sequence[Part] = ()
) -> Path:
    """`<output_dir>/<model>/<dimension>-<hash>`, where the hash tells any two runs apart."""
    # Defaults and empty cells are left out, so that a setting or column that a later release adds
    # does not move a rerun away from its tags and ratings.
    usual = type(settings)("", "").describe()
    decisive = {
        name: value
        for name, value in settings.describe().items()
        if name not in _NOT_HASHED and value != usual[name]
    }
    # The rows themselves, so that an edited cell (another instruction, say) makes another run.
    judged = judged_columns(scored)
    columns = [name for name in scored if name not in {*ASKED, *judged, *_PATHS, *_REPEATED}]
    columns += ["prompt", "answer_by", "max_tokens", "image_digests"]
    if model.identity is None:
        # Only its replies tell one state of such a model from another.
        columns += ["response", "error", *(name for name in CONFIDED if name in scored)]
        columns += [name for name in REPORTED if name in scored]
        columns += ["choice_probs", "reasoning", "finish_reason"] * model.takes_prompts
    if judge.identity is None:
        columns += judged
    content = digest([_filled(row) for row in to_rows(scored[[*dict.fromkeys(columns)]])])
    decisive |= {"secrets": sorted(settings.secrets)} if settings.secrets else {}
    if model.bare.sampler_version and (settings.temperature or _has_samples(scored)):
        decisive["sampler_version"] = model.bare.sampler_version
    decisive["image_processor"] = model.describe().get("image_processor")
    decisive |= {"parts": [part.describe() for part in parts]} if parts else {}
    name = f"{settings.dimension}-{digest(decisive, model.identity, judge.identity, content)[:12]}"
    return Path(settings.output_dir).expanduser().absolute() / model_slug(model.name) / name


def _has_samples(scored: pd.DataFrame) -> bool:
    marks = scored.filter(["sample_temperature", "sample_agreement"])
    return bool(marks.notna().any(axis=None))


def _filled(row: Row) -> dict[str, str]:
    cells = {str(name): repr(value) for name, value in row.items()}
    return {name: text for name, text in cells.items() if text not in ("None", "[]")}


def manifest(
    settings: Settings, model: Model, judge: Judge, scored: pd.DataFrame, warnings: list[str]
) -> dict[str, Any]:
    """All that went into a run."""
    clean = scored[scored["probe"] == "clean"]
    return {
        "dimension": settings.dimension,
        "saved_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "settings": settings.describe(),
        "model": model.describe(),
        "answer_by": sorted(scored["answer_by"].unique()),
        "data": {
            "items": clean["benchmark"].value_counts(sort=False).to_dict(),
            "checksums": scored.attrs.get("checksums", {}),
            "warnings": scored.attrs.get("warnings", []),
        },
        "probes": {
            name: {
                "variants": int((scored["probe"] == name).sum()),
                "declined": declined(clean, name),
            }
            for name in settings.probes
        },
        "statuses": scored["status"].value_counts().to_dict(),
        "judge": judge.describe()
        | {"agreement": [note for verdict in VERDICTS for note in verdict_notes(scored, verdict)]},
        "packages": {"python": platform.python_version()} | versions(),
        "warnings": warnings,
        "judge_notes": [each for each in warnings if isinstance(each, JudgeNote)],
    }


def versions() -> dict[str, str | None]:
    """The installed version of each package that a result can depend on."""
    found: dict[str, str | None] = dict.fromkeys(_PACKAGES)
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
