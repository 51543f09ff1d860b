"""A trace as arrays indexed [step, unit], and the steps at which conditions are met."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.evaluation.obedience.trace import Point, Trace
from agent.language.meaning import Condition, When
from game_server.minirts.rules import IS_MOBILE, IS_SOLDIER, NOTHING, OrderKind, UnitType

Flags = NDArray[np.bool_]
PerUnit = NDArray[Any]
NEVER = 10_000  # as a step
RAID = 8  # cells from our hall within which an enemy soldier counts as an attack


class Order(NamedTuple):
    step: int
    kind: int
    what: int
    point: Point  # where it sends units or puts a building, or where its target stands
    target: int  # a unit's column, or NOTHING
    units: Flags


class Timeline:
    """Each unit that ever appears has a column."""

    def __init__(self, trace: Trace) -> None:
        rows = trace.units.view(np.ndarray)
        self.ids, first_rows, columns = np.unique(rows["id"], True, True)
        self.trace, self.last, self.home = trace, trace.last, trace.home

        def spread(field: str, absent: float = 0) -> NDArray[Any]:
            values = np.full((self.last + 1, len(self.ids)), absent, rows[field].dtype)
            values[rows["step"], columns] = rows[field]
            return values

        self.x, self.y, self.hp = spread("x", np.nan), spread("y", np.nan), spread("hp")
        self.order, self.making = spread("order", NOTHING), spread("making", NOTHING)
        self.target = spread("target", NOTHING)  # an id
        self.present: Flags = spread("finished")
        self.in_sight: Flags = spread("in_sight") & self.present
        first = rows[first_rows]
        self.type, self.born = first["type"].astype(int), first["step"].astype(int)
        self.own, self.enemy = first["owner"] == 0, first["owner"] == 1
        self.mobile, self.soldier = IS_MOBILE[self.type], IS_SOLDIER[self.type]
        self.known: Flags = np.where(self.mobile, self.in_sight, spread("known"))
        self.new: Flags = self.own & ((first["fresh"] > 0) | (self.born > 0))
        self.just_ordered: Flags = self.own & (first["recent"] > 0) & (self.born == 0)
        self.gone = self.born + np.bincount(columns)  # the first step without the unit
        self.gone[self.gone > self.last] = NEVER
        self.orders = [self._order(*taken) for taken in trace.orders]

    def _order(
        self, step: int, kind: int, what: int, point: Point, target: int, ids: list[int]
    ) -> Order:
        column = NOTHING
        if kind in (OrderKind.ATTACK, OrderKind.GATHER):
            column = self.column(target)
            point = self.position(step, column)
        units = np.zeros(len(self.ids), bool)
        units[self.ids.searchsorted(ids)] = True
        return Order(step, kind, what, point, column, units)

    def column(self, unit_id: int) -> int:
        return int(self.ids.searchsorted(unit_id))

    def position(self, step: int, column: int) -> Point:
        return float(self.x[step, column]), float(self.y[step, column])

    def gaps(self, point: Point, step: int | slice = slice(None)) -> NDArray[Any]:
        """Distances to a point; NaN, which is neither near nor far, for a unit that is absent."""
        return np.asarray(np.hypot(self.x[step] - point[0], self.y[step] - point[1]))

    def of_type(self, unit_type: UnitType | None) -> Flags:
        """Soldiers, for None."""
        return np.asarray(self.soldier if unit_type is None else self.type == unit_type)

    def owned(self, unit_type: UnitType | None) -> NDArray[Any]:
        """At each step, how many finished ones are ours."""
        return np.asarray((self.present & self.own & self.of_type(unit_type)).sum(1))

    def met(self, condition: Condition) -> int:
        """The first step at which a condition on the state holds."""
        seen = self.in_sight & self.enemy
        match condition.kind:
            case When.HAVE:
                return first_step(self.owned(condition.what) >= condition.amount)
            case When.GOLD:
                return first_step(self.trace.moments["gold"] >= condition.amount)
            case When.SEEN if condition.what is not None:
                seen &= self.type == condition.what
            case When.ATTACKED:
                raiding = self.soldier & (self.gaps(self.home) < RAID)
                seen &= raiding | (self.order == OrderKind.ATTACK)
        return first_step(seen.any(1))


def first_step(flags: Any, since: int = 0) -> int:  # noqa: ANN401
    steps = np.flatnonzero(flags[since:])
    return since + int(steps[0]) if len(steps) else NEVER


def first_steps(flags: Flags, since: int) -> PerUnit:
    """`first_step` for each unit."""
    return np.where(flags[since:].any(0), since + flags[since:].argmax(0), NEVER)
