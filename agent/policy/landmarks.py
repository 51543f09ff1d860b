"""Landmarks read off an observation, for the network's features and the scripted executor."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from game_server.compiler import Compiler
from game_server.minirts import state
from game_server.minirts.maps import HALL_MARGINS
from game_server.minirts.observation import Side
from game_server.minirts.rules import IS_MOBILE, MAP_SIZE, NOTHING, OrderKind, UnitType
from game_server.minirts.state import Record, Rows

_MODULES = ("landmarks", "features", "target_features", "actions")
compiled = Compiler(*state.compiled.sources, *(Path(__file__).with_stem(m) for m in _MODULES))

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
