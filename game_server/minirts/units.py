"""The list of units: adding, finding, removing, and ending what one is doing."""

import numpy as np

from game_server.minirts.grid import cell, gap_squared, is_land, squared
from game_server.minirts.rules import (
    COLLISION_DISTANCE,
    COST,
    MAX_HP,
    MINING_LOAD,
    NOTHING,
    UNIT_CAP,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, compiled


@compiled
def add_unit(game: Record, owner: int, unit_type: int, x: float, y: float) -> int:
    """Create a finished, idle unit and return its slot."""
    slot: int = game.unit_count
    game.unit_count += 1
    unit = game.units[slot]
    unit.id = game.next_id
    game.next_id += 1
    unit.owner, unit.type, unit.hp = owner, unit_type, MAX_HP[unit_type]
    unit.x = unit.goal_x = x
    unit.y = unit.goal_y = y
    unit.order = OrderKind.IDLE
    unit.ordered = OrderKind.CONTINUE
    unit.part = unit.parts = unit.fresh = unit.recent = 0
    unit.target = unit.hall = unit.making = unit.waypoint = unit.route = NOTHING
    unit.work = unit.obstructed = unit.reloaded_at = unit.replan_at = 0
    unit.finished = True
    unit.walking = unit.carrying = unit.removed = unit.seen[0] = unit.seen[1] = False
    if owner != NOTHING:
        game.players[owner].fog_stale = True
    return slot


@compiled
def find(game: Record, unit_id: int) -> int:
    for slot in range(game.unit_count):
        if game.units[slot].id == unit_id and not game.units[slot].removed:
            return slot
    return NOTHING


@compiled
def collides(game: Record, x: float, y: float, mover: int) -> bool:
    """Whether a body at this point would touch any unit but the one in slot `mover`."""
    for slot in range(game.unit_count):
        other = game.units[slot]
        if squared(other.x - x, other.y - y) < COLLISION_DISTANCE**2 and slot != mover:
            return True
    return False


@compiled
def is_free(game: Record, x: float, y: float, mover: int) -> bool:
    return is_land(game.water, cell(x), cell(y)) and not collides(game, x, y, mover)


@compiled
def at_cap(game: Record, owner: int) -> bool:
    owned = 0
    for slot in range(game.unit_count):
        owned += game.units[slot].owner == owner and not game.units[slot].removed
    return owned >= UNIT_CAP


@compiled
def nearest_hall(game: Record, unit: Record) -> int:
    best, best_gap = NOTHING, np.inf
    for slot in range(game.unit_count):
        hall = game.units[slot]
        if hall.type == UnitType.TOWN_HALL and hall.owner == unit.owner and hall.finished:
            gap = gap_squared(unit, hall)
            if gap < best_gap:
                best, best_gap = slot, gap
    return best


@compiled
def end_order(game: Record, unit: Record) -> None:
    """Make a unit idle. Unfinished work is refunded and a carried load is lost."""
    player = game.players[unit.owner]
    if unit.making != NOTHING:
        player.gold += COST[unit.making]
        if unit.order == OrderKind.BUILD:
            remove(game, game.units[unit.target])
    if unit.carrying:
        player.wasted += MINING_LOAD
    unit.order = OrderKind.IDLE
    unit.target = unit.hall = unit.making = NOTHING
    unit.work = 0
    unit.carrying = unit.walking = False


@compiled
def remove(game: Record, unit: Record) -> None:
    """Mark a unit for `clear_removed`; slots stay valid until then."""
    unit.removed = game.has_removals = True
    if unit.owner != NOTHING:
        game.players[unit.owner].fog_stale = True


@compiled
def clear_removed(game: Record) -> None:
    """Close the gaps in the unit list, and end the orders and bullets that lose their target."""
    if not game.has_removals:
        return
    units = game.units
    new_slot = np.full(game.unit_count + 1, NOTHING)  # the last entry maps NOTHING to itself
    kept = 0
    for slot in range(game.unit_count):
        if not units[slot].removed:
            new_slot[slot] = kept
            units[kept] = units[slot]
            kept += 1
    game.unit_count = kept
    for slot in range(kept):
        unit = units[slot]
        target, hall = new_slot[unit.target], new_slot[unit.hall]
        if target == NOTHING != unit.target or hall == NOTHING != unit.hall:
            end_order(game, unit)
        else:
            unit.target, unit.hall = target, hall
    for index in range(game.bullet_count):
        bullet = game.bullets[index]
        bullet.shooter, bullet.target = new_slot[bullet.shooter], new_slot[bullet.target]
    game.has_removals = False
