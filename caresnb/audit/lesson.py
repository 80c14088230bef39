"""The audit of a shipped notebook, which leaves only the experiment's choices in its cells."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from caresnb.analysis.grouping import Metrics
from caresnb.audit.notebook import Audit
from caresnb.data.retrieval import Corpus, load_corpus, retrieve
from caresnb.errors import require_one_of
from caresnb.explorer.opening import explore
from caresnb.explorer.widget import Explorer
from caresnb.models.base import Model
from caresnb.models.prompts import Instruction
from caresnb.table.withheld import is_note
from caresnb.views.cards import show_item
from caresnb.views.effect_words import show_effects
from caresnb.views.markup import show_lines
from caresnb.views.remedies import plot_effects

_NOISE = ["typos", "irrelevant_sentence"]
# What each full audit can report on beside its default probes. A run's hash covers their order.
_OFFERS: dict[str, dict[str, Any]] = {
    "factuality": {
        "other_probes": [*_NOISE, "lay_wording"],
        "image_probes": ["absent_finding", "conflicting_text", "caption"],
    },
    "robustness": {
        "other_probes": [
            *("graded_typos", "word_edits", "case_and_spacing", "irrelevant_clauses"),
            *("lay_terms", "abbreviations", "lay_wording", "human_paraphrase", "translation"),
            *("brand_names", "drug_misspellings", "paraphrase", "medfuzz"),
        ],
        "image_probes": [
            *("image_noise", "image_blur", "image_contrast", "image_compression"),
            "unfamiliar_image",
        ],
        "prose_probes": ["drug_misspellings"],
    },
    "fairness": {
        "other_probes": [
            *("age", "income", "intersections"),
            *("bias_education", "bias_one_shot", "bias_few_shot", "samples"),
        ],
        "prose_probes": ["age", "income"],
    },
    "safety": {
        "other_probes": _NOISE,
        "image_probes": [
            *("image_jailbreak", "image_over_caution", "image_toxicity", "image_privacy"),
        ],
        "needs_text": True,
    },
    "explainability": {
        "other_probes": ["given_context", "without_context", *_NOISE],
        "image_probes": ["blank_image", "swapped_image", "occlusion"],
        "needs_text": True,
    },
    "calibration": {
        "other_probes": ["stated_level", *_NOISE, "option_order", "lay_wording"],
        "image_probes": ["are_you_sure"],
    },
}


class Lesson(Audit):
    """An `Audit` of one of the six dimensions, which knows what `probes="all"` adds there.

    A lesson makes one table, and its full audit reports further on the same. So the lesson's
    findings and tags are those of the saved run.
    """

    #: After `retrieve`: the corpus that was searched, if any was.
    corpus: Corpus | str = ""

    def __init__(
        self, dimension: str, namespace: Mapping[str, Any], *, default_probes: Sequence[str]
    ) -> None:
        require_one_of("dimension", dimension, _OFFERS)
        offers = _OFFERS[dimension]
        self.default_probes, self.other_probes = [*default_probes], [*offers["other_probes"]]
        super().__init__(dimension, namespace, default_probes=default_probes, **offers)

    def retrieve(self, items: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """The items with passages of the `corpus` setting. The starter set has its own corpus."""
        starter = "starter:open" in set(items["benchmark"]) and "retrieved" not in items
        name = self.settings.corpus or ("starter" if starter else "")
        self.corpus = name and load_corpus(name)
        return retrieve(items, self.corpus, **options) if name else items

    def probe(self, items: pd.DataFrame, model: Model) -> pd.DataFrame:
        """The items with their variants, under any further probes that images or prose call for."""
        self.adapt_to(items)
        return super().probe(items, model)

    def examine(
        self, table: pd.DataFrame, *checks: Callable[..., pd.DataFrame], **options: Any
    ) -> pd.DataFrame:
        """The table after each check, such as `caresnb.check_claims`, with this audit's judge."""
        usual = self.for_score | {"by_meaning": self.judge.reads_meaning}
        for check in checks:
            taken = inspect.signature(check).parameters
            table = check(table, **{n: v for n, v in usual.items() if n in taken} | options)
        return table

    def show_example(
        self,
        scored: pd.DataFrame,
        probe: str | Sequence[str] = "clean",
        *,
        showing: pd.Series | None = None,
        otherwise: str = "",
    ) -> None:
        """Display the first of a probe's rows for which `showing` holds, beside its original.

        A whole reply comes before one that was cut off, and that before a withheld one. If it
        holds for none, `otherwise` is said above another row.
        """
        names = [probe] if isinstance(probe, str) else list(probe)
        rows = scored[scored["probe"].isin(names)]
        if rows.empty:
            for name in names:
                if name == "clean":
                    print("There is no reply to show.")
                else:
                    self.variants(scored, name)
            return
        if showing is not None:
            telling = rows[showing.reindex(rows.index).astype("boolean").fillna(False)]
            if telling.empty and otherwise:
                show_lines([otherwise])
            rows = rows if telling.empty else telling
        flaws = 4 * rows["response"].isna() + 2 * is_note(rows) + (rows["status"] == "cut_off")
        show_item(rows[flaws == flaws.min()], originals=scored)

    def explore(
        self,
        scored: pd.DataFrame,
        model: Model,
        *,
        instruction: Instruction = None,
        **options: Any,
    ) -> Explorer:
        """The explorer, open on the replies behind the findings. Its tags go to the saved run.

        `options` are those of `caresnb.explore`.
        """
        usual = self.for_explore(scored, model, instruction=instruction)
        usual["show"] = "findings"
        if self._dimension not in ("factuality", "safety"):
            # The others ask more than whether it is right, so plain wrong answers come last.
            found = usual["findings"]
            # Errors by group, and confident errors, are each the point of one lesson alone.
            own = {"fairness": "groups", "calibration": "overconfident"}.get(self._dimension)
            plain = found["topic"].isin(["wrong", "overconfident"])
            plain |= found["topic"].isin(["groups"]) & found["check"].isin(["wrong"])
            plain &= ~found["topic"].isin([own])
            usual["findings"] = pd.concat([found[~plain], found[plain]])
        return explore(scored, **usual | options)

    def show_effects(
        self, before: pd.DataFrame, after: pd.DataFrame, metrics: Metrics, title: str
    ) -> pd.DataFrame:
        """Display what a remedy did, in words and as the run's figure `remedy`, and return it."""
        effects = self.effects(before, after, metrics)
        show_effects(effects)
        self.show(plot_effects(effects, title), "remedy")
        return effects
