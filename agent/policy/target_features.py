"""Features of what an order could point at, given the units selected for it."""

import numpy as np
from numpy.typing import NDArray

from agent.policy.actions import BLOCK, BLOCKS
from agent.policy.landmarks import (
    FAR,
    MIDDLE,
    Mask,
    Point,
    anchor_point,
    centre_of,
    compiled,
    distance,
    gap_to_others,
    gap_to_structure,
    hall_of,
    home,
    leads,
    position,
)
from agent.policy.writers import Floats
from game_server.minirts.grid import has
from game_server.minirts.observation import Side
from game_server.minirts.rules import DAMAGE, MAP_SIZE, NOTHING
from game_server.minirts.state import MAX_UNITS, Record, Records, Rows

TARGET_FEATURES = 6
PLACE_STATE_FEATURES = 22
PLACE_FEATURES = PLACE_STATE_FEATURES + 5


@compiled
def encode_targets(
    observations: Records, selected: NDArray[np.bool_], sides: NDArray[np.int64]
) -> tuple[NDArray[np.bool_], Floats]:
    """Which units are on the wanted side, and (those units, TARGET_FEATURES)."""
    wanted = np.zeros((len(sides), MAX_UNITS), np.bool_)
    out = np.empty((len(sides) * MAX_UNITS, TARGET_FEATURES), np.float32)
    end = 0
    for row, side in enumerate(sides):
        seen: Record = observations[row]
        group = np.flatnonzero(selected[row])
        centre, start = centre_of(seen, selected[row]), end
        for index in range(seen.unit_count):
            target = seen.units[index]
            if target.side != side:
                continue
            damage = able = engaged = 0.0
            for member in group:
                unit = seen.units[member]
                damage += DAMAGE[unit.type, target.type] / len(group)
                able += (DAMAGE[unit.type, target.type] > 0) / len(group)
                engaged += (unit.target == index) / len(group)
            gap = distance(centre, position(target))
            for column, value in enumerate((gap / 8, 0.0, 0.0, damage / 8, able, engaged)):
                out[end, column] = value
            out[end, 1] = min(max(6.5 - gap, 0.0), 1.0)
            wanted[row, index] = True
            end += 1
        nearest = out[start:end, 0].min()
        for candidate in range(start, end):
            out[candidate, 2] = min(4 * (out[candidate, 0] - nearest), 2.0)
    return wanted, out[:end]


@compiled
def encode_places(
    observations: Records,
    selected: NDArray[np.bool_],
    anchors: NDArray[np.bool_],
    blocks: NDArray[np.int64],
) -> Floats:
    """(observations, places, PLACE_FEATURES) for the cells of each given block.

    With no blocks given, the places are the map's blocks. `anchors` flags the types of
    thing that each row's command places something near or between.
    """
    side, size = (BLOCK, 1) if len(blocks) else (BLOCKS, BLOCK)
    out = np.empty((len(observations), side * side, PLACE_FEATURES), np.float32)
    for row in range(len(observations)):
        seen: Record = observations[row]
        unexplored, centre = leads(seen), centre_of(seen, selected[row])
        anchor = anchor_point(seen, anchors[row])
        top, left = divmod(blocks[row], BLOCKS) if len(blocks) else (0, 0)
        for place in range(side * side):
            x, y = left * BLOCK + place % side * size, top * BLOCK + place // side * size
            _place(seen, unexplored, centre, x, y, size, out[row, place])
            here = (x + (size - 1) / 2, y + (size - 1) / 2)
            _relative(seen, selected[row], centre, anchor, here, out[row, place])
        for column in (
            0,
            1,
            PLACE_STATE_FEATURES,
            PLACE_STATE_FEATURES + 1,
        ):  # how much farther than the nearest such place
            nearest = out[row, :, column].min()
            for place in range(side * side):
                out[row, place, column] = min(out[row, place, column] - nearest, 4.0) / 2
    return out


@compiled
def _relative(
    seen: Record, group: Mask, centre: Point, anchor: Point, here: Point, out: Floats
) -> None:
    to_anchor, to_centre = distance(here, anchor), distance(here, centre)
    values = (
        to_anchor,
        to_centre,
        min(to_anchor, 8.0) / 3,
        min(to_centre, 8.0) / 3,
        min(gap_to_others(seen, group, here), 6.0) / 2,
    )
    for column, value in enumerate(values):
        out[PLACE_STATE_FEATURES + column] = value


@compiled
def _place(
    seen: Record, unexplored: Rows, centre: Point, left: int, top: int, size: int, out: Floats
) -> None:
    explored = water = 0.0
    to_lead = FAR
    for y in range(top, top + size):
        for x in range(left, left + size):
            explored += has(seen.explored, x, y) / size**2
            water += has(seen.water, x, y) / size**2
            if has(unexplored, x, y):
                to_lead = min(to_lead, distance(centre, (float(x), float(y))))
    here, base = (left + (size - 1) / 2, top + (size - 1) / 2), home(seen)
    to_mine = to_enemy = mine_trip = FAR
    for index in range(seen.unit_count):
        unit = seen.units[index]
        if unit.side == Side.MINE:
            gap = distance(here, position(unit))
            to_mine = min(to_mine, gap)
            mine_trip = min(mine_trip, 2 * gap + distance(base, position(unit)))
        elif unit.side == Side.ENEMY:
            to_enemy = min(to_enemy, distance(here, position(unit)))
    hall = hall_of(seen, Side.ENEMY.value)
    to_hall = FAR if hall == NOTHING else distance(here, position(seen.units[hall]))
    east, south = here[0] - base[0], here[1] - base[1]
    values = (
        to_lead,
        mine_trip,
        explored,
        water,
        1.0 * (to_lead < FAR),
        distance(here, centre) / 16,
        min(abs(here[0] - centre[0]) / size, 2.0),
        min(abs(here[1] - centre[1]) / size, 2.0),
        distance(here, base) / 16,
        min(distance(here, base), 8.0) / 3,
        min(max(east, -9.0), 9.0) / 4,
        min(max(south, -9.0), 9.0) / 4,
        min(abs(east), 9.0) / 4,
        min(abs(south), 9.0) / 4,
        (distance(here, (MIDDLE, MIDDLE)) - distance(base, (MIDDLE, MIDDLE))) / 4,
        min(to_hall / size, 4.0),
        to_hall / 16,
        min(to_enemy, 8.0) / 4,
        min(to_mine, 6.0) / 2,
        min(gap_to_structure(seen, here), 3.0),
        2 * here[0] / MAP_SIZE - 1,
        2 * here[1] / MAP_SIZE - 1,
    )
    for column, value in enumerate(values):
        out[column] = value
