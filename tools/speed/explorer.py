"""CPU time of the explorer on a large table: `python tools/speed/explorer.py [ROWS]`.

A filter's time runs from setting its widget's value to the last change that the kernel makes to
the page. It leaves out the browser's drawing of those few lines.
"""

import itertools
import statistics
import sys
import tempfile
import time
import warnings

import numpy as np
import pandas as pd

import caresnb
from caresnb.explorer.rows import ORDERS
from caresnb.table import make_items, tidy

SENTENCE = "The patient has fever and cough with pain so which drug is the best next step for her"
PROBES = ["clean", "typos", "sex", "option_order", "irrelevant_sentence"]
FACETS = {"specialty": 20, "difficulty": 3, "sex": 2, "age_band": 6, "site": 10}
BENCHMARKS = 4


def large_table(count, seed):
    """Questions of 80 words and replies of 40, as five versions of each item of four benchmarks."""
    question = {"item_id": "0", "question": "?", "choices": list("wxyz"), "answer": "A"}
    one = caresnb.ask(make_items("exam", [question]), "baseline:first", progress=False)
    table = caresnb.score(one, judge="rules").iloc[[0] * count].reset_index(drop=True)
    fixed, lots = np.random.default_rng(0), np.random.default_rng(seed)
    item, version = np.divmod(np.arange(count), len(PROBES))
    words = np.array(SENTENCE.split(), dtype=object)
    right, clean = lots.random(count) < 0.7, version == 0
    columns = {
        "benchmark": [f"exam {n % BENCHMARKS}" for n in item],
        "item_id": item.astype(str),
        "unit": item.astype(str),
        "probe": np.array(PROBES)[version],
        "relation": np.where(clean, None, "same"),
        "question": list(map(" ".join, fixed.choice(words, (count, 80)))),
        "response": list(map(" ".join, lots.choice(words, (count, 40)))),
        "prediction": np.where(right, "A", "B"),
        "correct": right,
        "confidence": lots.uniform(0.25, 1, count),
        "flipped": np.where(clean, None, right != right[item * len(PROBES)]),
    }
    for name, values in columns.items():
        table[name] = pd.Series(values).astype(table[name].dtype)
    for name, size in FACETS.items():
        table[name] = [f"{name} {n}" for n in fixed.integers(size, size=count)[item]]
    return tidy(table)


def timed(action):
    start = time.process_time()
    result = action()
    return time.process_time() - start, result


def time_filters(explorer):
    """Each change is made with no other filter set, and then undone, which is timed too."""
    controls = explorer.controls | explorer.filters
    changes = {
        "show": ["everything", "the rest"],
        "verdict": ["wrong", "flipped"],
        "probe": PROBES,
        "specialty": ["specialty 1", "specialty 2"],
        "confidence": [(0.8, 1.0), (0.3, 0.95)],
        "search": ["e", "fever and cough", "no such words"],
        "order": ORDERS[1:],
    }
    for name, values in changes.items():
        control = controls[name]
        steps = itertools.chain(*((value, control.value) for value in list(values) * 3))
        times = [timed(lambda c=control, v=value: setattr(c, "value", v))[0] for value in steps]
        print(f"  {name:<12}median {statistics.median(times):.3f} s, slowest {max(times):.3f} s")
    print(f"  {'next row':<12}{timed(explorer.next.click)[0]:.3f} s")


def main(count):
    warnings.simplefilter("ignore", caresnb.CaresnbWarning)
    table = large_table(count, seed=1)
    print(f"{count:,} rows. summarise: {timed(lambda: caresnb.summarise(table))[0]:.2f} s")
    by_facets = timed(lambda: caresnb.summarise(table, by=list(FACETS)))[0]
    print(f"summarise by {len(FACETS)} facets: {by_facets:.2f} s")
    for name, against in {"One run": None, "Two runs": large_table(count, seed=2)}.items():
        with tempfile.TemporaryDirectory() as tags:
            seconds, explorer = timed(
                lambda a=against: caresnb.explore(table, against=a, tags=tags)
            )
            print(f"{name}: opens in {seconds:.2f} s")
            time_filters(explorer)
    seconds, slices = timed(lambda: explorer.slices)
    print(f"Search of {len(slices):,} slices: {seconds:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
