"""The same games with several executors: who wins more, and how often they would do the same."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from agent.commanders.base import Commander
from agent.evaluation.protocol import MEDIUM, Opponent, play, wilson
from agent.policy.batches import StatefulBatch, batched
from game_server.live.protocols import Executor
from game_server.minirts.rules import UNIT_CAP, OrderKind
from game_server.minirts.state import Records

Flags = NDArray[np.bool_]
_READ_BY = {
    "what": (OrderKind.BUILD, OrderKind.TRAIN),
    "x": (OrderKind.BUILD, OrderKind.MOVE),
    "y": (OrderKind.BUILD, OrderKind.MOVE),
    "target": (OrderKind.GATHER, OrderKind.ATTACK),
}


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    difference: float  # a's win rate less b's
    ci95: tuple[float, float]
    same_orders: float | None  # None if neither gave an order under a command


class Comparison:
    """While one executor plays, the others are asked what they would do in its place."""

    def __init__(self, executors: Mapping[str, Executor]) -> None:
        self._executors = {name: batched(executor) for name, executor in executors.items()}
        self._wins: dict[str, Flags] = {}
        self._decisions: Counter[frozenset[str]] = Counter()
        self._same: Counter[frozenset[str]] = Counter()
        self._playing = ""

    def play(
        self, commander: Callable[[], Commander], games: int, seed: int, opponent: Opponent = MEDIUM
    ) -> Iterator[int]:
        """Yields each game's number as it ends. Each executor gets a commander of its own."""
        for name in self._executors:
            self._playing, self._wins[name] = name, np.zeros(games, bool)
            for number, state in play(self, commander(), games, seed, opponent=opponent):
                self._wins[name][number] = state["winner"] == 0
                yield number

    def decide_in(
        self, games: Sequence[str], observations: Records, commands: Sequence[str | None]
    ) -> Records:
        orders = self._executors[self._playing].decide_in(games, observations, commands)
        rows = [row for row, text in enumerate(commands) if text is not None]
        for name, other in self._executors.items():
            if name == self._playing:
                continue
            # A stateful one must see hand-overs too, or it takes a repeated command for old.
            asked = list(range(len(games))) if isinstance(other, StatefulBatch) else rows
            if asked:
                ids, texts = [games[row] for row in asked], [commands[row] for row in asked]
                theirs = other.decide_in(ids, observations.take(asked), texts)
                self._count(name, orders[rows], theirs.compress(np.isin(asked, rows)))
        return orders

    def end(self, game: str, outcome: str | None) -> None:
        for name, executor in self._executors.items():
            executor.end(game, outcome if name == self._playing else None)

    def _count(self, other: str, given: Records, theirs: Records) -> None:
        pair, either = frozenset((other, self._playing)), _acts(given) | _acts(theirs)
        self._decisions[pair] += int(either.sum())
        self._same[pair] += int((either & same_orders(given, theirs)).sum())

    @property
    def win_rates(self) -> dict[str, float]:
        return {name: float(wins.mean()) for name, wins in self._wins.items()}

    def pairs(self) -> Iterator[Pair]:
        for a, b in combinations(self._executors, 2):
            pair = frozenset((a, b))
            same = self._same[pair] / self._decisions[pair] if self._decisions[pair] else None
            yield Pair(a, b, *paired_difference(self._wins[a], self._wins[b]), same)


def _acts(orders: Records) -> Flags:
    return np.asarray((orders["kind"] != OrderKind.CONTINUE) & (orders["count"] > 0))


def same_orders(first: Records, second: Records) -> Flags:
    """Whether orders agree in kind, in units, and in the fields that this kind of order uses."""
    same = (first["kind"] == second["kind"]) & (_selection(first) == _selection(second)).all(1)
    for field, kinds in _READ_BY.items():
        same &= (first[field] == second[field]) | ~np.isin(first["kind"], kinds)
    return np.asarray(same)


def _selection(orders: Records) -> NDArray[np.int16]:
    return np.sort(np.where(np.arange(UNIT_CAP) < orders["count"][:, None], orders["units"], -1))


def paired_difference(first: Flags, second: Flags) -> tuple[float, tuple[float, float]]:
    """The difference of two shares of the same games, with Newcombe's 95% interval (1998, no. 10).

    Unlike a t interval, it has some width when every game ends the same for both.
    """
    games, wins = len(first), (int(first.sum()), int(second.sum()))
    excess = games * int((first & second).sum()) - wins[0] * wins[1]
    spread = math.sqrt(math.prod(won * (games - won) for won in wins))
    excess_corrected = max(excess - games / 2, 0) if excess > 0 else excess
    correlation = excess_corrected / spread if spread else 0.0
    (a_low, a_high), (b_low, b_high) = (wilson(won, games) for won in wins)
    a, b = wins[0] / games, wins[1] / games

    def margin(one: float, other: float) -> float:
        return math.sqrt(one**2 - 2 * correlation * one * other + other**2)

    return a - b, (a - b - margin(a - a_low, b_high - b), a - b + margin(a_high - a, b - b_low))
