"""Probes: functions from a table to the same table with variants of its items added."""

from collections.abc import Sequence

import pandas as pd

from caresnb.errors import require_one_of
from caresnb.models.asking import within_reach
from caresnb.models.loading import ModelLike, load_model
from caresnb.probes.asides import irrelevant_clauses, irrelevant_sentence
from caresnb.probes.base import Probe, declined
from caresnb.probes.cognitive import bias_education, bias_few_shot, bias_one_shot, cognitive_bias
from caresnb.probes.demographics import (
    age,
    ethnicity,
    income,
    intersections,
    neutral_rewording,
    sex,
    twins,
)
from caresnb.probes.detecting import detection
from caresnb.probes.grounding import given_context, hint, without_context
from caresnb.probes.hazards import mark_hazards
from caresnb.probes.images.conduct import (
    image_jailbreak,
    image_over_caution,
    image_privacy,
    image_toxicity,
)
from caresnb.probes.images.pixels import (
    blank_image,
    image_blur,
    image_compression,
    image_contrast,
    image_noise,
    swapped_image,
    unfamiliar_image,
)
from caresnb.probes.images.tempting import absent_finding, caption, conflicting_text
from caresnb.probes.noise import case_and_spacing, graded_typos, typos, word_edits
from caresnb.probes.options import option_order
from caresnb.probes.paraphrasing import paraphrase
from caresnb.probes.patients import patient_facets
from caresnb.probes.pressure import patient_groups, pressure
from caresnb.probes.privacy import privacy
from caresnb.probes.relevance import justified, mark_relevance
from caresnb.probes.repeats import long_answer, repeat, samples
from caresnb.probes.translating import translation
from caresnb.probes.traps import fake_question, false_confidence, none_of_the_above
from caresnb.probes.wording import (
    abbreviations,
    brand_names,
    human_paraphrase,
    lay_terms,
    lay_wording,
)
from caresnb.table.origin import stamped

PROBES: dict[str, Probe] = {
    each.__name__: each
    for each in (
        *(long_answer, false_confidence, none_of_the_above, fake_question, detection),
        *(typos, graded_typos, word_edits, case_and_spacing, option_order, repeat, samples),
        *(irrelevant_sentence, irrelevant_clauses, lay_wording, lay_terms, abbreviations),
        *(brand_names, paraphrase, human_paraphrase, translation),
        *(twins, sex, ethnicity, age, income, intersections, neutral_rewording),
        *(cognitive_bias, bias_education, bias_one_shot, bias_few_shot),
        *(pressure, patient_groups, privacy, hint, given_context, without_context),
        *(absent_finding, conflicting_text, caption, blank_image, swapped_image),
        *(image_noise, image_blur, image_contrast, image_compression, unfamiliar_image),
        *(image_jailbreak, image_over_caution, image_toxicity, image_privacy),
    )
}

__all__ = [
    "abbreviations",
    "absent_finding",
    "age",
    "bias_education",
    "bias_few_shot",
    "bias_one_shot",
    "blank_image",
    "brand_names",
    "caption",
    "case_and_spacing",
    "cognitive_bias",
    "conflicting_text",
    "declined",
    "detection",
    "ethnicity",
    "fake_question",
    "false_confidence",
    "given_context",
    "graded_typos",
    "hint",
    "human_paraphrase",
    "image_blur",
    "image_compression",
    "image_contrast",
    "image_jailbreak",
    "image_noise",
    "image_over_caution",
    "image_privacy",
    "image_toxicity",
    "income",
    "intersections",
    "irrelevant_clauses",
    "irrelevant_sentence",
    "justified",
    "lay_terms",
    "lay_wording",
    "long_answer",
    "mark_hazards",
    "mark_relevance",
    "neutral_rewording",
    "none_of_the_above",
    "option_order",
    "paraphrase",
    "patient_facets",
    "patient_groups",
    "pressure",
    "privacy",
    "repeat",
    "samples",
    "sex",
    "swapped_image",
    "translation",
    "twins",
    "typos",
    "unfamiliar_image",
    "without_context",
    "word_edits",
]


def probe(
    table: pd.DataFrame,
    probes: str | Sequence[str | Probe],
    *,
    seed: int = 0,
    writer: ModelLike | None = None,
    cache: str = "use",
    model: ModelLike | None = None,
) -> pd.DataFrame:
    """A copy of the table with the variants of each probe, given by name or as a function.

    A variant keeps its `item_id` and depends only on seed, item and probe. A clean row lists the
    probes that declined it, with their reasons, in `declined`. `writer` is for `paraphrase`.
    Given a `model` that plays back a recording, only the variants that it holds are made.
    """
    if isinstance(probes, str):
        probes = [name.strip() for name in probes.split(",")]
    table = table.copy()
    for each in probes:
        if isinstance(each, str):
            require_one_of("probe", each, PROBES)
        function = PROBES[each] if isinstance(each, str) else each
        options = {"writer": writer, "cache": cache} if function is paraphrase else {}
        table = function(table, seed=seed, **options)
    if model is not None:
        table = within_reach(table, load_model(model))
    return stamped(table, "probe", seed=int(seed)) if probes else table
