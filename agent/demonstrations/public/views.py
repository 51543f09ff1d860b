"""A frame's units and map in our terms."""

import math
from enum import IntEnum

import numpy as np

from agent.demonstrations.public.frames import Frame, Unit
from game_server.minirts.observation import Side
from game_server.minirts.rules import (
    MAP_SIZE,
    MAX_HP,
    NOTHING,
    UNIT_CAP,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import MAX_UNITS, Record, Rows

# By the dataset's code. Codes 12 and 13 are buildings that the original never uses.
# Its order codes are the same as ours.
TYPES = {
    code: int(UnitType[name.upper()])
    for code, name in (
        *enumerate(("mine", "peasant", "spearman", "swordman", "cavalry", "dragon", "archer")),
        *enumerate(("catapult", "barrack", "blacksmith", "stable", "workshop"), 7),
        *enumerate(("guard_tower", "town_hall"), 14),
    )
}
WATER = 4
COUNTER_RANGE = 2**24  # an id is its player times this, plus a count of the units made so far

AIMED = {OrderKind.GATHER: Side.MINE, OrderKind.ATTACK: Side.ENEMY}  # and at which side
MAKING = (OrderKind.BUILD, OrderKind.TRAIN)
HEADING = (OrderKind.BUILD, OrderKind.MOVE)

_MAX_HP: list[int] = MAX_HP.tolist()


class Visibility(IntEnum):
    VISIBLE = 0
    EXPLORED = 1
    UNEXPLORED = 2


def nearest_cell(coordinate: float) -> int:
    return min(max(math.floor(coordinate + 0.5), 0), MAP_SIZE - 1)


class View:
    """The units in the engine's order: own, then enemies, then mines, each oldest first."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        lists = (frame.my_units, frame.enemy_units or [], frame.resource_units or [])
        self.units: dict[int, tuple[Side, Unit]] = {
            unit.unit_id: (side, unit)
            for side, units in zip(Side, lists, strict=True)
            for unit in sorted(units, key=lambda unit: unit.unit_id % COUNTER_RANGE)
        }
        # The files' own indices can be wrong in a raw dump, so only ids are followed.
        self.index_of = {unit_id: index for index, unit_id in enumerate(self.units)}

    @property
    def fits(self) -> bool:
        """Whether our rules could have led here."""
        return (
            len(self.frame.my_units) <= UNIT_CAP
            and len(self.units) <= MAX_UNITS
            and all(unit.unit_type in TYPES for _, unit in self.units.values())
        )

    def side_of(self, unit_id: int) -> Side | None:
        return self.units[unit_id][0] if unit_id in self.units else None

    def describe(self, seen: Record, ordered: dict[int, int]) -> None:
        """Fill in what the frame alone tells. A unit's id is its index in the observation."""
        frame = self.frame
        visibility = np.frombuffer(bytes(frame.map.visibility), np.uint8)
        explored = visibility < Visibility.UNEXPLORED.value
        seen["visible"] = _rows(visibility == Visibility.VISIBLE.value)
        seen["explored"] = _rows(explored)
        seen["water"] = _rows(
            explored & (np.frombuffer(bytes(frame.map.terrain), np.uint8) == WATER)
        )
        seen["tick"], seen["gold"] = frame.time, max(frame.resource, 0)
        seen["unit_count"] = len(self.units)
        seen["units"][: len(self.units)] = [
            self._entry(side, unit, ordered.get(unit.unit_id, OrderKind.CONTINUE))
            for side, unit in self.units.values()
        ]

    def _entry(self, side: Side, unit: Unit, ordered: int) -> tuple[float, ...]:
        """The fields of a KNOWN_UNIT."""
        unit_type, own = TYPES[unit.unit_type], side == Side.OWN
        x, y = nearest_cell(unit.x), nearest_cell(unit.y)
        visible = own or self.frame.map.visibility[y * MAP_SIZE + x] == Visibility.VISIBLE
        order, target, making = OrderKind.IDLE.value, NOTHING, NOTHING
        if visible and (running := unit.current_cmd) and running.cmd_type != OrderKind.CONTINUE:
            order = running.cmd_type
            if order in AIMED:
                target = self.index_of.get(running.target_id, NOTHING)
            if own and order in MAKING:
                making = TYPES.get(running.target_type, NOTHING)
            if own and order in HEADING:
                x, y = nearest_cell(running.target_x), nearest_cell(running.target_y)
        full = _MAX_HP[unit_type]
        hp = -(-255 * min(max(round(unit.hp * full), 0), full) // full)
        index = self.index_of[unit.unit_id]
        return (
            *(unit.x, unit.y, index, hp, side, unit_type),
            *(order, target, making, x, y, ordered, visible),
            *(0, 0, 0, 0),  # the dataset knows nothing of parts
        )


def _rows(cells: np.typing.NDArray[np.bool_]) -> Rows:
    return np.packbits(cells, bitorder="little").view("<u4")
