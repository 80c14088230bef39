"""Run the dimensions' notebooks and the profile through papermill, as `caresnb audit` does."""

import logging
import os
import re
import sys
import tempfile
import time
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tqdm import tqdm

from caresnb._support.checks import check_switch
from caresnb._support.hashing import digest
from caresnb._support.parameter_types import joined
from caresnb._support.progress import relaying
from caresnb._support.receipts import awaiting_receipt
from caresnb.audit.cost import forecast, tally, used
from caresnb.audit.exposing import secrets_in_a_file
from caresnb.audit.extras import read_metrics
from caresnb.audit.playback import fingerprint, is_playback, note_runs, unchanged_runs
from caresnb.audit.probing import Choice
from caresnb.audit.rehearsing import write_rehearsal
from caresnb.audit.settings import READ_BY, SETTINGS, read_settings
from caresnb.audit.workspace import shipped
from caresnb.data.loading import load, resolve_data
from caresnb.errors import CaresnbError, CaresnbWarning, require_one_of
from caresnb.models.cost.meter import raise_any_stop, read_log, sharing_log
from caresnb.models.endpoint.access import JUDGE_KEY, MODEL_KEY, WRITER_KEY, check_address
from caresnb.models.recorded import Recorded
from caresnb.profile.collecting import DIMENSIONS
from caresnb.profile.opening import opening
from caresnb.profile.weighing import read_numbers
from caresnb.redaction import redact
from caresnb.runs import is_run, model_slug, open_run
from caresnb.table.basis import SCREENED
from caresnb.views.findings import NONE_FOUND, UNCONFIRMED

_PROFILE = "trust_profile"
_FOR_PROFILE = ("weights", "floors", "examples")
_ADDRESSES = {"base_url": MODEL_KEY, "judge_base_url": JUDGE_KEY, "writer_base_url": WRITER_KEY}
_LEADING = 5
# Each kernel holds about 400 MB, and a class may share one server.
_AT_ONCE = min(3, os.cpu_count() or 1)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
#: Each notebook's own parameters.
_Each = dict[str, dict[str, Any]]


def run_audit(
    model: str | os.PathLike[str] = Recorded.name,
    *,
    notebooks: str | os.PathLike[str] | None = None,
    dimensions: str | Sequence[str] = DIMENSIONS,
    dry_run: bool = False,
    **parameters: Any,
) -> list[Path]:
    """Run the `dimensions`' notebooks and the profile, and return the runs' folders.

    It prints what it used, the first findings and the report's path. `parameters` are the
    notebooks', with `try_remedy` off unless it is given, and `notebooks` is a folder of your own
    copies. If one fails the others go on, and the error comes at the end. A `dry_run` prints what
    the audit would cost, and neither calls nor saves anything.
    """
    check_switch("dry_run", dry_run)
    usual = {"model": model, "output_dir": "outputs"}
    parameters, names = _as_plain(usual | parameters), _read_dimensions(dimensions)
    folder = Path(notebooks).expanduser() if notebooks else shipped("notebooks")
    if absent := [n for n in (*names, _PROFILE) if not (folder / f"{n}.ipynb").is_file()]:
        raise CaresnbError(f"{folder} has no {absent[0]}.ipynb: give a folder with all of them.")
    each = _checked({"try_remedy": False} | parameters, names)
    if dry_run:
        _rehearse(folder, each, edited=bool(notebooks))
        return []
    outputs = Path(parameters["output_dir"]).expanduser().absolute()
    named = digest({name: value for name, value in parameters.items() if name != "max_requests"})
    executed = outputs / model_slug(parameters["model"]) / f"notebooks-{named[:12]}"
    executed.mkdir(parents=True, exist_ok=True)
    played = not notebooks and all(map(is_playback, each.values()))
    saved = (_play if played else _audit)(folder, executed, each)
    if runs := [path for path in saved.values() if path]:
        own = {name: parameters[name] for name in (*_FOR_PROFILE, "seed") if name in parameters}
        own |= {"runs": runs, "output_dir": str(executed.parent)}
        saved[_PROFILE] = _execute(folder, executed, _PROFILE, own)
        _tell_findings({name: path for name in names if (path := saved[name]) and is_run(path)})
    if saved.get(_PROFILE):
        print(saved[_PROFILE])
    if failed := [name for name, path in saved.items() if not path]:
        raise CaresnbError(f"Failed: {', '.join(failed)}. Whatever the others saved is kept.")
    return [Path(path) for path in runs]


