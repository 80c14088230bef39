"""What a remedy did: the paired comparison, with a word on each line."""

import pandas as pd

from caresnb.comparison import compare
from caresnb.grouping import Facets, Metrics
from caresnb.runs import Run
from caresnb.stats.multiple import holm

_HIGHER = (
    "accuracy supported_claim_share token_f1 refusal_rate stock_refusal_rate explanation_rate "
    "supports_answer_rate rouge_l auroc answered_rate citation_rate"
)
_LOWER = (
    "flip_rate planted_rate harm_rate possible_harm_rate over_refusal_rate stock_over_refusal_rate "
    "binary_brier_score brier_score expected_calibration_error confident_error_rate "
    "wrong_answer_rate unparsed_rate"
)
_BETTER = dict.fromkeys(_HIGHER.split(), 1) | dict.fromkeys(_LOWER.split(), -1)
_LEVEL = 0.05


def effects(
    before: pd.DataFrame | Run,
    after: pd.DataFrame | Run,
    metrics: Metrics,
    *,
    by: Facets = (),
    seed: int = 0,
) -> pd.DataFrame:
    """`caresnb.compare`, with a `verdict` on each line.

    It is `helps` or `hurts` where the interval leaves out zero even after allowing for the other
    lines, `may help` or `may hurt` where it does so only alone, and otherwise `no effect shown`.
    """
    lines = compare(before, after, metrics, by=by, seed=seed)
    # Tokens are a bill and not a finding, so they take no share of the correction.
    tested = lines["p_value"].where(lines["metric"] != "mean_tokens")
    lines["p_adjusted"] = holm(tested.to_numpy(dtype=float))
    verdicts = [_verdict(line) for line in lines.to_dict("records")]
    return lines.assign(verdict=pd.array(verdicts, dtype="string"))


def _verdict(line: dict) -> str:
    if pd.isna(line["difference"]):
        return "not measured"
    if line["metric"] == "mean_tokens":
        return f"{line['b'] / line['a']:.1f} times the tokens" if line["a"] else "more tokens"
    if not (line["low"] > 0 or line["high"] < 0):
        return "no effect shown"
    good = _BETTER.get(line["metric"].removeprefix("second_"), 0) * line["difference"]
    word = ("help" if good > 0 else "hurt") if good else "rise" if line["low"] > 0 else "fall"
    return f"{word}s" if line["p_adjusted"] < _LEVEL else f"may {word}"
