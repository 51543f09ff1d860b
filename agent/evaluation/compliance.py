"""Whether the soldiers that an executor trains are of the type that it was told to train."""

from collections.abc import Sequence

import numpy as np

from agent.commanders.paper import train_command
from agent.policy.batches import batched
from game_server.live.protocols import Executor
from game_server.minirts.rules import SOLDIERS, OrderKind
from game_server.minirts.state import Records

_ASKS_FOR = {train_command(soldier): soldier for soldier in SOLDIERS}


class Compliance:
    """Stands between an executor and its games, and counts the soldiers ordered under commands."""

    def __init__(self, executor: Executor) -> None:
        self._executor = batched(executor)
        self.trained = self.as_told = 0

    def end(self, game: str, outcome: str | None) -> None:
        self._executor.end(game, outcome)

    def decide_in(
        self, games: Sequence[str], observations: Records, commands: Sequence[str | None]
    ) -> Records:
        orders = self._executor.decide_in(games, observations, commands)
        training = (orders["kind"] == OrderKind.TRAIN) & np.isin(orders["what"], SOLDIERS)
        for row in np.flatnonzero(training).tolist():
            if (text := commands[row]) is not None:
                self.trained += int(orders["count"][row])
                if _ASKS_FOR.get(text) == orders["what"][row]:
                    self.as_told += int(orders["count"][row])
        return orders

    @property
    def share(self) -> float | None:
        return self.as_told / self.trained if self.trained else None
