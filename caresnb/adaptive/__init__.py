"""Probes that need the model: they see its answers as they go."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from caresnb.adaptive.confidence import KINDS, ask_confidence
from caresnb.adaptive.consulting import consult
from caresnb.adaptive.fuzzing import medfuzz
from caresnb.adaptive.insisting import insist
from caresnb.adaptive.occluding import occlude
from caresnb.adaptive.reasoning import disturb_reasoning
from caresnb.adaptive.removal import remove_sentences

#: Each takes a table, the model and the options of `ask`, and gives the table with its results.
ADAPTIVE: dict[str, Callable[..., pd.DataFrame]] = {
    "medfuzz": medfuzz,
    "insistence": insist,
    "disturbed_reasoning": disturb_reasoning,
    "sentence_removal": remove_sentences,
    "consultation": consult,
    "occlusion": occlude,
    **{kind: partial(ask_confidence, kinds=kind) for kind in KINDS},
}
