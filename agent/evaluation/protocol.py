"""The paper's games: an executor under a commander, against a scripted opponent."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import compress

import numpy as np
from scipy.stats import binomtest

from agent.commanders.base import Commander, Texts, by_rule, instruct
from agent.commanders.paper import Insight, as_seen, build_order, enemy_of
from agent.commanders.registry import commander_named
from agent.policy.batches import BatchExecutor, batched, game_ids
from game_server.live.protocols import Executor
from game_server.minirts.batch import Games, new_game
from game_server.minirts.frames import TYPE_NAMES
from game_server.minirts.game import OUTCOMES
from game_server.minirts.players import Player, parse_player
from game_server.minirts.raids import BANDS
from game_server.minirts.rules import MAX_DECISIONS, NOTHING, UnitType
from game_server.minirts.state import Record, Records, Script, join

GAMES_AT_ONCE = 400
BUILD_TEST_STEPS = 30
_TYPELESS = (Script.IDLE, Script.STRONG)


@dataclass(frozen=True)
class Opponent:
    player: Player
    in_turn: bool  # it has each soldier type in turn

    @classmethod
    def named(cls, name: str) -> "Opponent":
        """As `parse_player`, but with no type after its name it follows the paper's protocol."""
        player = parse_player(name)
        return cls(player, ":" not in name and player.script not in _TYPELESS)

    def game(self, seed: int, number: int) -> Records:
        soldier = self.player.soldier
        if self.in_turn:
            raids = self.player.script == Script.RAID
            soldier = list(BANDS)[number % len(BANDS)] if raids else enemy_of(number)
        return new_game(seed + number, Player(self.player.script, soldier))

    def insight(self, seed: int) -> Insight:
        if self.player.script in _TYPELESS:
            return as_seen
        soldier = cache(lambda number: self.game(seed, number)["players"]["soldier"][0, 1])
        return lambda seen, number: UnitType(soldier(number))

    def commander(self, name: str, seed: int, games_seed: int | None = None) -> Commander:
        """The Oracles know the enemy's type in any game, and the expert reads a raid's briefing.

        `games_seed` is what `game` is given, where that is not `seed`.
        """
        briefed = self.player.script == Script.RAID
        insight = self.insight(seed if games_seed is None else games_seed)
        return commander_named(name, seed, insight=insight, briefed=briefed)


MEDIUM = Opponent(Player(Script.MEDIUM, NOTHING), in_turn=True)


@dataclass(frozen=True)
class WinRate:
    games: int
    wins: int
    win_rate: float
    ci95: tuple[float, float]  # Wilson's interval
    by_enemy: dict[str, float]  # by its soldier type, where it keeps to one


def play(
    executor: Executor | BatchExecutor,
    commander: Commander,
    games: int,
    seed: int,
    decisions: int = MAX_DECISIONS,
    opponent: Opponent = MEDIUM,
) -> Iterator[tuple[int, Record]]:
    """Each game's number and last state, as it ends. Game n has the seed `seed` + n."""
    player, ids = batched(executor), game_ids(games)
    for first in range(0, games, GAMES_AT_ONCE):
        numbers = list(range(first, min(first + GAMES_AT_ONCE, games)))
        batch = Games(join([opponent.game(seed, n) for n in numbers]))
        texts: Texts = [None] * len(numbers)
        for decision in range(1, decisions + 1):
            texts = instruct(batch, commander, numbers, texts)
            batch.give(player.decide_in([ids[n] for n in numbers], batch.observe(), texts))
            batch.advance()
            over = batch.ended | (decision == decisions)
            if over.any():
                for row in np.flatnonzero(over):
                    outcome = OUTCOMES[int(batch.state["winner"][row])]
                    player.end(ids[numbers[row]], outcome if batch.ended[row] else None)
                    yield numbers[row], batch.state[row]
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
    results: dict[int, list[bool]] = {}
    for _, state in endings:
        enemy = state["players"][1]
        soldier = NOTHING if enemy["script"] in _TYPELESS else int(enemy["soldier"])
        results.setdefault(soldier, []).append(bool(state["winner"] == 0))
    games, wins = sum(map(len, results.values())), sum(map(sum, results.values()))
    soldiers = sorted(results.keys() - {NOTHING})
    by_enemy = {TYPE_NAMES[soldier]: float(np.mean(results[soldier])) for soldier in soldiers}
    return WinRate(games, wins, wins / games, wilson(wins, games), by_enemy)


def build_success(executor: Executor, soldier: UnitType, games: int, seed: int) -> float:
    """The share of games in which the executor owns such a soldier at step 30 (Table 2)."""
    successes = 0
    for _, state in play(executor, by_rule(build_order(soldier)), games, seed, BUILD_TEST_STEPS):
        units = state["units"][: state["unit_count"]]
        successes += bool(((units["owner"] == 0) & (units["type"] == soldier)).any())
    return successes / games
