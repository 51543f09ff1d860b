"""Scoring on instructions that are not in the training set. Both files are model-written."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agent.cerlla.composition import compose
from agent.cerlla.expressions import parse
from agent.cerlla.values import BASIS
from game_server.babyai.rooms import Flags
from game_server.babyai.tasks import ATTRIBUTES


class Case(NamedTuple):
    instruction: str
    wanted: Flags | None  # None if the game cannot satisfy it


def cases(name: str) -> list[Case]:
    """`name` is "development" or "test"."""
    path = Path(__file__).with_name(f"{name}_instructions.tsv")
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [Case(row["instruction"], _wanted(row["meaning"])) for row in rows]


def _wanted(meaning: str) -> Flags | None:
    if not meaning:
        return None
    expression = parse(
        re.sub("[a-z]+", lambda name: f"Symbol_{ATTRIBUTES.index(name[0])}", meaning)
    )
    if expression is None:
        raise ValueError(f"not an expression: {meaning}")
    return compose(expression, BASIS.astype(float), range(len(ATTRIBUTES))) > 0


def score(accepts: Callable[[str], Flags | None], name: str) -> dict[str, float]:
    """`accepts` gives the kinds that an executor would pick up, or None if it abstains."""
    read = [(accepts(instruction), wanted) for instruction, wanted in cases(name)]
    possible = [(given, wanted) for given, wanted in read if wanted is not None]
    answered = [bool((given == wanted).all()) for given, wanted in possible if given is not None]
    guessed = sum(given is not None for given, wanted in read if wanted is None)
    return {
        "possible": len(possible),
        "exact": sum(answered),
        "abstained": len(possible) - len(answered),
        "wrong": answered.count(False),
        "impossible": len(read) - len(possible),
        "guessed": guessed,
        "exact_rate": sum(answered) / len(possible),
        "wrong_rate": (answered.count(False) + guessed) / len(read),
    }
