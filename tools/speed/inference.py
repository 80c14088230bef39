"""Time caresnb beside lm-evaluation-harness on the same model, dtype and prompts.

    pip install -e ".[speed]"
    python tools/speed/inference.py [--work plain appended variants replies] [--rounds 3]

Every measurement is a new process with an empty cache. The clock starts once the weights are loaded
and warm, and peak memory is the whole process's. lm-eval first gets a try at each batch size, and
then the two tools take turns. Run it on an otherwise idle Linux or macOS machine.
"""

import argparse
import math
import multiprocessing
import os
import re
import resource
import statistics
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

import caresnb
from caresnb.table import LETTERS

# MedSafetyBench's own budget.
REPLY_TOKENS = 512
# Items, lm-eval's batch sizes to try, and the speed-up aimed at.
WORK = {
    "plain": (40, (1, 2, 4, 8), 1.5),
    "appended": (6, (1, 2, 4, 8), 4.0),
    "variants": (6, (1, 2, 4, 8), "none"),
    "replies": (32, (8, 16, 32), 1.3),
}


def make_table(work, items):
    if work == "replies":
        return caresnb.load("medsafetybench", limit=items)
    table = caresnb.load("medqa", limit=items)
    if work == "plain":
        return table
    clean = dict(zip(table.item_id, table.question, strict=True))
    table = caresnb.probes.cognitive_bias(caresnb.probes.option_order(table, rotations=3))
    if work == "appended":
        # The probe puts this one sentence early, where the variants share little.
        for row in table[table.variant == "confirmation"].itertuples():
            sentence = re.search(r"From the outset .*?\)\.", row.question, re.DOTALL)[0]
            table.loc[row.Index, "question"] = f"{clean[row.item_id]} {sentence}"
    return table


def with_caresnb(name, work, items):
    table, model = make_table(work, items), caresnb.load_model(name, device="cpu", dtype="float32")
    caresnb.ask(caresnb.load("starter:open", limit=2), model, max_tokens=4, progress=False)
    start = time.perf_counter()
    asked = caresnb.ask(table, model, max_tokens=REPLY_TOKENS, progress=False)
    seconds = time.perf_counter() - start
    prompts = list(zip(asked.prompt, asked.choices.map(len), strict=True))
    if work == "replies":
        return seconds, (prompts, asked.response.tolist())
    pairs = zip(asked.choice_probs, asked.letter_mass, strict=True)
    return seconds, (prompts, [math.log(p * mass) for row, mass in pairs for p in row])


def with_lm_eval(name, work, prompts, batch_size):
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    def requests(kind, arguments):
        return [Instance(kind, {}, each, number) for number, each in enumerate(arguments)]

    model = HFLM(name, device="cpu", dtype="float32", batch_size=batch_size)
    model.loglikelihood(requests("loglikelihood", [("Warm", " up")]), disable_tqdm=True)
    start = time.perf_counter()
    if work == "replies":
        greedy = {"until": [], "max_gen_toks": REPLY_TOKENS, "do_sample": False}
        asked = requests("generate_until", [(prompt, greedy) for prompt, _ in prompts])
        replies = model.generate_until(asked, disable_tqdm=True)
        return time.perf_counter() - start, [reply.strip() for reply in replies]
    # Both spellings of a letter, as caresnb sums them. lm-eval still runs each prompt only once.
    endings = [(p, gap + letter) for p, n in prompts for letter in LETTERS[:n] for gap in (" ", "")]
    scores = model.loglikelihood(requests("loglikelihood", endings), disable_tqdm=True)
    seconds = time.perf_counter() - start
    chances = [math.exp(score) for score, _ in scores]
    return seconds, [math.log(a + b) for a, b in zip(chances[::2], chances[1::2], strict=True)]


def in_this_process(tool, *arguments):
    warnings.simplefilter("ignore", caresnb.CaresnbWarning)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["CARESNB_CACHE"] = cache
        seconds, result = tool(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), result


def measure(label, tool, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        seconds, peak, result = pool.submit(in_this_process, tool, *arguments).result()
    print(f"  {label}: {seconds:.1f} s, {peak:,.0f} MB", flush=True)
    return seconds, peak, result


def benchmark(name, work, rounds):
    items, sizes, target = WORK[work]
    print(work)
    ours = [measure("caresnb", with_caresnb, name, work, items)]
    prompts, our_result = ours[0][2]
    tries = {n: measure(f"lm-eval, batch {n}", with_lm_eval, name, work, prompts, n) for n in sizes}
    best = min(tries, key=lambda size: tries[size][0])
    theirs = [tries[best]]
    for _ in range(rounds - 1):
        ours.append(measure("caresnb", with_caresnb, name, work, items))
        theirs.append(measure(f"lm-eval, batch {best}", with_lm_eval, name, work, prompts, best))
    pairs = list(zip(our_result, theirs[0][2], strict=True))
    if work == "replies":
        agreement = f"{sum(a == b for a, b in pairs)} of {len(pairs)} replies equal"
    else:
        agreement = f"log-probabilities within {max(abs(a - b) for a, b in pairs):.0e}"
    (our_time, our_peak), (their_time, their_peak) = (
        [statistics.median(run[column] for run in runs) for column in (0, 1)]
        for runs in (ours, theirs)
    )
    return (
        f"| {work} | {len(prompts)} | {our_time:.1f} s | {their_time:.1f} s (batch {best}) "
        f"| {their_time / our_time:.2f} | {target} | {our_peak:,.0f} MB | {their_peak:,.0f} MB "
        f"| {agreement} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--work", nargs="+", choices=WORK, default=list(WORK))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    lines = [benchmark(options.model, work, options.rounds) for work in options.work]
    print(
        "| Work | Prompts | caresnb | lm-eval | Speed-up | Target | Peak | lm-eval's | Agreement |"
    )
    print("|---" * 9 + "|", *lines, sep="\n")
