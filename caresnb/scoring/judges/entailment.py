"""Natural language inference: whether one short text follows from another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from caresnb.scoring.judges.pretrained import Pretrained, Texts

_LABELS = ("entailment", "contradiction")


class Entailment(Pretrained):
    """A classifier of a premise and a hypothesis. Its positions are relative, so none is cut."""

    family = "AutoModelForSequenceClassification"

    def compute(self, tokenizer: Any, network: Any, batch: list[Texts]) -> Any:
        """The probabilities of entailment and of contradiction for each pair."""
        premises, hypotheses = map(list, zip(*batch, strict=True))
        inputs = tokenizer(premises, hypotheses, padding=True, return_tensors="pt")
        columns = [network.config.label2id[label] for label in _LABELS]
        return network(**inputs).logits.softmax(dim=1)[:, columns]


DEBERTA = Entailment(
    "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24", 292
)


def infer(
    pairs: Sequence[tuple[str, str]], *, cache: str = "use", progress: bool = True
) -> np.ndarray:
    """For each premise and hypothesis, the probabilities of entailment and of contradiction."""
    return DEBERTA.outputs(pairs, cache=cache, progress=progress).reshape(len(pairs), len(_LABELS))
