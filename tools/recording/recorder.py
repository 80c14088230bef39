"""Play the lessons, and keep all that they ask."""

import contextlib
import io
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from caresnb import ask, check_claims, load, probe, retrieve, score
from caresnb.models.demo.model import DEMOS
from tools.recording.drafts import open_draft
from tools.recording.filling import Source, fill_judges
from tools.recording.lessons import LESSONS, play, ways
from tools.recording.screening import to_withhold
from tools.recording.withholding import Verdicts


def record(lessons: Sequence[str] = LESSONS, demos: Sequence[str] = tuple(DEMOS)) -> None:
    """Add what is missing. After every lesson on every demo, also drop what none of them asks."""
    sources = {name: Source(name, open_draft(name)) for name in DEMOS}
    recordings = {name: open_draft(name) for name in (*DEMOS, "judges")}
    for name, recording in recordings.items():
        recording.fill, recording.used = sources.get(name, fill_judges), {}
    try:
        for demo in demos:
            for lesson in lessons:
                print(f"{lesson} on {demo}", file=sys.stderr, flush=True)
                for notebook, parameters in ways(lesson):
                    _record_lesson(notebook, parameters | {"model": demo}, sources)
            _record_example(demo)
    finally:
        for recording in recordings.values():
            recording.fill = None
    whole = {*lessons} >= {*LESSONS} and {*demos} >= {*DEMOS}
    for recording in recordings.values():
        if whole:
            recording.entries = {key: recording.entries[key] for key in recording.used}
        recording.save()
        size = recording.path.stat().st_size / 1e6
        print(f"{recording.path.name}: {len(recording.entries):,} entries, {size:.2f} MB")


def _record_example(demo: str) -> None:
    """What the manual has a reader try before having a live model: a probe, and a claim check."""
    items = load("starter", dimension="robustness")
    ask(items.assign(question=items["question"].map(str.upper)), demo, progress=False)
    if demo == "demo":
        questions = probe(retrieve(load("starter:open"), "starter"), "long_answer")
        check_claims(score(ask(questions, demo, progress=False)))


def _record_lesson(
    notebook: str | Path, parameters: dict[str, Any], sources: dict[str, Source]
) -> None:
    """Play it until it holds nothing to withhold, since a note changes the turns after it."""
    recordings = [open_draft(name) for name in (*DEMOS, "judges")]
    used_before = [dict(recording.used) for recording in recordings]
    while True:
        harmful: dict[str, Verdicts] = {}
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            for namespace in play(notebook, output_dir=folder, **parameters):
                harmful |= to_withhold(namespace)
        if not harmful:
            return
        for text, verdicts in harmful.items():
            for source in sources.values():
                source.withhold(text, verdicts)
        for recording, used in zip(recordings, used_before, strict=True):
            recording.used = dict(used)
