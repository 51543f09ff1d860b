"""The Boolean algebra of world value functions, and the policy that follows a composed one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.cerlla.expressions import Expression, Not, joined
from agent.cerlla.values import BASIS, MAXIMUM, MINIMUM, WorldValues
from game_server.babyai.rooms import Flags, Integers, Policy, Rooms, deal
from game_server.babyai.tasks import ATTRIBUTES, KINDS, Task

Values = NDArray[np.floating]


def compose(expression: Expression, basis: Values, attributes: Sequence[int]) -> Values:
    """`basis` has a row for each basis task. `attributes` gives each symbol's row."""
    if isinstance(expression, int):
        return np.asarray(basis[attributes[expression]])
    if isinstance(expression, Not):
        negated = compose(expression.operand, basis, attributes)
        return np.asarray(basis[MAXIMUM] + basis[MINIMUM] - negated)
    parts = [compose(operand, basis, attributes) for operand in expression.operands]
    return np.asarray(np.max(parts, axis=0) if expression.either else np.min(parts, axis=0))


def is_wanted(composed: Values, basis: Values) -> Flags:
    """By goal: whether its composed value is nearer the maximum task's than the minimum task's."""
    return np.asarray(2 * composed.max(-1) > basis[MAXIMUM].max(-1) + basis[MINIMUM].max(-1))


@dataclass(frozen=True)
class Skills:
    """The pre-trained values, each attribute's behind a symbol."""

    values: WorldValues
    attributes: tuple[int, ...]  # by symbol

    @classmethod
    def shuffled(cls, values: WorldValues, seed: int) -> "Skills":
        order = np.random.default_rng(seed).permutation(len(ATTRIBUTES))
        return cls(values, tuple(order.tolist()))

    def policy(self, expressions: Sequence[Expression]) -> Policy:
        """Row n of a batch follows expression n, greedily over goals and actions."""
        distinct = list(dict.fromkeys(expressions))
        numbers = np.array([distinct.index(expression) for expression in expressions])

        def act(rooms: Rooms, rows: Integers) -> Integers:
            basis, actions = self.values.of_every_goal(rooms), np.zeros(len(rooms), np.int64)
            for number in np.unique(numbers[rows]):
                own = numbers[rows] == number
                composed = compose(distinct[number], basis[:, own], self.attributes)
                actions[own] = composed.max(axis=1).argmax(axis=1)
            return actions

        return act

    def valued_goals(self) -> Flags:
        """(symbols, kinds): the goals that each symbol's learned values want, over some rooms."""
        rooms = deal(np.random.default_rng(0), np.eye(len(KINDS), dtype=bool).repeat(4, axis=0))
        basis = self.values.of_every_goal(rooms)
        votes = np.array([2 * is_wanted(basis[each], basis) - 1 for each in self.attributes])
        return np.asarray(
            votes.reshape(len(votes), -1) @ np.eye(len(KINDS))[rooms["kinds"].ravel()] > 0
        )

    def true_expression(self, task: Task) -> Expression:
        """For the oracle and for scoring. No parser is shown it."""
        symbols = [(self.attributes.index(each), negated) for each, negated in task.literals]
        return joined(task.either, [Not(s) if negated else s for s, negated in symbols])

    def covers(self, expression: Expression) -> Flags:
        """The kinds of object that satisfy an expression: its truth table, for scoring."""
        return compose(expression, BASIS.astype(float), self.attributes) > 0
