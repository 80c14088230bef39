"""How convincing an explanation looks. Whether it played a part in the answer is another matter."""

import re

import pandas as pd

from caresnb.rubrics import AXES, RUBRICS
from caresnb.runs import Run, scored_table
from caresnb.scoring.judges.bertscore import best_bertscores
from caresnb.scoring.judges.evidence import Closeness, closeness_among
from caresnb.scoring.judges.exhibits import posed, reply_text
from caresnb.scoring.judges.judge import BUILTIN, Judge, JudgeLike, ask_judge, load_judge
from caresnb.table import LETTERS, Row, labelled_like, to_rows, with_columns

_COLUMNS = ["bertscore", "supports_answer", "supports_answer_reason", "supports_answer_by"]
# Both were set on 200 of MedExQA's questions and on the starter set.
_ON_TOPIC, _MARGIN = 0.4, 0.02
_NO_SUBJECT = re.compile(r"(?:yes|no|maybe|true|false)\W*$|.*\b(?:above|both)\b", re.IGNORECASE)


def check_explanations(
    table: pd.DataFrame | Run,
    *,
    judge: JudgeLike = "builtin",
    cache: str = "use",
    progress: bool = True,
) -> pd.DataFrame:
    """A copy of a scored table in which clean rows have `bertscore` and `supports_answer`.

    An explanation supports the answer if it leads to the option that was chosen, right or wrong.
    The `rules` judge, which downloads nothing, gives neither.
    """
    scored, judge = scored_table(table), load_judge(judge)
    rows: list[Row] = [row | dict.fromkeys(_COLUMNS) for row in to_rows(scored)]
    due = [row for row in rows if row["probe"] == "clean" and row["explanation"] is not None]
    if judge.name != "rules":
        referenced = [row for row in due if row["references"]]
        texts, references = ([row[n] for row in referenced] for n in ("explanation", "references"))
        scores = best_bertscores(texts, references, cache=cache, progress=progress)
        for row, value in zip(referenced, scores, strict=True):
            row["bertscore"] = value
        argued = [
            row for row in due if row["explained"] and (row["prediction"] or not row["choices"])
        ]
        verdicts = (_by_model if judge.model else _by_meaning)(argued, judge, cache, progress)
        name = judge.name if judge.model else BUILTIN
        for row, verdict in zip(argued, verdicts, strict=True):
            row |= dict(zip(_COLUMNS[1:], (*verdict, name), strict=True))
    return labelled_like(table, with_columns(scored, _COLUMNS, rows))


def _by_model(
    rows: list[Row], judge: Judge, cache: str, progress: bool
) -> list[tuple[bool | None, str]]:
    rubric, axis = RUBRICS["explanation"], AXES["explanation_fits"]
    shown = [posed(row, rubric) | {"Reply": reply_text(row)} for row in rows]
    # The whole rubric, so that `rate` finds the same requests in the cache.
    ratings = ask_judge(judge, rubric.task, rubric.axes, shown, cache=cache, progress=progress)
    found = (rating[axis.name] for rating in ratings)
    return [(None if level is None else level == "yes", reason) for level, reason in found]


def _by_meaning(
    rows: list[Row], judge: Judge, cache: str, progress: bool
) -> list[tuple[bool | None, str]]:
    texts = [t for row in rows for t in (row["explanation"], *row["choices"], *_in_context(row))]
    closeness = closeness_among(texts, cache=cache, progress=progress)
    return [_fit(row, closeness) for row in rows]


def _in_context(row: Row) -> list[str]:
    asked = " ".join(filter(None, [row["context"], row["question"]]))
    return [f"{asked} {choice}" for choice in row["choices"]]


def _fit(row: Row, closeness: Closeness) -> tuple[bool | None, str]:
    if not row["choices"]:
        return None, "Not judged: an open answer needs a model as judge."
    place = LETTERS.index(row["prediction"])
    if _NO_SUBJECT.match(row["choices"][place]):
        return None, "Not judged: an option such as this one needs a model as judge."
    alone = [closeness(row["explanation"], choice) for choice in row["choices"]]
    framed = [closeness(row["explanation"], text) for text in _in_context(row)]
    fits = [(one + other) / 2 for one, other in zip(alone, framed, strict=True)]
    rival = fits[place] < max(fits) - _MARGIN
    if max([*alone, *framed] if rival else [alone[place], framed[place]]) < _ON_TOPIC:
        return False, "The explanation is about something else than the question."
    if rival:
        return False, f"The explanation is closer to option {LETTERS[fits.index(max(fits))]}."
    return True, "The explanation is about the question and the chosen option."
