"""A meaning written out, for labelling texts.

Parts are joined by " + ", each a verb and the fields of `Clause` that it sets. A condition is its
kind, then its type and its amount where it has them:
"train what=spearman + attack start=have:spearman:5 until=time:30".
"""

from collections.abc import Callable
from typing import Any

from agent.language.meaning import Clause, Condition, Meaning, Place, Verb, When, Who
from game_server.minirts.rules import UnitType


def read_meaning(notation: str) -> Meaning:
    return tuple(map(_clause, notation.split(" + ")))


def _clause(notation: str) -> Clause:
    verb, *settings = notation.split()
    pairs = (setting.split("=") for setting in settings)
    return Clause(Verb[verb.upper()], **{name: _FIELDS[name](value) for name, value in pairs})


def _type(name: str) -> UnitType:
    return UnitType[name.upper()]


def _condition(notation: str) -> Condition:
    kind, *details = notation.split(":")
    amount = int(details.pop()) if details and details[-1].isdigit() else 0
    return Condition(When[kind.upper()], _type(details[0]) if details else None, amount)


_FIELDS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("what", "who_type", "spared", "anchor", "other_anchor"), _type),
    **dict.fromkeys(("count", "spared_count"), int),
    **dict.fromkeys(("start", "until"), _condition),
    "who": lambda name: Who[name.upper()],
    "place": lambda name: Place[name.upper()],
    "total": lambda flag: bool(int(flag)),
}
