"""The rubrics that `extra_rubrics` adds to a lesson."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import pandas as pd

from caresnb._support.parts import is_part, load_part
from caresnb.errors import CaresnbError
from caresnb.metrics.ratings import rubric_rate
from caresnb.rubrics import find_rubric, rubric_in
from caresnb.scoring.judges.judge import Judge, require_rating
from caresnb.scoring.judges.rating import rate


class ExtraRubrics:
    """Names or `python:FILE.py:NAME`, with commas. A bad one, or an unfit judge, fails at once."""

    def __init__(self, setting: str, judge: Judge) -> None:
        names = dict.fromkeys(filter(None, map(str.strip, setting.split(","))))
        parts = {name: load_part(name, "rubric") for name in names if is_part(name)}
        self._rubrics = [rubric_in(parts[n]) if n in parts else find_rubric(n) for n in names]
        self._judge, self.parts = judge, list(parts.values())
        self.metrics = [rubric_rate(axis) for rubric in self._rubrics for axis in rubric.axes]
        for column, count in Counter(c for each in self._rubrics for c in each.columns).items():
            if count > 1:
                raise CaresnbError(f"Two of extra_rubrics would fill {column}: rename one.")
        for rubric in self._rubrics:
            require_rating(judge, rubric)

    def rate(self, scored: pd.DataFrame, *, cache: str = "use") -> pd.DataFrame:
        """The table with the judge's ratings on each rubric."""
        for rubric in self._rubrics:
            scored = rate(scored, rubric, self._judge, cache=cache)
        return scored

    def describe(self) -> list[dict[str, Any]]:
        """Each rubric in full, so that the run can be reviewed without its file."""
        return [asdict(rubric) for rubric in self._rubrics]
