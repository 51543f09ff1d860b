"""Landmarks read off an observation, for the network's features and the scripted executor."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.language import meaning
from game_server.compiler import Compiler
from game_server.minirts import state
from game_server.minirts.maps import HALL_MARGINS
from game_server.minirts.observation import Side
from game_server.minirts.rules import CHORES, IS_MOBILE, MAP_SIZE, NOTHING, OrderKind, UnitType
from game_server.minirts.state import Record, Rows

_MODULES = (
    *("landmarks", "writers", "actions", "parts", "contexts"),
    *("features", "part_features", "target_features"),
)
compiled = Compiler(
    *state.compiled.sources,
    Path(meaning.__file__),
    *(Path(__file__).with_stem(m) for m in _MODULES),
)

Point = tuple[float, float]
Mask = NDArray[np.bool_]  # one flag for each unit of an observation

MIDDLE = (MAP_SIZE - 1) / 2
FAR = 40.0  # the distance to something that is not there


@compiled
def position(unit: Record) -> Point:
    return np.float64(unit.x), np.float64(unit.y)


@compiled
def distance(a: Point, b: Point) -> float:
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2)


@compiled
def hall_of(seen: Record, side: int) -> int:
    """The index of a side's oldest known hall, or NOTHING."""
    for index in range(seen.unit_count):
        if seen.units[index].type == UnitType.TOWN_HALL and seen.units[index].side == side:
            return index
    return NOTHING


@compiled
def home(seen: Record) -> Point:
    hall = hall_of(seen, Side.OWN.value)
    return (MIDDLE, MIDDLE) if hall == NOTHING else position(seen.units[hall])


@compiled
def centre_of(seen: Record, group: Mask) -> Point:
    x = y = 0.0
    size = 0
    for index in range(min(len(group), seen.unit_count)):
        if group[index]:
            x, y, size = x + seen.units[index].x, y + seen.units[index].y, size + 1
    return (x / size, y / size) if size else home(seen)


@compiled
def holder(unit: Record) -> int:
    """The part of the command that is directing a unit, or NOTHING."""
    free = unit.ordered == OrderKind.CONTINUE or unit.ordered == OrderKind.BUILD
    return NOTHING if free or unit.part == CHORES or not IS_MOBILE[unit.type] else int(unit.part)


@compiled
def manned_mine(seen: Record, part: int) -> int:
    """The index of the mine that the plan's other parts have manned, or else of the busiest."""
    miners = np.zeros(seen.unit_count, np.int64)
    for index in range(seen.unit_count):
        unit = seen.units[index]
        if unit.side == Side.OWN and unit.order == OrderKind.GATHER and unit.target != NOTHING:
            miners[unit.target] += 100 if NOTHING != holder(unit) != part else 1
    return int(miners.argmax()) if miners.any() else NOTHING


@compiled
def anchor_point(seen: Record, anchors: NDArray[np.bool_]) -> Point:
    """Midway between the own things of the flagged types. Home stands for one that is missing."""
    x = y = 0.0
    for unit_type in np.flatnonzero(anchors):
        point = _point_of(seen, int(unit_type))
        x, y = x + point[0] / anchors.sum(), y + point[1] / anchors.sum()
    return (x, y) if anchors.any() else home(seen)


@compiled
def _point_of(seen: Record, unit_type: int) -> Point:
    """The middle of a type of unit, or the building or mine of a type that is nearest home."""
    group, nearest, least = np.zeros(seen.unit_count, np.bool_), home(seen), FAR
    for index in range(seen.unit_count):
        unit = seen.units[index]
        group[index] = unit.type == unit_type and unit.side != Side.ENEMY
        if group[index] and distance(position(unit), home(seen)) < least:
            nearest, least = position(unit), distance(position(unit), home(seen))
    return centre_of(seen, group) if IS_MOBILE[unit_type] else nearest


@compiled
def gap_to_others(seen: Record, group: Mask, point: Point) -> float:
    """The distance to the nearest spot where an own unit outside the group is or is heading."""
    gap = FAR
    for index in range(min(len(group), seen.unit_count)):
        unit = seen.units[index]
        if unit.side == Side.OWN and IS_MOBILE[unit.type] and not group[index]:
            gap = min(gap, distance(point, (float(unit.goal_x), float(unit.goal_y))))
    return gap


@compiled
def gap_to_structure(seen: Record, point: Point) -> float:
    """The distance to the nearest building, mine or own building site."""
    gap = FAR
    for index in range(seen.unit_count):
        unit = seen.units[index]
        if not IS_MOBILE[unit.type] or (unit.order == OrderKind.BUILD and unit.side == Side.OWN):
            gap = min(gap, distance(point, (float(unit.goal_x), float(unit.goal_y))))
    return gap


@compiled
def leads(seen: Record) -> Rows:
    """Unexplored cells where the map recipe could have put the enemy hall, else all unexplored."""
    rows = np.zeros(MAP_SIZE, np.uint32)
    if hall_of(seen, Side.ENEMY.value) == NOTHING:
        near, far = HALL_MARGINS
        last = MAP_SIZE - 1
        x, y = home(seen)
        for margin in range(near, far + 1):
            for along in range(near, last - near + 1):
                if min(y, last - y) <= far:
                    rows[last - margin if y < MIDDLE else margin] |= 1 << along
                if min(x, last - x) <= far:
                    rows[along] |= 1 << (last - margin if x < MIDDLE else margin)
    for row in range(MAP_SIZE):
        rows[row] &= ~seen.explored[row]
    if not rows.any():
        for row in range(MAP_SIZE):
            rows[row] = ~seen.explored[row]
    return rows