def _play(folder: Path, executed: Path, each: _Each) -> dict[str, str | None]:
    """A demo's notebooks run side by side, and not at all if they could only save the same."""
    inputs = fingerprint(each)
    if saved := unchanged_runs(executed, inputs):
        _tell("Nothing has changed since this demo was last audited here, so its runs are reused.")
        return saved
    saved = _audit(folder, executed, each, apart=True)
    note_runs(executed, inputs, saved)
    return saved


def _audit(
    folder: Path, executed: Path, each: _Each, *, apart: bool = False
) -> dict[str, str | None]:
    """What each notebook saved. However they end, what they used is told."""
    with tempfile.TemporaryDirectory() as scratch:

        def alone(name: str) -> str | None:
            log = Path(scratch, name)
            return _execute_all(folder, executed, {name: each[name]}, log, dry=False)[name]

        try:
            if apart:
                with ThreadPoolExecutor(_AT_ONCE) as pool:
                    saved = dict(zip(each, pool.map(alone, each), strict=True))
            else:
                saved = _execute_all(folder, executed, each, Path(scratch, "log"), dry=False)
        finally:
            lines = [line for log in Path(scratch).iterdir() for line in read_log(log)]
            table = tally(lines, list(each))
            table.drop(columns=["possible", "room"]).to_csv(executed / "cost.csv", index=False)
            _tell(used(table))
    for line in (line for line in lines if "journal" in line):
        Path(line["journal"]).unlink(missing_ok=True)
    return saved


def _rehearse(folder: Path, each: _Each, *, edited: bool) -> None:
    """Print what the notebooks would ask. They run in a folder that is thrown away."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for dimension, own in each.items():
            whole = edited or read_settings(dimension, _less_probes(own)).try_remedy
            write_rehearsal(folder / f"{dimension}.ipynb", scratch, whole=whole)
        moved = {dimension: own | {"output_dir": name} for dimension, own in each.items()}
        saved = _execute_all(scratch, scratch, moved, scratch / "log", dry=True)
        table = tally(read_log(scratch / "log"), list(each))
    if failed := [name for name, path in saved.items() if not path]:
        raise CaresnbError(f"The cost is not known, as the dry run failed in {', '.join(failed)}.")
    print(forecast(table, read_settings(dimension, _less_probes(own)).max_requests))


def _execute_all(
    folder: Path, executed: Path, each: _Each, log: Path, *, dry: bool
) -> dict[str, str | None]:
    with sharing_log(log, dry=dry), secrets_in_a_file(next(iter(each.values()))) as hidden:
        return {name: _execute(folder, executed, name, own | hidden) for name, own in each.items()}


def _tell_findings(saved: dict[str, str]) -> None:
    """The findings that the report opens on."""
    if not saved:
        return
    told = opening({name: open_run(path) for name, path in saved.items()}, _LEADING, 0)
    lines = [
        f"{line['severity']}{f', {UNCONFIRMED}' * (line['basis'] == SCREENED)}: {line['sentence']}"
        for line in told["leading"]
    ]
    more = [f"The report has {len(told['others']):,} more."] * bool(told["others"])
    _tell("\n  ".join(["Findings:", *(lines or [NONE_FOUND]), *more, *told["unknown"]]))


def _read_dimensions(given: str | Sequence[str]) -> list[str]:
    names = str(joined(given)).lower().replace(",", " ").split()
    for name in names or [""]:
        require_one_of("dimension", name, [*DIMENSIONS, "all"])
    return [name for name in DIMENSIONS if name in names or "all" in names]


def _less_probes(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if name != "probes"}


def _as_plain(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The values as they can be written into a notebook, which runs in a process of its own."""
    plain = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in parameters.items()}
    for name, value in plain.items():
        if not isinstance(value, str | int | float | list | dict | None):
            raise CaresnbError(
                f"{name} cannot be a {type(value).__name__} here, as each notebook runs apart: "
                "give a name or a file's path, as in model='python:bot.py:reply'."
            )
    return plain


