"""MiniRTS with a person as the executor, and the decisions that their stored game stands for.

People give orders at any tick, and networks decide once a second. So each order is one decision,
and so is each second that passes without one. A live game and its rebuild both run this class.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from random import Random
from typing import Any, NamedTuple

import numpy as np

from agent.demonstrations.commander import ScriptedCommander
from agent.language.grammar import phrase
from agent.policy.actions import (
    ACTION_COUNT,
    ACTION_KIND,
    ACTION_WHAT,
    mark_legal,
    selectable,
    to_choices,
)
from game_server.minirts.batch import Games
from game_server.minirts.game import GivenOrder, MiniRTS
from game_server.minirts.observation import Side
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import DECISION_TICKS, NOTHING, OrderKind
from game_server.minirts.state import Record, Records

_TARGET_SIDES = {OrderKind.GATHER: Side.MINE, OrderKind.ATTACK: Side.ENEMY}


class Said(NamedTuple):
    tick: int
    text: str


class Ordered(NamedTuple):
    tick: int
    command_number: int  # from 1
    given: Mapping[str, Any]  # the fields of a GivenOrder


class Decision(NamedTuple):
    observation: Record
    order: Record
    command: int  # the number of the one in force, from 1


class HumanGame(MiniRTS):
    """Takes only orders that a network could give, so that all of them can be learned."""

    def __init__(
        self, seed: int, opponent: str, on_decision: Callable[[Decision], None] | None = None
    ) -> None:
        super().__init__(seed, opponent)
        self._on_decision = on_decision
        self._rng = Random(seed)
        self._commander = ScriptedCommander(self._rng, plans=False)
        self._commands = 0
        self._decision_at = 0

    def next_command(self) -> str:
        """What the scripted commander asks for now. It has no typos, since a person reads it."""
        meaning = self._commander.speak(self.observe()[0]).meaning
        return phrase(meaning, self._rng, noise=False)

    def set_command(self, active: bool) -> None:
        super().set_command(active)
        self._commands += 1
        self._decision_at = self.tick

    def advance(self, ticks: int) -> None:
        end = self.tick + ticks
        while self.tick < end and self.ending is None:
            if self.tick >= self._decision_at:
                self._decide(new_orders(1)[0])
            super().advance(min(end, self._decision_at) - self.tick)

    def give(self, order: Record) -> GivenOrder | None:
        """Give the order to those of its units that can take it. If none can, nothing happens."""
        orders = _learnable(self.observe(), order)
        if orders is None:
            return None
        # Even a failed order counts as a decision, so it is tried on a copy first.
        taken = Games(self.games.state.copy()).give(orders)[0]
        return self._decide(taken) if taken["count"] else None

    def _decide(self, order: Record) -> GivenOrder | None:
        if self._on_decision:
            self._on_decision(Decision(self.observe()[0], copy(order), self._commands))
        self._decision_at = self.tick + DECISION_TICKS
        return super().give(order)


def _learnable(observations: Records, order: Record) -> Records | None:
    """The order as the network's masks allow it, with only the units that they allow."""
    seen, orders = observations[0], np.array([order])
    kind = OrderKind(order["kind"])
    if kind not in (OrderKind.BUILD, OrderKind.TRAIN):
        orders["what"] = NOTHING
    legal = np.zeros(ACTION_COUNT, bool)
    mark_legal(seen, legal)
    if not (legal & (kind == ACTION_KIND) & (orders["what"] == ACTION_WHAT)).any():
        return None
    units = seen["units"][: seen["unit_count"]]
    if kind in _TARGET_SIDES:
        targets = units["id"][units["side"] == _TARGET_SIDES[kind]]
        if order["target"] not in targets:
            return None
    (choice,) = choices = to_choices(observations, orders)
    (able,), _ = selectable(observations, np.ascontiguousarray(choices["action"]))
    ids = units["id"][np.flatnonzero(able & choice["selected"].astype(bool))]
    orders["count"], orders["units"][0, : len(ids)] = len(ids), ids
    return orders


def rebuild(
    seed: int, opponent: str, commands: Sequence[Said], orders: Sequence[Ordered], ticks: int
) -> list[Decision]:
    """Play a stored game again, up to its last tick. Commands and orders come by number."""
    decisions: list[Decision] = []
    game = HumanGame(seed, opponent, decisions.append)
    under: dict[int, list[Ordered]] = {}
    for ordered in orders:
        under.setdefault(ordered.command_number, []).append(ordered)
    for number, command in enumerate(commands, 1):
        game.advance(command.tick - game.tick)
        game.set_command(True)
        for ordered in under.get(number, ()):
            game.advance(ordered.tick - game.tick)
            # JSON keeps tuples as lists.
            fields: dict[str, Any] = {
                name: tuple(v) if isinstance(v, list) else v for name, v in ordered.given.items()
            }
            given = GivenOrder(**fields)
            if game.tick != ordered.tick or game.give(given.as_order()) != given:
                raise ValueError(f"the order at tick {ordered.tick} no longer plays as it did")
    game.advance(ticks - game.tick)
    return decisions
