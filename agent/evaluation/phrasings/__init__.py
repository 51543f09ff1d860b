"""Sets of model-written phrasings, composed apart from the grammar. No executor is trained on them.

A line holds a family, a meaning in `agent.language.notation`, and a text.
"""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agent.language.meaning import Meaning
from agent.language.notation import read_meaning

SETS = ("diagnostic", "final", "plans_diagnostic", "plans_final")


class Phrasing(NamedTuple):
    family: str
    meaning: Meaning
    text: str


def read_phrasings(name: str) -> Iterator[Phrasing]:
    with (Path(__file__).parent / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            yield Phrasing(row["family"], read_meaning(row["meaning"]), row["text"])
