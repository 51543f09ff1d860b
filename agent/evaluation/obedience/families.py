"""The commands of each family: worded by the grammar, or read from a set of phrasings."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from agent.language.meaning import Clause, Meaning, Place, Verb, Who
from agent.language.random_clauses import random_clause
from agent.language.random_plans import random_meaning
from game_server.minirts.rules import UnitType

PHRASINGS = Path(__file__).parent.parent / "phrasings"
VERBS = {
    "train": (Verb.TRAIN,),
    "build": (Verb.BUILD,),
    "mine": (Verb.MINE,),
    "scout": (Verb.SCOUT,),
    "move": (Verb.MOVE,),
    "attack": (Verb.ATTACK,),
    "defend": (Verb.DEFEND,),
    "retreat": (Verb.RETREAT,),
    "stop": (Verb.STOP,),
    "negation": (Verb.NO_ATTACK, Verb.NO_MAKE, Verb.TRAIN_OTHER),
}
FAMILIES = (*VERBS, "two_part")
CHAT = "chat"  # asks for nothing, so it is reported apart
_FIELDS: dict[str, Any] = {"what": UnitType, "who": Who, "who_type": UnitType, "place": Place}


class Phrasing(NamedTuple):
    family: str
    meaning: Meaning
    text: str


def draw_meaning(family: str, rng: Random, owned: Sequence[UnitType]) -> Meaning:
    while True:
        if family == "two_part":
            meaning = random_meaning(rng, owned)
        else:
            meaning = (random_clause(rng, owned, rng.choice(VERBS.get(family, (Verb.CHAT,)))),)
        vague = any(c.verb == Verb.MOVE and c.place > Place.CENTRE for c in meaning)
        if not vague and len(meaning) == 1 + (family == "two_part"):
            return meaning


def read_phrasings(name: str) -> Iterator[Phrasing]:
    """A model-written set, composed apart from the grammar. No executor is trained on it."""
    with (PHRASINGS / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            clauses = tuple(map(_clause, row["meaning"].split(" + ")))
            yield Phrasing(row["family"], clauses, row["text"])


def _clause(notation: str) -> Clause:
    """From "train what=archer count=3"."""
    verb, *settings = notation.split()
    fields: dict[str, Any] = {
        name: _FIELDS[name][value.upper()] if name in _FIELDS else int(value)
        for name, value in (setting.split("=") for setting in settings)
    }
    return Clause(Verb[verb.upper()], **fields)
