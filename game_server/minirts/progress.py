"""The record of what has been done and seen under the command in force.

An executor keeps nothing between decisions, so this is its memory. No rule of the game reads it.
"""

import numpy as np
from numpy.typing import NDArray

from game_server.minirts.fog import is_known, is_visible
from game_server.minirts.grid import gap_squared, squared
from game_server.minirts.rules import (
    CHORES,
    IS_MOBILE,
    IS_SOLDIER,
    NOTHING,
    TYPE_COUNT,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, Records, compiled

RAID_DISTANCE = 8  # an enemy soldier this near a hall counts as an attack
THIS_COMMAND = 2  # in a unit's `fresh` and `recent`; each new command takes one off
ARRIVED = 2.5  # cells from its goal at which a march is over, though the unit may still jostle
BYTE = 255


@compiled
def set_commands(games: Records, changed: NDArray[np.bool_], active: NDArray[np.bool_]) -> None:
    """Where the command changed, forget what was done under the last one."""
    for index in range(len(games)):
        if changed[index]:
            _start_afresh(games[index], active[index])


@compiled
def _start_afresh(game: Record, active: bool) -> None:
    game.progress.active, game.progress.decisions = active, 0
    game.progress.made.fill(0)
    game.progress.orders.fill(0)
    for index in range(CHORES + 1):
        part = game.parts[index]
        part.given, part.began, part.busy = 0, 0, game.tick * active
        part.made.fill(0)
        part.orders.fill(0)
    events = game.events
    events.began, events.attacked, events.last_buyer = game.tick * active, False, 0
    events.most_gold = events.most_soldiers = 0
    events.most.fill(0)
    events.sighted.fill(0)
    for slot in range(game.unit_count):
        unit = game.units[slot]
        unit.ordered, unit.part, unit.parts = OrderKind.CONTINUE, 0, 0
        unit.fresh, unit.recent = max(unit.fresh - 1, 0), max(unit.recent - 1, 0)


@compiled
def note_decision(game: Record) -> None:
    if not game.progress.active:
        return
    game.progress.decisions += 1
    note_events(game, game.events)
    for slot in range(game.unit_count):
        unit = game.units[slot]
        far = squared(unit.goal_x - unit.x, unit.goal_y - unit.y) > ARRIVED**2
        working = (unit.order == OrderKind.MOVE and far) or unit.making != NOTHING
        if working and unit.ordered != OrderKind.CONTINUE:
            game.parts[unit.part].busy = game.tick


@compiled
def note_events(game: Record, events: Record) -> None:
    """Add what the executor can see now to what it has seen under this command."""
    owned = np.zeros(TYPE_COUNT, np.int64)
    soldiers = 0
    for slot in range(game.unit_count):
        unit = game.units[slot]
        if unit.owner == 0 and unit.finished:
            owned[unit.type] += 1
            soldiers += IS_SOLDIER[unit.type]
        elif unit.owner == 1 and is_known(game, 0, unit) and is_visible(game, 0, unit):
            events.sighted[unit.type] = True
            events.attacked |= unit.order == OrderKind.ATTACK or _is_raiding(game, unit)
    for unit_type in range(TYPE_COUNT):
        events.most[unit_type] = max(events.most[unit_type], owned[unit_type])
    events.most_soldiers = max(events.most_soldiers, soldiers)
    events.most_gold = max(events.most_gold, game.players[0].gold)


@compiled
def _is_raiding(game: Record, enemy: Record) -> bool:
    for slot in range(game.unit_count if IS_SOLDIER[enemy.type] else 0):
        unit = game.units[slot]
        hall = unit.owner == 0 and unit.type == UnitType.TOWN_HALL
        if hall and gap_squared(unit, enemy) < RAID_DISTANCE**2:
            return True
    return False


@compiled
def note_taken(game: Record, unit: Record, order: Record) -> None:
    """One unit has taken the order."""
    making = order.kind == OrderKind.BUILD or order.kind == OrderKind.TRAIN
    if making:
        game.last_made = order.what
    unit.recent = THIS_COMMAND
    if not game.progress.active:
        return
    part = game.parts[order.part]
    unit.ordered, unit.part = order.kind, order.part
    unit.parts |= (order.kind != OrderKind.BUILD) << order.part
    game.progress.orders[order.kind, unit.type] += 1
    if IS_MOBILE[unit.type]:
        part.orders[order.kind, unit.type] = min(part.orders[order.kind, unit.type] + 1, BYTE)
    if making:
        game.progress.made[order.what] += 1
        part.made[order.what] = min(part.made[order.what] + 1, BYTE)
        game.events.last_buyer = order.part


@compiled
def note_given(game: Record, order: Record) -> None:
    """The order is over, and at least one unit took it."""
    if game.progress.active:
        part = game.parts[order.part]
        if not part.given:
            part.began = game.tick
        part.given, part.busy = min(part.given + 1, BYTE), game.tick


@compiled
def note_trained(maker: Record, unit: Record) -> None:
    """A new unit belongs to the part that asked for it."""
    if unit.owner == 0:
        unit.fresh = THIS_COMMAND
        if maker.ordered == OrderKind.TRAIN:
            unit.parts = 1 << maker.part
