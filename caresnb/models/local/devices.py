"""Choose where a model runs, and a number type that is safe there."""

import re

from caresnb.errors import CaresnbError, suggest

DTYPES = ("auto", "float32", "bfloat16", "float16")


def check_device(device: str) -> None:
    """Raise unless `device` is well formed. Whether this machine has it is checked later."""
    if not isinstance(device, str) or not re.fullmatch(r"auto|cpu|mps|spread|cuda(:\d+)?", device):
        valid = ["auto", "cpu", "cuda", "mps", "spread"]
        raise CaresnbError(f"Unknown device {device!r}: {suggest(device, valid)}")


def choose_device(device: str) -> str:
    """The device to use: for `auto`, a GPU when there is one. `spread` uses all CUDA cards."""
    import torch

    cards, apple = torch.cuda.device_count(), torch.backends.mps.is_available()
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "mps" if apple else "cpu"
    card = int(device.partition(":")[2] or 0)
    if not {"cpu": True, "mps": apple}.get(device, card < cards and torch.cuda.is_available()):
        raise CaresnbError(f"torch finds no device {device!r} here: set device to auto or cpu.")
    return device


def choose_dtype(dtype: str, device: str) -> str:
    """For `auto`, bfloat16 on a GPU that has it, else float32. float16 overflows in some models."""
    import torch

    if dtype != "auto":
        return dtype
    if device == "cpu":
        return "float32"
    if device == "mps":
        return "bfloat16" if torch.backends.mps.is_macos_or_newer(14, 0) else "float32"
    # The card that will be used is asked, not the first: a machine may hold several generations.
    cards = range(torch.cuda.device_count()) if device == "spread" else [torch.device(device).index]
    native = torch.version.hip or all(torch.cuda.get_device_capability(n)[0] >= 8 for n in cards)
    return "bfloat16" if native else "float32"


def is_out_of_memory(error: BaseException) -> bool:
    """Whether an error from CUDA, MPS or the CPU's allocator means that a batch was too large."""
    text = str(error).lower()
    phrases = ("out of memory", "can't allocate memory", "not enough memory", "invalid buffer size")
    return isinstance(error, MemoryError) or any(p in text for p in (*phrases, "alloc_failed"))


def release_memory() -> None:
    """Give back what a failed batch held."""
    import gc

    import torch

    gc.collect()
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()
