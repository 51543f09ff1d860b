"""Whole commands in free wording, with slots for their types, numbers and directions.

They are model-written, apart from the grammar, and teach the turns of phrase that it lacks.
docs/language.md gives the syntax of wording/lines.txt.
"""

import re
from dataclasses import replace
from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple

from agent.language.meaning import GOLD_AMOUNTS, MAX_COUNT, SECONDS, Clause, Meaning
from agent.language.notation import read_meaning
from agent.language.numerals import spelt
from agent.language.templates import wording
from game_server.minirts.rules import SOLDIERS

_COUNTS = range(2, MAX_COUNT + 1)
_CHOICES = {
    "S": [soldier.name.lower() for soldier in SOLDIERS],
    "B": ["barrack", "blacksmith", "stable", "workshop", "guard_tower"],
    "D": ["north", "east", "south", "west"],
    "N": [str(count) for count in _COUNTS for _ in range(4 if count < 9 else 1)],
    "T": [str(seconds) for seconds in SECONDS[1:] for _ in range(1 + 5 * (seconds % 5 == 0))],
    "G": [str(gold) for gold in GOLD_AMOUNTS],
    "P": ["peasant"],
}
_IN_MEANING = re.compile(r"\b([A-Z]\d?)\b")
_IN_TEXT = re.compile(r"\{([A-Z]\d?)(s?)\}")
_ARTICLE = re.compile(r"\b([Aa])n? (?=\{)")


class Line(NamedTuple):
    meaning: str  # in `notation`, with slots
    text: str


@cache
def written_lines() -> list[Line]:
    source = (files(__package__) / "wording" / "lines.txt").read_text(encoding="utf-8")
    rows = (row for row in source.splitlines() if row and not row.startswith("#"))
    return [Line(*row.split(" | ", 1)) for row in rows]


def fill(line: Line, rng: Random) -> tuple[Meaning, str]:
    """One of the commands for which the line stands. No two slots get the same value."""
    values: dict[str, str] = {}
    for slot in sorted({slot for slot, _ in _IN_TEXT.findall(line.text)}):
        values[slot] = rng.choice([v for v in _CHOICES[slot[0]] if v not in values.values()])
    meaning = read_meaning(_IN_MEANING.sub(lambda slot: values[slot[1]], line.meaning))
    text = _ARTICLE.sub(r"\1§ ", line.text)
    text = _IN_TEXT.sub(lambda slot: _worded(slot[1][0], values[slot[1]], slot[2], rng), text)
    text = re.sub("§(?= [aeio])", "n", text).replace("§", "")
    return tuple(map(_anchors_in_order, meaning)), text


def _worded(kind: str, value: str, plural: str, rng: Random) -> str:
    if kind == "D":
        return value
    if kind == "G":
        return wording().expand(f"gold_{value}", "number", rng.random)
    if kind in "NT":
        return spelt(int(value)) if int(value) < 100 and rng.random() < 0.4 else value
    return wording().expand(value, "many" if plural else "one", rng.random)


def _anchors_in_order(clause: Clause) -> Clause:
    if clause.anchor is None or clause.other_anchor is None:
        return clause
    first, second = sorted((clause.anchor, clause.other_anchor))
    return replace(clause, anchor=first, other_anchor=second)
