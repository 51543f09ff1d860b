"""The games that a design asks of everyone, the scenario of each, and the time they take."""

import hashlib
from typing import NamedTuple

from webapp.games.spec import NO_OPPONENT
from webapp.storage.states import GameKind
from webapp.study.design import Design

# Planning figures in minutes, not measurements.
TUTORIAL_MINUTES = 3.0
DEMONSTRATION_MINUTES = 5.0
RANKING_MINUTES = 1.0
QUESTION_MINUTES = 0.25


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
        for number in range(1, _rounds(design, kind) + 1)
    ]


def place(design: Design, slot: Slot) -> int:
    """Among the games of its kind, from 0."""
    assert slot.round
    return ((slot.position or 1) - 1) * _rounds(design, slot.kind) + slot.round - 1


def scenario(design: Design, slot: Slot, attempt: int) -> Scenario:
    """Tied to the slot, so balanced orders bring each executor to each scenario equally often.

    `attempt` counts interruptions: a game offered again gets a map that the player has not seen.
    """
    key = f"{design.seed} {slot.kind} {slot.position} {slot.round} {attempt}"
    seed = int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]) >> 1
    if not design.game.has_opponents:
        return Scenario(seed, NO_OPPONENT)
    return Scenario(seed, design.opponents[place(design, slot) % len(design.opponents)])


def minutes_for(design: Design, played: set[Slot], ranked: bool) -> float:
    """The time still needed by someone who has finished the games in `played`."""

    def left(kind: GameKind) -> int:
        return len(set(slots(design, kind)) - played)

    game = design.game.minutes[design.pace]
    return (
        TUTORIAL_MINUTES * left(GameKind.TUTORIAL)
        + game * (left(GameKind.PRACTICE) + left(GameKind.SCORED))
        + DEMONSTRATION_MINUTES * left(GameKind.DEMONSTRATION)
        + RANKING_MINUTES * (not ranked)
        + QUESTION_MINUTES * len(design.questions)
    )


def expected_minutes(design: Design) -> float:
    return minutes_for(design, set(), ranked=False)


def _rounds(design: Design, kind: GameKind) -> int:
    return design.scored_games if kind == GameKind.SCORED else design.practice_games
