"""CPU time and peak memory of reading a user's file: `python tools/speed/own_files.py [ROWS ...]`.

Each file is read in a fresh process. Memory is the rise in its peak beyond the imports, on Linux.
"""

import csv
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import openpyxl

HEADER = ["id", "question", "A", "B", "C", "D", "answer", "specialty", "response"]
SENTENCE = "the patient has fever and cough with pain which drug is the best next step for her"
WORDS = SENTENCE.split()


def rows(count):
    generator = random.Random(0)

    def text(words):
        return " ".join(generator.choices(WORDS, k=words))

    for number in range(count):
        options = [f"{text(4)} {place}" for place in range(4)]
        yield [f"q{number}", text(80) + "?", *options, generator.choice("ABCD"), text(1), text(30)]


def write(path, count):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(HEADER)
        for row in rows(count):
            sheet.append(row)
        book.save(path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([HEADER, *rows(count)])
        else:
            file.writelines(
                json.dumps(dict(zip(HEADER, r, strict=True))) + "\n" for r in rows(count)
            )


def peak_megabytes():
    # getrusage would start from the peak of the process that wrote the file.
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def measure(path):
    from caresnb.data.own import read_own

    memory, start = peak_megabytes(), time.process_time()
    items = read_own(path)
    seconds, size = time.process_time() - start, path.stat().st_size / 1e6
    print(
        f"| {path.suffix} | {len(items):,} | {size:.1f} | {seconds:.1f} "
        f"| {peak_megabytes() - memory:.0f} |"
    )


def main(counts):
    print(
        "| Format | Rows | File (MB) | CPU (s) | Peak memory (MB) |\n" + "|---" * 5 + "|",
        flush=True,
    )
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("csv", "xlsx", "jsonl"):
            for count in counts:
                write(path := Path(folder) / f"questions.{suffix}", count)
                subprocess.run([sys.executable, __file__, "--read", path], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--read"]:
        measure(Path(sys.argv[2]))
    else:
        main([int(count) for count in sys.argv[1:]] or [10_000, 100_000])
