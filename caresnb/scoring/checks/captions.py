"""A caption's medical components, each set against what is known of its image."""

from caresnb.images.components import mentions
from caresnb.scoring.reading.plain_text import plain
from caresnb.table import Row

CAPTIONED = ("components", "component_verdicts")


def check_caption(row: Row) -> Row:
    """What a `caption` reply affirms: each `confirmed`, `hallucinated` or `unverifiable`."""
    if row["probe"] != "caption":
        return {}
    known = dict.fromkeys(row.get("image_lacks") or (), "hallucinated")
    known |= dict.fromkeys(row.get("image_shows") or (), "confirmed")
    named = mentions(plain(row["response"]))[0]
    return {
        "components": named,
        "component_verdicts": [known.get(n, "unverifiable") for n in named],
    }
