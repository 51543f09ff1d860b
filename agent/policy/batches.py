"""Batches of named games, played without a clock by an executor of either protocol."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from agent.policy.errors import ExecutorError
from game_server.live.listening import NOTHING_ASKED, in_force_after
from game_server.live.protocols import Answer, Executor, Listener, Stateful
from game_server.minirts.orders import new_orders
from game_server.minirts.state import Records

Texts = Sequence[str | None]


@runtime_checkable
class BatchExecutor(Protocol):
    """An executor that is told which game each row is."""

    def decide_in(self, games: Sequence[str], observations: Records, commands: Texts) -> Records:
        """A game starts when it is first named. A text that differs from its last is new."""

    def end(self, game: str, outcome: str | None) -> None: ...


def game_ids(count: int) -> list[str]:
    """New ones, since a service may still remember those of an earlier run."""
    run = secrets.token_hex(6)
    return [f"{run}-{number}" for number in range(count)]


def batched(executor: Executor | BatchExecutor) -> BatchExecutor:
    if isinstance(executor, BatchExecutor):
        return executor
    return StatefulBatch(executor) if isinstance(executor, Stateful) else _Stateless(executor)


@dataclass(frozen=True)
class _Stateless:
    executor: Executor

    def decide_in(self, games: Sequence[str], observations: Records, commands: Texts) -> Records:
        return self.executor.decide(observations, commands)

    def end(self, game: str, outcome: str | None) -> None:
        """It keeps nothing of a game."""


@dataclass
class _Game:
    listener: Listener
    executor: Executor
    commands: int = 0
    said: str | None = None  # by the commander
    in_force: str | None = None  # as the listener passed it on


class StatefulBatch:
    """A call that fails ends the run, since an outage must not be scored as disobedience."""

    def __init__(self, executor: Stateful) -> None:
        self._executor = executor
        self._games: dict[str, _Game] = {}

    def hear(
        self, games: Sequence[str], observations: Records, commands: Texts
    ) -> list[tuple[Answer, bool]]:
        """Give each game a new command. Returns its answer, and whether other words now rule."""
        started = [self._started(game) for game in games]

        def hear_one(row: int) -> tuple[Answer, bool]:
            game, text = started[row], commands[row]
            game.commands, game.said = game.commands + 1, text
            if text is None:
                game.in_force = None
                return Answer(), True
            answer = game.listener.hear(observations[row : row + 1], text, game.commands)
            if answer.failure:
                raise ExecutorError(answer.failure)
            words = in_force_after(answer, game.in_force)
            game.in_force = game.in_force if words is None else words
            return answer, words is not None

        with ThreadPoolExecutor(getattr(self._executor, "parallel", 1)) as threads:
            return list(threads.map(hear_one, range(len(games))))

    def decide_in(self, games: Sequence[str], observations: Records, commands: Texts) -> Records:
        started = [self._started(game) for game in games]
        if new := [row for row, game in enumerate(started) if commands[row] != game.said]:
            for row in new:
                # The engine has dropped the old command's counters, so that one cannot go on.
                started[row].in_force = NOTHING_ASKED
            self.hear([games[r] for r in new], observations.take(new), [commands[r] for r in new])
        rows_of: defaultdict[int, list[int]] = defaultdict(list)
        for row, game in enumerate(started):
            rows_of[id(game.executor)].append(row)
        orders = new_orders(len(games))
        for rows in rows_of.values():
            texts = [started[row].in_force for row in rows]
            orders[rows] = started[rows[0]].executor.decide(observations.take(rows), texts)
        return orders

    def end(self, game: str, outcome: str | None) -> None:
        if ended := self._games.pop(game, None):
            ended.listener.end(outcome)

    def _started(self, game: str) -> _Game:
        if game not in self._games:
            self._games[game] = _Game(*self._executor.start(game))
        return self._games[game]
