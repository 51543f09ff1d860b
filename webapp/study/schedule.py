"""The games that a design asks of everyone, and the scenario of each."""

import hashlib
from typing import NamedTuple

from webapp.games.spec import NO_OPPONENT
from webapp.storage.states import GameKind
from webapp.study.design import Design


class Slot(NamedTuple):
    """A game's place in the schedule. It names no executor: the participant's order does."""

    kind: GameKind
    position: int | None = None
    round: int | None = None


class Scenario(NamedTuple):
    seed: int
    opponent: str


def slots(design: Design, kind: GameKind) -> list[Slot]:
    if kind == GameKind.TUTORIAL:
        return [Slot(kind)] if design.tutorial else []
    if kind == GameKind.DEMONSTRATION:
        return [Slot(kind, None, number + 1) for number in range(design.demonstration_games)]
    return [
        Slot(kind, position, number)
        for position in range(1, len(design.executors) + 1)
        for number in range(1, rounds(design, kind) + 1)
    ]


def place(design: Design, slot: Slot) -> int:
    """Among the games of its kind, from 0."""
    assert slot.round
    return ((slot.position or 1) - 1) * rounds(design, slot.kind) + slot.round - 1


def scenario(design: Design, slot: Slot, attempt: int) -> Scenario:
    """Tied to the slot, so balanced orders bring each executor to each scenario equally often.

    `attempt` counts interruptions: a game offered again gets a map that the player has not seen.
    """
    key = f"{design.seed} {slot.kind} {slot.position} {slot.round} {attempt}"
    seed = int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]) >> 1
    if not design.game.has_opponents:
        return Scenario(seed, NO_OPPONENT)
    opponents = list(design.opponents)
    if slot.kind == GameKind.DEMONSTRATION:  # where a script commands, and nobody reads a briefing
        unbriefed = [name for name in opponents if not design.game.briefs(name)]
        opponents = unbriefed or [design.game.default_opponent]
    return Scenario(seed, opponents[place(design, slot) % len(opponents)])


def opponents_met(design: Design, kind: GameKind) -> list[str]:
    """One for each planned game of a kind."""
    return [scenario(design, slot, 0).opponent for slot in slots(design, kind)]


def rounds(design: Design, kind: GameKind) -> int:
    """How many games of a kind each executor gets."""
    return design.scored_games if kind == GameKind.SCORED else design.practice_games
