"""A clean row's notes of the probes that passed it over, and why."""

from caresnb.table.rows import Row

# Saved runs hold these reasons, and `confidences` knows them by their very words.
OUT_OF_LESSON = "left out of the starter set to keep the lesson short"
NOT_CHOSEN = "left out, as only some rows were asked"
NOT_ENGLISH = "not in English"
NOT_WRITTEN = "the writer gave no finished text"


def note_declined(item: Row, name: str, reason: str | None) -> None:
    """Record on a clean row why a probe declined it, in place of any earlier note of that probe."""
    notes = [note for note in item.get("declined") or () if not note.startswith(f"{name}:")]
    item["declined"] = notes + ([f"{name}: {reason}"] if reason else [])
