"""Gathering gold, and spending it on buildings and units."""

from game_server.minirts.fog import is_known
from game_server.minirts.grid import gap_squared
from game_server.minirts.movement import approach
from game_server.minirts.progress import note_trained
from game_server.minirts.rules import (
    BUILD_TICKS,
    COST,
    MADE_BY,
    MINING_LOAD,
    MINING_TICKS,
    NOTHING,
    PEASANT_TRAIN_TICKS,
    SOLDIER_TRAIN_TICKS,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, compiled
from game_server.minirts.units import add_unit, at_cap, end_order, is_free, nearest_hall

SPAWN_OFFSETS = (
    *((-1, 0), (1, 0), (0, -1), (0, 1)),
    *((-1, -1), (-1, 1), (1, -1), (1, 1)),
    *((-2, 0), (2, 0), (0, -2), (0, 2)),
)


@compiled
def start_gather(game: Record, unit: Record, target: int) -> bool:
    mine, hall = game.units[target], nearest_hall(game, unit)
    if unit.type != UnitType.PEASANT or mine.type != UnitType.MINE:
        return False
    if hall == NOTHING or not is_known(game, unit.owner, mine):
        return False
    if unit.order != OrderKind.GATHER or unit.target != target:
        end_order(game, unit)
        unit.order, unit.target, unit.hall = OrderKind.GATHER, target, hall
    return True


@compiled
def follow_gather(game: Record, unit: Record) -> None:
    stop = game.units[unit.hall if unit.carrying else unit.target]
    if gap_squared(unit, stop) >= 1:
        approach(unit, stop)
    elif unit.carrying:
        game.players[unit.owner].gold += MINING_LOAD
        unit.carrying = False
    elif unit.work < MINING_TICKS:
        unit.work += 1
    elif stop.hp > 0:
        stop.hp -= MINING_LOAD
        unit.carrying, unit.work = True, 0


@compiled
def _can_make(game: Record, unit: Record, what: int) -> bool:
    affordable = game.players[unit.owner].gold >= COST[what]
    return bool(affordable and MADE_BY[what] == unit.type and unit.making == NOTHING)


@compiled
def start_build(game: Record, slot: int, what: int, x: float, y: float) -> bool:
    unit = game.units[slot]
    if unit.type != UnitType.PEASANT or not _can_make(game, unit, what):
        return False
    if at_cap(game, unit.owner) or not is_free(game, x, y, NOTHING):
        return False
    end_order(game, unit)
    game.players[unit.owner].gold -= COST[what]
    unit.order, unit.making = OrderKind.BUILD, what
    unit.goal_x, unit.goal_y = x, y
    unit.target = add_unit(game, unit.owner, what, x, y)
    game.units[unit.target].finished = False
    return True


@compiled
def follow_build(game: Record, unit: Record) -> None:
    foundation = game.units[unit.target]
    if gap_squared(unit, foundation) >= 1:
        approach(unit, foundation)
        return
    foundation.work += 1
    if foundation.work == 1:
        game.players[unit.owner].fog_stale = True
    if foundation.work > BUILD_TICKS:
        foundation.finished, foundation.work = True, 0
        game.players[unit.owner].fog_stale = True
        unit.making = NOTHING
        end_order(game, unit)


@compiled
def start_train(game: Record, unit: Record, what: int) -> bool:
    if unit.type == UnitType.PEASANT or not (unit.finished and _can_make(game, unit, what)):
        return False
    game.players[unit.owner].gold -= COST[what]
    unit.order, unit.making = OrderKind.TRAIN, what
    return True


@compiled
def follow_train(game: Record, unit: Record) -> None:
    ticks = PEASANT_TRAIN_TICKS if unit.making == UnitType.PEASANT else SOLDIER_TRAIN_TICKS
    if unit.work <= ticks:
        unit.work += 1
    elif at_cap(game, unit.owner):
        end_order(game, unit)
    else:
        for dx, dy in SPAWN_OFFSETS:
            if is_free(game, unit.x + dx, unit.y + dy, NOTHING):
                slot = add_unit(game, unit.owner, unit.making, unit.x + dx, unit.y + dy)
                note_trained(unit, game.units[slot])
                unit.making = NOTHING
                end_order(game, unit)
                return
