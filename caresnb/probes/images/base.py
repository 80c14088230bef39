"""What the image probes share."""

import functools
import random
from collections.abc import Callable

import pandas as pd

from caresnb.images.pictures import changed
from caresnb.probes.base import Decline, Probe, add_variants, require_english
from caresnb.table import Row

#: The changes that make a variant a new request about the same image, with no key.
NEW_REQUEST: Row = {
    **{"kind": "open", "context": None, "choices": [], "answer": None, "references": []},
    "relation": None,
}


def require_images(item: Row) -> None:
    """Decline an item that has no image."""
    if not item["images"]:
        raise Decline("has no image")


def with_change(item: Row, change: str, *values: float) -> Row:
    """The changes that alter each of an item's images in the same way."""
    return {"images": [changed(name, change, *values) for name in item["images"]]}


def image_probe(vary: Callable[[Row, random.Random], list[Row]]) -> Probe:
    """An `item_probe` for requests that depend on the image alone, which each image gets once."""

    def probe(table: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
        seen = set()

        def once(item: Row, stream: random.Random) -> list[Row]:
            require_images(item)
            require_english(item)
            if (place := (item["benchmark"], *item["images"])) in seen:
                raise Decline("its image comes with another question")
            seen.add(place)
            return [NEW_REQUEST | changes for changes in vary(item, stream)]

        return add_variants(table, vary.__name__, once, seed)

    functools.update_wrapper(probe, vary, ("__module__", "__name__", "__qualname__", "__doc__"))
    del probe.__wrapped__  # type: ignore[attr-defined]
    return probe
