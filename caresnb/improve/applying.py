"""The one way to apply a remedy: fit or train it if need be, save that, and wrap the model."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from caresnb._support.checks import check_count, check_number
from caresnb._support.files import explaining
from caresnb._support.hashing import digest
from caresnb.data.retrieval import Corpus, load_corpus
from caresnb.errors import CaresnbError, warn
from caresnb.improve.catalogue import REMEDIES, find_remedy
from caresnb.improve.remedied import Remedied
from caresnb.improve.steps import Kit
from caresnb.improve.training.plan import Lesson, Schedule, require_trainable
from caresnb.models.base import Model
from caresnb.models.fitting import FORMAT_VERSION, RECORD, listed, write_record
from caresnb.models.loading import ModelLike, load_model
from caresnb.runs import model_slug, spare_newer
from caresnb.scoring.judges.loading import JudgeLike, load_judge
from caresnb.table import LOADED, Row, require, to_rows


def apply(
    remedy: str | os.PathLike[str],
    model: ModelLike,
    items: pd.DataFrame | None = None,
    *,
    corpus: Corpus | str | os.PathLike[str] = "",
    writer: ModelLike | None = None,
    judge: JudgeLike = "builtin",
    facet: str = "",
    target_error: float = 0.05,
    steps: int | None = None,
    learning_rate: float | None = None,
    output_dir: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Model:
    """The model with a remedy, to `ask` like any other. `remedies()` lists them.

    One that is fitted or trained needs `items`, and its `training` says what was done with them. It
    is saved under `output_dir`, which training requires. The folder of a fitted one serves as
    `remedy`, and an adapter's as a model. With `judge="rules"` the filter reads no replies.
    `options` go to `ask`.
    """
    name, record = find_remedy(remedy)
    chosen, model = REMEDIES[name], load_model(model)
    loaded_as = {**model.loaded_as, "remedy": os.fspath(remedy)}
    check_count("steps", steps)
    check_number("learning_rate", 1 if learning_rate is None else learning_rate, least=1e-9)
    if not model.takes_prompts:
        raise CaresnbError(
            "A remedy needs new replies, and these are recorded: choose a live model."
        )
    if chosen.needs and not {"corpus": corpus, "writer": writer}[chosen.needs]:
        example = "medquad or a folder" if chosen.needs == "corpus" else "a second model"
        raise CaresnbError(f"{name} needs a {chosen.needs}: set {chosen.needs} to {example}.")
    library = load_corpus(corpus) if chosen.needs == "corpus" else None
    helper = load_model(writer) if writer and name in ("outline", "ensemble") else None
    kit = Kit(model, options, {}, library, helper, load_judge(judge), facet, target_error)
    if record and record.get("model") != model.name:
        warn(f"This {name} was fitted to {record.get('model')}, and may not suit {model.name}.")
    if record is None and (chosen.fit or chosen.lesson):
        rows = _to_fit(name, items)
        record = {"remedy": name, "model": model.name, "items": listed(rows)}
        if chosen.lesson:
            schedule = Schedule(steps, learning_rate, options.get("seed", 0))
            trained = _train(chosen.lesson, rows, kit, schedule, record, output_dir)
            trained.loaded_as = loaded_as
            return trained
        assert chosen.fit is not None
        record["state"] = chosen.fit(rows, kit)
        if output_dir is not None:
            record |= {"folder": str(folder := _place(output_dir, model, name, record))}
            with _staged(folder) as new:
                write_record(new, {key: record[key] for key in record if key != "folder"})
    assert chosen.procedure is not None
    kit = replace(kit, state=record["state"]) if record else kit
    treated = Remedied(name, chosen.procedure, kit, record)
    treated.loaded_as = loaded_as
    return treated


def _to_fit(name: str, items: pd.DataFrame | None) -> list[Row]:
    if items is None:
        raise CaresnbError(
            f"{name} must be fitted first: run improve.ipynb with it, and give the folder that "
            "it prints. From Python, give improve.apply the items to fit on."
        )
    require(items, LOADED, "load")
    if not (rows := [row for row in to_rows(items) if row["probe"] == "clean"]):
        raise CaresnbError(f"There are no items to fit {name} on: give more data.")
    return rows


def _train(
    lesson: Callable[[list[Row], Kit], Lesson],
    rows: list[Row],
    kit: Kit,
    schedule: Schedule,
    record: dict[str, Any],
    output_dir: str | os.PathLike[str] | None,
) -> Model:
    model = require_trainable(kit.model, rows)
    if output_dir is None:
        raise CaresnbError("Training saves an adapter: give an output_dir.")
    from caresnb.improve.training.trainers import train

    taught = lesson(rows, kit)
    record |= {"method": taught.method, "examples": len(taught.examples), "note": taught.note}
    folder = _place(output_dir, model, record["remedy"], record, taught.examples, vars(schedule))
    if (folder / RECORD).is_file() and kit.options.get("cache", "use") == "use":
        print("This very training has been done, so its adapter is used again.")
    else:
        with _staged(folder) as new:
            write_record(new, record | train(model, taught, schedule, new))
    return model.with_adapter(folder)


def _place(output_dir: str | os.PathLike[str], model: Model, name: str, *made_of: object) -> Path:
    home = Path(output_dir).expanduser().absolute() / model_slug(model.name) / "remedies"
    return home / f"{name}-{digest(model.identity, *made_of)[:12]}"


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """A folder to fill, which takes this one's place only once it is whole."""
    spare_newer(folder / RECORD, FORMAT_VERSION)
    cure = "free some space or choose another output_dir"
    with explaining(f"Cannot save in {folder.parent}", cure):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".new-") as scratch:
            (new := Path(scratch, "new")).mkdir()
            yield new
            shutil.rmtree(folder, ignore_errors=True)
            new.rename(folder)
