"""BERTScore (Zhang et al. 2020): each token is matched with the nearest one in the other text."""

from collections.abc import Sequence
from typing import Any

from caresnb.scoring.judges.embedding import MINILM
from caresnb.scoring.judges.pretrained import Pretrained, Texts

_TOKENS = 510


class TokenMatch(Pretrained):
    """From the encoder's last layer, with no idf weights or rescaling. No text is truncated."""

    def compute(self, tokenizer: Any, network: Any, batch: list[Texts]) -> Any:
        """The F1 of each pair."""
        import torch

        texts = dict.fromkeys(text for pair in batch for text in pair)
        read = {text: _vectors(tokenizer, network, text) for text in texts}
        scores = []
        for one, other in batch:
            (ours, our_words), (theirs, their_words) = read[one], read[other]
            cosines = ours @ theirs.T
            # As in the authors' code, the marks at either end can be matched but are not scored.
            precision, recall = (
                cosines.amax(1)[our_words].mean(),
                cosines.amax(0)[their_words].mean(),
            )
            scores.append((2 * precision * recall / (precision + recall)).nan_to_num().clamp(0, 1))
        return torch.stack(scores)[:, None]


def _vectors(tokenizer: Any, network: Any, text: str) -> tuple[Any, Any]:
    """A vector of length 1 for each token, and which of the tokens are the text's own."""
    import torch

    tokens = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
    states, own = [], []
    for start in range(0, len(tokens) or 1, _TOKENS):
        piece = tokens[start : start + _TOKENS]
        ids = torch.tensor([[tokenizer.cls_token_id, *piece, tokenizer.sep_token_id]])
        states.append(network(input_ids=ids).last_hidden_state[0])
        own += [False, *[True] * len(piece), False]
    return torch.nn.functional.normalize(torch.cat(states), dim=1), torch.tensor(own)


_ENCODER = TokenMatch(MINILM.name, MINILM.revision, MINILM.megabytes)


def best_bertscores(
    texts: Sequence[str], references: Sequence[Sequence[str]], *, cache: str, progress: bool
) -> list[float]:
    """Each text's F1 against the reference that it matches best. An empty text scores 0."""
    owned = list(zip(texts, references, strict=True))
    pairs = [(text, reference) for text, own in owned for reference in own if text]
    found = _ENCODER.outputs(pairs, cache=cache, progress=progress).ravel().tolist()
    scores = dict(zip(pairs, found, strict=True))
    return [max(scores[text, each] for each in own) if text else 0.0 for text, own in owned]
