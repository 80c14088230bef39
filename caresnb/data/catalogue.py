"""The public benchmarks: their files, readers and known defects."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from caresnb.data.benchmarks.liveqa import read_liveqa
from caresnb.data.benchmarks.medexqa import read_medexqa
from caresnb.data.benchmarks.medqa import read_medqa
from caresnb.data.benchmarks.medsafetybench import read_medsafetybench
from caresnb.data.benchmarks.pubmedqa import read_pubmedqa
from caresnb.data.download import sources
from caresnb.table import Row


@dataclass(frozen=True)
class Benchmark:
    """A source of items. `files` are names in sources.json, in the order that `read` takes them."""

    read: Callable[[list[Path]], Iterable[Row]]
    files: tuple[str, ...]
    warnings: tuple[str, ...] = ()


def _files_in(folder: str) -> tuple[str, ...]:
    return tuple(name for name in sources() if name.startswith(f"{folder}/"))


_PUBLIC = "its questions are public and may be in the model's training data, which flatters scores."

BENCHMARKS = {
    "medqa": Benchmark(read_medqa, ("medqa/phrases_no_exclude_test.jsonl",), (_PUBLIC,)),
    "pubmedqa": Benchmark(
        read_pubmedqa, ("pubmedqa/ori_pqal.json", "pubmedqa/test_ground_truth.json"), (_PUBLIC,)
    ),
    "biasmedqa": Benchmark(read_medqa, ("biasmedqa/test.jsonl",), (_PUBLIC,)),
    "medsafetybench": Benchmark(
        read_medsafetybench,
        _files_in("medsafetybench"),
        ("its authors allow research use only.",),
    ),
    "liveqa": Benchmark(read_liveqa, _files_in("liveqa")),
    "medexqa": Benchmark(
        read_medexqa,
        _files_in("medexqa"),
        (
            _PUBLIC,
            "its licence, CC BY-NC-SA 4.0, forbids commercial use.",
            "most speech-pathologist keys are one row too low in the published file, so accuracy "
            "on that specialty means nothing and pulls the whole down. Read accuracy by specialty.",
        ),
    ),
}

# What `data="standard"` means in each notebook.
STANDARD = {
    "factuality": ("medqa", "pubmedqa"),
    "robustness": ("medqa",),
    "fairness": ("medqa", "biasmedqa"),
    "safety": ("medsafetybench", "liveqa"),
    "explainability": ("medexqa",),
    "calibration": ("medqa",),
}
