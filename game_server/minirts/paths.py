"""Path-finding: the cell that a unit heads for on its way to a goal."""

import math

import numpy as np

from game_server.minirts.grid import NEIGHBOURS, cell, gap_squared, squared
from game_server.minirts.rules import (
    COLLISION_DISTANCE,
    IS_MOBILE,
    MAP_SIZE,
    NOTHING,
    OrderKind,
    UnitType,
)
from game_server.minirts.scratch import GROUPS, MAX_PATH, MAX_REACH, others_near, take_slot
from game_server.minirts.state import Record, compiled

SAMPLE_SPACING = 0.1
TOUCH_SQUARED = np.float32(COLLISION_DISTANCE**2)
STILL_BLOCKS, BUSY_BLOCKS = MAX_REACH, 2  # how near a body must be to block its cell
LOOK_AHEAD = 8  # path cells considered as a waypoint


@compiled
def plan_waypoint(game: Record, scratch: Record, slot: int) -> int:
    """A cell number, or NOTHING to head straight for the goal. Unexplored cells count as land."""
    unit = game.units[slot]
    if _line_is_clear(game, scratch, slot, unit.goal_x, unit.goal_y):
        return NOTHING

    _mark_blocked(game, scratch, slot)
    length = _flood(scratch, unit)
    x, y = cell(unit.x), cell(unit.y)
    farthest = max(length - LOOK_AHEAD, 0)
    for remaining in range(length - 1, farthest - 1, -1):
        x, y = _next_cell(scratch, remaining, x, y, unit)
        scratch.path[remaining, 0], scratch.path[remaining, 1] = x, y
    for remaining in range(farthest, length):
        x, y = scratch.path[remaining, 0], scratch.path[remaining, 1]
        if remaining == length - 1 or _line_is_clear(game, scratch, slot, float(x), float(y)):
            return int(y * MAP_SIZE + x)
    return NOTHING


@compiled
def _known_water(game: Record, unit: Record, y: int) -> int:
    """One row of the water that this unit knows it must avoid."""
    walks = unit.type != UnitType.DRAGON
    return int(walks * (game.water[y] & game.players[unit.owner].explored[y]))


@compiled
def _mark_blocked(game: Record, scratch: Record, slot: int) -> None:
    unit = game.units[slot]
    x, y = cell(unit.x), cell(unit.y)
    for row in range(MAP_SIZE):
        scratch.blocked[row] = _known_water(game, unit, row)
    for group in range(GROUPS):
        near = others_near(scratch, group, slot, x, y, STILL_BLOCKS)
        while near:
            other, near = take_slot(group, near)
            body = game.units[other]
            # A wall of still bodies must be seen whole, or a unit dithers between its two ends.
            still = (body.order == OrderKind.IDLE) | (not IS_MOBILE[body.type])
            blocks = gap_squared(unit, body) < (STILL_BLOCKS**2 if still else BUSY_BLOCKS**2)
            scratch.blocked[cell(body.y)] |= int(blocks) << cell(body.x)
    scratch.blocked[y] &= ~(1 << x)


@compiled
def _flood(scratch: Record, unit: Record) -> int:
    """Fill waves[n] with the cells within n steps of the goal; return the unit's n, or 0."""
    waves = scratch.waves
    for y in range(MAP_SIZE):
        waves[0, y + 1] = 0
    waves[0, cell(unit.goal_y) + 1] = 1 << cell(unit.goal_x)
    unit_x, unit_y = cell(unit.x), cell(unit.y)
    for steps in range(MAX_PATH - 1):
        if (waves[steps, unit_y + 1] >> unit_x) & 1:
            return steps
        # No row depends on another's result, and all stay 32 bits, so many are done at once.
        grew = np.uint32(0)
        for y in range(MAP_SIZE):
            row = waves[steps, y + 1]
            beside = (row << 1) | (row >> 1) | waves[steps, y] | waves[steps, y + 2]
            added = np.uint32(beside & ~(scratch.blocked[y] | row))
            waves[steps + 1, y + 1] = row | added
            grew = np.uint32(grew | added)
        if not grew:
            break
    return 0


@compiled.inline
def _next_cell(scratch: Record, wave: int, x: int, y: int, unit: Record) -> tuple[int, int]:
    """The neighbour in this wave that is nearest the goal."""
    best_x, best_y, best_gap = x, y, np.inf
    for dx, dy in NEIGHBOURS:
        # Shifted left first, so that the columns beyond both edges read as empty.
        in_wave = ((np.int64(scratch.waves[wave, y + dy + 1]) << 1) >> (x + dx + 1)) & 1
        gap = squared(x + dx - unit.goal_x, y + dy - unit.goal_y)
        if (in_wave == 1) & (gap < best_gap):
            best_x, best_y, best_gap = x + dx, y + dy, gap
    return best_x, best_y


@compiled
def _line_is_clear(game: Record, scratch: Record, slot: int, to_x: float, to_y: float) -> bool:
    """Whether the line's first sample in each cell between its ends avoids water and bodies."""
    unit = game.units[slot]
    length = math.sqrt(squared(to_x - unit.x, to_y - unit.y))
    if length < SAMPLE_SPACING:
        return True
    dx, dy = (to_x - unit.x) / length, (to_y - unit.y) / length

    # Whole numbers are kept as floats here, since each sample would wait for their conversions.
    here_x, here_y, sample = np.floor(unit.x + 0.5), np.floor(unit.y + 0.5), 0.0
    end = (cell(to_x), cell(to_y))
    # Samples taken for each cell crossed along an axis; huge when the line runs across that axis.
    rate_x = 1 / (SAMPLE_SPACING * max(abs(dx), 1e-9))
    rate_y = 1 / (SAMPLE_SPACING * max(abs(dy), 1e-9))
    sign_x, sign_y = math.copysign(1, dx), math.copysign(1, dy)
    while True:
        leaves_x = ((here_x - unit.x) * sign_x + 0.5) * rate_x
        leaves_y = ((here_y - unit.y) * sign_y + 0.5) * rate_y
        last_inside = np.floor(leaves_x if leaves_x < leaves_y else leaves_y)
        sample = (sample if sample > last_inside else last_inside) + 1
        x, y = unit.x + dx * sample * SAMPLE_SPACING, unit.y + dy * sample * SAMPLE_SPACING
        here_x, here_y = np.floor(x + 0.5), np.floor(y + 0.5)
        column, row = int(here_x), int(here_y)
        if (column, row) == end or sample * SAMPLE_SPACING > length:
            return True
        if (_known_water(game, unit, row) >> column) & 1:
            return False
        for group in range(GROUPS):
            near = others_near(scratch, group, slot, column, row, 1)
            while near:
                other, near = take_slot(group, near)
                if _touches(unit, game.units[other], x, y):
                    return False


@compiled
def _touches(unit: Record, body: Record, x: float, y: float) -> bool:
    """Whether the unit would touch a body from this point. Replays rely on this exact rounding."""
    east = np.float32(body.x - unit.x) - np.float32(x - unit.x)
    south = np.float32(body.y - unit.y) - np.float32(y - unit.y)
    return bool(east * east + south * south < TOUCH_SQUARED)
