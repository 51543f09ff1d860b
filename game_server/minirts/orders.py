"""An executor's order: one kind and one target, given to a selection of player 0's units."""

import numpy as np

from game_server.minirts.combat import start_attack
from game_server.minirts.economy import start_build, start_gather, start_train
from game_server.minirts.fog import update_fog
from game_server.minirts.grid import NEAREST_FIRST, has, on_map
from game_server.minirts.movement import start_move
from game_server.minirts.progress import note_decision, note_given, note_taken
from game_server.minirts.rules import (
    CHORES,
    IS_MOBILE,
    NOTHING,
    TYPE_COUNT,
    UNIT_CAP,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Reason, Record, Records, compiled, record
from game_server.minirts.units import clear_removed, end_order, find, is_free

ORDER = record(
    kind="i1",
    what="i1",  # the type to build or train
    x="i1",  # the cell to move to or build on
    y="i1",
    target="i2",  # the id of the mine or enemy
    count="i2",
    units=("i2", UNIT_CAP),  # the first `count` are the ids of the selection
    part="i1",  # the part of the command that it serves, or CHORES
)


def new_orders(count: int) -> Records:
    """Orders that continue."""
    orders = np.zeros(count, ORDER)
    orders["kind"] = OrderKind.CONTINUE
    orders["what"] = orders["target"] = NOTHING
    return orders


@compiled
def give_orders(games: Records, orders: Records) -> None:
    """Make one decision in each game. Each order is cut down to the units that took it."""
    for index in range(len(games)):
        _give(games[index], orders[index])


@compiled
def _give(game: Record, order: Record) -> None:
    note_decision(game)
    if not 0 <= order.part <= CHORES:
        order.part = 0
    obeyed = place = 0
    for index in range(min(order.count, UNIT_CAP) if game.reason == Reason.RUNNING else 0):
        slot = find(game, order.units[index])
        if slot == NOTHING or game.units[slot].owner != 0:
            continue
        unit = game.units[slot]
        if order.kind == OrderKind.MOVE:
            place = _march(game, unit, order, place)
            if not IS_MOBILE[unit.type] or place == 0:
                continue
        elif not _start(game, slot, order):
            continue
        order.units[obeyed] = unit.id
        obeyed += 1
        note_taken(game, unit, order)
        if order.kind == OrderKind.BUILD:
            break
    order.count = obeyed
    if obeyed:
        note_given(game, order)
    clear_removed(game)
    update_fog(game)


@compiled
def _start(game: Record, slot: int, order: Record) -> bool:
    unit = game.units[slot]
    if order.kind == OrderKind.IDLE and IS_MOBILE[unit.type]:
        end_order(game, unit)
        return True
    if order.kind == OrderKind.GATHER or order.kind == OrderKind.ATTACK:
        target = find(game, order.target)
        if target == NOTHING:
            return False
        if order.kind == OrderKind.GATHER:
            return start_gather(game, unit, target)
        return start_attack(game, unit, target)
    if not 0 <= order.what < TYPE_COUNT:
        return False
    if order.kind == OrderKind.TRAIN:
        return start_train(game, unit, order.what)
    if order.kind == OrderKind.BUILD and on_map(order.x, order.y):
        for place in range(len(NEAREST_FIRST)):
            x, y = order.x + NEAREST_FIRST[place, 0], order.y + NEAREST_FIRST[place, 1]
            if is_free(game, float(x), float(y), NOTHING):
                order.x, order.y = x, y
                return start_build(game, slot, order.what, float(x), float(y))
    return False


@compiled
def _march(game: Record, unit: Record, order: Record, first_place: int) -> int:
    """Send a unit to its own cell near the order's, so that a group does not jostle for one.

    Returns where in NEAREST_FIRST the next unit's search starts.
    """
    if IS_MOBILE[unit.type] and on_map(order.x, order.y):
        explored = game.players[0].explored
        for place in range(first_place, len(NEAREST_FIRST)):
            x, y = order.x + NEAREST_FIRST[place, 0], order.y + NEAREST_FIRST[place, 1]
            if not on_map(x, y):
                continue
            if unit.type == UnitType.DRAGON or not (has(game.water, x, y) and has(explored, x, y)):
                start_move(game, unit, float(x), float(y))
                return place + 1
    return first_place
