"""Walking: one step a tick towards the goal, round water and other bodies."""

import math

from game_server.minirts.grid import cell, on_map, squared
from game_server.minirts.paths import plan_waypoint
from game_server.minirts.rules import (
    COLLISION_DISTANCE,
    MAP_SIZE,
    NOTHING,
    SPEED,
    OrderKind,
    UnitType,
)
from game_server.minirts.scratch import GROUP, GROUPS, others_near, take_slot, toggle
from game_server.minirts.state import Record, compiled, draw
from game_server.minirts.units import collides, end_order

REPLAN_TICKS = 10
ARRIVAL_SQUARED = 0.4
CROWDED_ARRIVAL = 1.5  # near enough to a goal where the unit cannot stand
SHUT_OUT_ARRIVAL = 3.0  # and to one that other bodies fence in
PATIENCE = 40  # obstructed steps within one cell before a traveller tries a random detour
DETOUR_TICKS = 30
DETOUR = -2  # in place of a route


@compiled
def start_move(game: Record, unit: Record, x: float, y: float) -> None:
    end_order(game, unit)
    unit.order, unit.obstructed = OrderKind.MOVE, 0
    unit.goal_x, unit.goal_y = x, y


@compiled
def follow_move(game: Record, slot: int) -> None:
    unit = game.units[slot]
    gap = squared(unit.goal_x - unit.x, unit.goal_y - unit.y)
    crowded = gap < CROWDED_ARRIVAL**2 and (
        not _can_enter(game, unit, cell(unit.goal_x), cell(unit.goal_y))
        or collides(game, unit.goal_x, unit.goal_y, slot)
    )
    shut_out = gap < SHUT_OUT_ARRIVAL**2 and unit.obstructed >= PATIENCE - 1
    if gap < ARRIVAL_SQUARED or crowded or shut_out:
        end_order(game, unit)
    else:
        unit.walking = True


@compiled
def approach(unit: Record, other: Record) -> None:
    """Ask for a step towards another unit. Steps are taken once every order has been followed."""
    unit.goal_x, unit.goal_y = other.x, other.y
    unit.walking = True


@compiled.inline
def queue_step(game: Record, scratch: Record, slot: int) -> None:
    """Work out a walking unit's step early, while the processor has other units to get on with."""
    unit, step = game.units[slot], scratch.steps[scratch.step_count]
    scratch.step_count += 1
    unit.walking = False
    far = squared(unit.goal_x - unit.x, unit.goal_y - unit.y) >= 1
    strayed = (unit.route != _route(unit)) & (unit.route != DETOUR)
    step.slot, step.needs_plan = slot, far & (strayed | (game.tick >= unit.replan_at))
    _aim(unit, step, unit.waypoint if far else NOTHING)


@compiled
def take_steps(game: Record, scratch: Record) -> None:
    """Take the queued steps, oldest unit first."""
    for index in range(scratch.step_count):
        step = scratch.steps[index]
        unit = game.units[step.slot]
        if step.needs_plan:
            unit.waypoint = plan_waypoint(game, scratch, step.slot)
            unit.route, unit.replan_at = _route(unit), game.tick + REPLAN_TICKS
            _aim(unit, step, unit.waypoint)
        if step.arrived or _try_step(game, scratch, step.slot, step.x, step.y):
            continue
        if unit.order == OrderKind.MOVE or unit.order == OrderKind.BUILD:
            _note_obstruction(game, unit)
        if not _try_step(game, scratch, step.slot, -step.y, step.x):
            _try_step(game, scratch, step.slot, step.y, -step.x)
    scratch.step_count = 0


@compiled
def _route(unit: Record) -> int:
    start = cell(unit.y) * MAP_SIZE + cell(unit.x)
    return (start * MAP_SIZE + cell(unit.goal_y)) * MAP_SIZE + cell(unit.goal_x)


@compiled.inline
def _aim(unit: Record, step: Record, waypoint: int) -> None:
    to_x, to_y = unit.goal_x, unit.goal_y
    if waypoint >= 0:
        to_x, to_y = waypoint % MAP_SIZE, waypoint // MAP_SIZE
    dx, dy = to_x - unit.x, to_y - unit.y
    step.arrived = (abs(dx) < 0.4) & (abs(dy) < 0.4)
    scale = SPEED[unit.type] / math.sqrt(squared(dx, dy))
    step.x, step.y = dx * scale, dy * scale


@compiled
def _can_enter(game: Record, unit: Record, x: int, y: int) -> bool:
    return on_map(x, y) and (not (game.water[y] >> x) & 1 or unit.type == UnitType.DRAGON)


@compiled.inline
def _bumps(game: Record, scratch: Record, slot: int, x: float, y: float) -> bool:
    """The same as `collides`, but it looks only at the units in the cells round about."""
    for group in range(GROUPS):
        near = others_near(scratch, group, slot, cell(x), cell(y), 1)
        while near:
            other, near = take_slot(group, near)
            if squared(game.units[other].x - x, game.units[other].y - y) < COLLISION_DISTANCE**2:
                return True
        if game.unit_count <= (group + 1) * GROUP:
            break
    return False


@compiled.inline
def _try_step(game: Record, scratch: Record, slot: int, dx: float, dy: float) -> bool:
    unit = game.units[slot]
    x, y = unit.x + dx, unit.y + dy
    if not _can_enter(game, unit, cell(x), cell(y)) or _bumps(game, scratch, slot, x, y):
        return False
    if (cell(x) != cell(unit.x)) | (cell(y) != cell(unit.y)):
        toggle(scratch, slot, cell(unit.x), cell(unit.y))
        toggle(scratch, slot, cell(x), cell(y))
        game.players[unit.owner].fog_stale = True
        unit.obstructed = 0
    unit.x, unit.y = x, y
    return True


@compiled
def _note_obstruction(game: Record, unit: Record) -> None:
    """Paths are planned on cells, so bodies between cells can form a pocket that none avoids."""
    unit.obstructed += 1
    if unit.obstructed >= PATIENCE:
        x, y = cell(unit.x) + draw(game, -2, 2), cell(unit.y) + draw(game, -2, 2)
        if on_map(x, y):
            unit.waypoint, unit.route = y * MAP_SIZE + x, DETOUR
            unit.replan_at, unit.obstructed = game.tick + DETOUR_TICKS, PATIENCE // 2
