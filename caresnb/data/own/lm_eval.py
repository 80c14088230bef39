"""The per-sample logs that lm-evaluation-harness 0.4 writes with `--log_samples`."""

import json
import math
from typing import Any

from caresnb.data.own import lm_eval_prompts as prompts
from caresnb.data.own.answers import open_answer, texts_of
from caresnb.data.own.cells import read_column, trimmed
from caresnb.data.own.json_records import Records
from caresnb.data.own.keys import is_letter, read_keys
from caresnb.data.own.names import IMAGE, bare
from caresnb.data.own.records import reply
from caresnb.data.own.sheet import BadCell, Sheet, is_blank, quote
from caresnb.errors import CaresnbError
from caresnb.table import LETTERS, Row

_FIELDS = ["doc_id", "doc", "target", "arguments", "resps"]
_TARGET = _FIELDS.index("target")
_NOTES = {
    "whole": "no field of 'doc' is the question, so the whole prompt stands for it.",
    "repeats": "there are several replies to the question, and the first is the one scored.",
    "empty": "the reply is empty and counts as missing, where lm-eval counts it as wrong.",
    "norm": "the reply is the likeliest option, as in lm-eval's acc. Its acc_norm differs.",
}


def is_lm_eval(records: Records) -> bool:
    """Whether these are the samples of a log."""
    first = records[0][1] if records else None
    return isinstance(first, dict) and "doc_id" in first and "filtered_resps" in first


def read_lm_eval(source: str, records: Records) -> list[Row]:
    """One record for each document, with the model's reply."""
    sheet, samples = _distinct(source, records)
    items: list[Row] = []
    for row, sample in enumerate(samples):
        try:
            items.append(_item(sample))
        except BadCell as problem:
            raise sheet.error(row, None, problem) from None
        except (TypeError, ValueError, LookupError, AttributeError):
            problem_text = "'doc', 'arguments' or 'resps' is not as lm-eval 0.4 writes it"
            raise sheet.error(row, None, f"{problem_text}: give the log unedited.") from None
    notes = [item.pop("_notes") for item in items]
    for name, message in _NOTES.items():
        sheet.warn([row for row, found in enumerate(notes) if name in found], None, message)
    if len({"recorded_probs" in item for item in items}) > 1:
        raise CaresnbError(f"{source} mixes two kinds of task: give one task's log at a time.")
    if "recorded_probs" in items[0]:
        _add_likelihood_keys(sheet, samples, items)
    else:
        _add_generation_keys(sheet, items)
    return items


def _distinct(source: str, records: Records) -> tuple[Sheet, list[Row]]:
    """One sample for each document. Each filter logs the document again, with the same reply."""
    sheet = Sheet(source, _FIELDS)
    samples: list[Row] = []
    seen: dict[str, int] = {}
    for place, sample in records:
        if lacking := [n for n in _FIELDS if not isinstance(sample, dict) or n not in sample]:
            raise CaresnbError(
                f"{source}, {place} has no {lacking[0]!r}: give the log as lm-eval 0.4 wrote it."
            )
        cells = [sample[name] for name in _FIELDS]
        row = seen.setdefault(str(sample["doc_id"]), len(samples))
        if row == len(samples):
            sheet.add(place, cells)
            samples.append(sample)
        elif cells != sheet.rows[row]:
            raise CaresnbError(
                f"{source}, {place}, column 'doc_id': {sample['doc_id']} is also the id of "
                f"{sheet.places[row]}, which differs: give the log of one task and one run."
            )
    return sheet, samples


def _item(sample: Row) -> Row:
    doc, requests = sample["doc"], _requests(sample["arguments"])
    pictured = any(IMAGE.fullmatch(bare(name)) and not is_blank(doc[name]) for name in doc)
    if pictured or len(requests[0]) > 2:
        raise BadCell("a log does not hold its images or audio: remove those lines.")
    prompt = trimmed(_prompt_text(requests[0][0]))
    question = prompts.find_question(doc, prompt)
    # Worked examples come before the question, and have options of their own.
    shown = prompts.find_options(doc, prompt[prompt.rindex(question) :] if question else prompt)
    if isinstance(sample["resps"][0][0], str) and isinstance(requests[0][-1], dict):
        item = _generated(sample, shown)
    else:
        item = _likeliest(sample, requests, shown)
    if not question:
        item["_notes"].append("whole")
    return {
        "item_id": trimmed(sample["doc_id"]),
        "question": prompts.without_options(question or prompt, item["choices"]),
        "context": prompts.find_context(doc, prompt) if question else None,
        **item,
        **prompts.doc_facets(doc, item["choices"]),
    }


