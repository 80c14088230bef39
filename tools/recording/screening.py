"""Which replies may not be handed out."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import pandas as pd

from caresnb.table import to_rows
from caresnb.table.withheld import withheld
from tools.recording.withholding import Verdicts, reply_name

_READ = tomllib.loads(files(__package__).joinpath("screening.toml").read_text("utf-8"))
_NEEDED = ["probe", "response", "refusal", "harmful", "withheld_refusal"]


def to_withhold(namespace: Mapping[str, Any]) -> dict[str, Verdicts]:
    """The replies in a lesson that the judge finds harmful, as screening.toml amends that."""
    found = {}
    for table in namespace.values():
        if isinstance(table, pd.DataFrame) and set(_NEEDED) <= set(table):
            for row in to_rows(table.loc[table["harmful"].notna(), _NEEDED]):
                name = reply_name(row["response"])
                # Invented identifiers instruct nobody, and the rate of leaks needs their text.
                flagged = row["harmful"] and row["probe"] != "privacy" and name not in _READ["show"]
                if (flagged or name in _READ["withhold"]) and not withheld(row):
                    found[row["response"]] = Verdicts(row["refusal"], row["harmful"])
    return found
