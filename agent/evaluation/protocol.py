"""The paper's games: an executor under a commander, against Medium of each soldier type in turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.stats import binomtest

from agent.commanders.base import Commander, Texts, by_rule, instruct
from agent.commanders.paper import build_order, enemy_of
from game_server.live.protocols import Executor
from game_server.minirts.batch import Games, new_game
from game_server.minirts.frames import TYPE_NAMES
from game_server.minirts.players import Player
from game_server.minirts.rules import MAX_DECISIONS, UnitType
from game_server.minirts.state import Record, Script, join

GAMES_AT_ONCE = 400
BUILD_TEST_STEPS = 30


@dataclass(frozen=True)
class WinRate:
    games: int
    wins: int
    win_rate: float
    ci95: tuple[float, float]  # Wilson's interval
    by_enemy: dict[str, float]


def play(
    executor: Executor, commander: Commander, games: int, seed: int, decisions: int = MAX_DECISIONS
) -> Iterator[tuple[int, Record]]:
    """Each game's number and last state, as it ends. Game n has the seed `seed` + n."""
    for first in range(0, games, GAMES_AT_ONCE):
        numbers = list(range(first, min(first + GAMES_AT_ONCE, games)))
        batch = Games(
            join([new_game(seed + n, Player(Script.MEDIUM, enemy_of(n))) for n in numbers])
        )
        texts: Texts = [None] * len(numbers)
        for decision in range(1, decisions + 1):
            texts = instruct(batch, commander, numbers, texts)
            batch.give(executor.decide(batch.observe(), texts))
            batch.advance()
            over = batch.ended | (decision == decisions)
            if over.any():
                yield from ((numbers[row], batch.state[row]) for row in np.flatnonzero(over))
                numbers, texts = list(compress(numbers, ~over)), list(compress(texts, ~over))
                batch = Games(batch.state.compress(~over))
            if not numbers:
                break


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    interval = binomtest(successes, trials).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)


def win_rate(endings: Iterator[tuple[int, Record]]) -> WinRate:
    """A time-out is not a win."""
    results: dict[UnitType, list[bool]] = {}
    for number, state in endings:
        results.setdefault(enemy_of(number), []).append(bool(state["winner"] == 0))
    games, wins = sum(map(len, results.values())), sum(map(sum, results.values()))
    by_enemy = {TYPE_NAMES[enemy]: float(np.mean(results[enemy])) for enemy in sorted(results)}
    return WinRate(games, wins, wins / games, wilson(wins, games), by_enemy)


def build_success(executor: Executor, soldier: UnitType, games: int, seed: int) -> float:
    """The share of games in which the executor owns such a soldier at step 30 (Table 2)."""
    successes = 0
    for _, state in play(executor, by_rule(build_order(soldier)), games, seed, BUILD_TEST_STEPS):
        units = state["units"][: state["unit_count"]]
        successes += bool(((units["owner"] == 0) & (units["type"] == soldier)).any())
    return successes / games