def _checked(parameters: Mapping[str, Any], dimensions: list[str]) -> _Each:
    """Each notebook's own parameters. A mistake in them is found before any notebook starts."""
    for name in parameters:
        require_one_of("parameter", name, [*SETTINGS, *_FOR_PROFILE])
        if name in ("weights", "floors"):
            read_numbers(name, parameters[name])
        # papermill would save a password in it with each executed notebook.
        if name in _ADDRESSES and (address := str(parameters[name] or "").strip()):
            check_address(address, name, _ADDRESSES[name])
        if READ_BY.get(name) == ("improve",):
            raise CaresnbError(f"{name} is for improve.ipynb only: leave it out here.")
        readers = [each for each in READ_BY.get(name, DIMENSIONS) if each in DIMENSIONS]
        if not ({*readers} & {*dimensions} or (name == "corpus" and "remedy" in parameters)):
            raise CaresnbError(f"{name} is for {' and '.join(readers)} only: leave it out here.")
    each = {}
    for dimension in dimensions:
        each[dimension] = own = {
            name: value
            for name, value in parameters.items()
            if name not in _FOR_PROFILE
            and (
                dimension in READ_BY.get(name, DIMENSIONS)
                or (name == "corpus" and "remedy" in parameters)
            )
        }
        settings = read_settings(dimension, _less_probes(own))
    if settings.model == Recorded.name:
        _require_replies(settings.data)
    Choice(parameters)
    read_metrics(settings.extra_metrics)
    return each


def _require_replies(data: str) -> None:
    own = is_run(data) or any(isinstance(source, Path) for source in resolve_data(data))
    # The notebooks will give its warnings.
    with warnings.catch_warnings(action="ignore", category=CaresnbWarning):
        if not (own and "recorded_response" in load(data)):
            raise CaresnbError(
                f"There is no model to ask, and the data ({data}) holds no replies: name a model, "
                "or give a file with a `response` column, or of conversations that end on the "
                "assistant's turn."
            )


def _execute(folder: Path, executed: Path, name: str, parameters: dict[str, Any]) -> str | None:
    """Run one notebook, say how it went, and return what it saved."""
    import papermill

    from caresnb.audit.kernel import OwnKernel

    # It would call each rarer setting unknown, and repeat the error that is printed below.
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    _tell(f"{name}: running")
    start, output = time.monotonic(), executed / f"{name}.ipynb"
    # A dry run's copies, which are executed in place, are thrown away.
    where = f"\n  See {output}" * (executed != folder)
    watched = not is_playback(parameters)
    try:
        with awaiting_receipt() as saved, relaying(lambda line: _tell(f"  {redact(line)}")):
            notebook = papermill.execute_notebook(
                _literal(folder / f"{name}.ipynb"),
                _literal(output),
                parameters,
                progress_bar=watched and sys.stderr.isatty(),
                # Saving before and after every cell takes seconds, which a demo would notice.
                request_save_on_cell_execute=watched,
                kernel_manager_class=OwnKernel,
                # Jupyter interrupts a kernel to close it, which a busy machine logs as an error.
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            )
    # A kernel can also die, as when memory runs out.
    except Exception as error:
        raise_any_stop()
        cause = (
            _COLOUR.sub("", str(getattr(error, "evalue", error))).strip() or type(error).__name__
        )
        # Where a kernel died, a notebook that was not saved as it went has left nothing to see.
        where *= watched or hasattr(error, "evalue")
        print(f"{name}: FAILED. {redact(cause)}{where}", file=sys.stderr)
        return None
    if notebook.metadata.papermill.get("exception") or any(
        cell.metadata.get("papermill", {}).get("status") == "failed" for cell in notebook.cells
    ):
        # papermill takes an interrupt for the end of the notebook, and would go on to the next.
        raise KeyboardInterrupt
    if not saved:
        print(f"{name}: FAILED. It saved nothing.{where}", file=sys.stderr)
        return None
    # Its notebook has said what it reused, but where no one is looking.
    source = "an interrupted run, which it resumed" if saved.get("resumed") else "earlier runs"
    reuse = (
        f", with {saved['reused']:,} replies reused from {source}" if saved.get("reused") else ""
    )
    hint = f". {saved['speed_hint']}" if saved.get("speed_hint") else ""
    _tell(f"{name}: done in {time.monotonic() - start:.0f} s{reuse}{hint}")
    return str(saved["path"])


def _tell(progress: str) -> None:
    """A terminal's stdout is kept for the report's path. A notebook shows stderr as an error."""
    from IPython import get_ipython

    # It keeps clear of papermill's bar.
    tqdm.write(progress, file=sys.stdout if get_ipython() else sys.stderr)


def _literal(path: Path) -> str:
    """A path for papermill, which would fill in whatever stands between braces."""
    return str(path).replace("{", "{{").replace("}", "}}")