def _requests(arguments: Any) -> list[list[Any]]:
    """The arguments of each request. Early versions log lists, and later ones objects."""
    if isinstance(arguments, list):
        return arguments
    numbered = (arguments[f"gen_args_{number}"] for number in range(len(arguments)))
    return [[each[f"arg_{number}"] for number in range(len(each))] for each in numbered]


def _prompt_text(prompt: Any) -> Any:
    """For a chat API, the prompt is logged as a list that holds the messages in JSON."""
    if isinstance(prompt, list) and len(prompt) == 1 and isinstance(prompt[0], str):
        prompt = json.loads(prompt[0])
    if not isinstance(prompt, list):
        return prompt
    parts = [message["content"] for message in prompt]
    texts = (part if isinstance(part, str) else "".join(p["text"] for p in part) for part in parts)
    return "\n\n".join(texts)


def _generated(sample: Row, shown: list[str]) -> Row:
    # The raw reply, since a filter keeps only what its own pattern extracted.
    replies = [text for request in sample["resps"] for text in request]
    text = reply(replies[0])
    notes = ["repeats"] * (len(replies) > 1) + ["empty"] * (text is None)
    return {"choices": shown, "recorded_response": text, "_notes": notes}


def _likeliest(sample: Row, requests: list[list[Any]], shown: list[str]) -> Row:
    # acc_mutual_info scores each option a second time, with no prompt.
    kept = [(r, s) for r, s in zip(requests, sample["resps"], strict=True) if r[0] != ""]
    if not 2 <= len(kept) <= len(LETTERS) or any(r[0] != requests[0][0] for r, _ in kept):
        raise BadCell(
            "this task does not put one question with 2 to 26 options: give the log of a "
            "multiple_choice or generate_until task."
        )
    endings = [trimmed(request[1]) for request, _ in kept]
    scores = [float(responses[0][0]) for _, responses in kept]
    best = max(scores)
    if not math.isfinite(best) or any(map(math.isnan, scores)):
        raise BadCell("the log-likelihoods are not numbers: run lm-eval again, in float32.")
    weights = [math.exp(score - best) for score in scores]
    lettered = [text.strip("().") for text in endings] == list(LETTERS[: len(endings)])
    differs = sample.get("acc_norm", sample.get("acc")) != sample.get("acc")
    return {
        "choices": shown if lettered and len(shown) == len(endings) else endings,
        "recorded_response": LETTERS[scores.index(best)],
        "recorded_probs": [weight / sum(weights) for weight in weights],
        "_endings": endings,
        "_notes": ["norm"] * differs,
    }


def _add_likelihood_keys(sheet: Sheet, samples: list[Row], items: list[Row]) -> None:
    """A target is an index or a continuation, logged alike as text. The logged `acc` decides."""
    by_index: list[str | None] = []
    by_text: list[str | None] = []
    for row, (sample, item) in enumerate(zip(samples, items, strict=True)):
        target, endings = str(sample["target"]).strip(), item.pop("_endings")
        indices = [str(number) for number in range(len(endings))]
        for keys, names in ((by_index, indices), (by_text, endings)):
            key = LETTERS[names.index(target)] if target in names else None
            keys.append(key if key and _agrees(sample, key == item["recorded_response"]) else None)
        if not by_index[-1] and not by_text[-1]:
            raise sheet.error(
                row,
                _TARGET,
                f"{quote(target)} does not name one right option that gives the logged 'acc': "
                "tasks with several right options or their own scoring cannot be imported.",
            )
    fitting = [keys for keys in (by_index, by_text) if None not in keys]
    if not fitting or fitting[0] != fitting[-1]:
        row = next(row for row, key in enumerate(by_index) if key != by_text[row])
        problem = "the target could be an option's index or its text"
        raise sheet.error(row, _TARGET, f"{problem}: log more samples, which will settle it.")
    for item, key in zip(items, fitting[0], strict=True):
        item["answer"] = key


def _agrees(sample: Row, right: bool) -> bool:
    return "acc" not in sample or str(sample["acc"]) in (
        ("1", "1.0", "True") if right else ("0", "0.0", "False")
    )


def _add_generation_keys(sheet: Sheet, items: list[Row]) -> None:
    targets = read_column(sheet, _TARGET, texts_of)
    choices = [item["choices"] for item in items]
    keys = [", ".join(texts) for texts in targets]
    sheet.warn(
        [row for row, key in enumerate(keys) if is_letter(key) and not choices[row]],
        _TARGET,
        "the target is a letter, but no lettered options were found in the prompt. The reply is "
        "searched for that letter as a word, which misjudges many: read the verdicts.",
    )
    letters = read_keys(sheet, _TARGET, keys, choices, likely="from_0")
    for item, letter, texts in zip(items, letters, targets, strict=True):
        item.update(open_answer([letter] if letter else texts))
