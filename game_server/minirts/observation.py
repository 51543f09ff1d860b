"""What the executor, player 0, may know."""

from enum import IntEnum

import numpy as np

from game_server.minirts.fog import is_known, is_visible
from game_server.minirts.grid import cell
from game_server.minirts.progress import note_events
from game_server.minirts.rules import CHORES, MAP_SIZE, MAX_HP, NOTHING, TYPE_COUNT, OrderKind
from game_server.minirts.state import (
    EVENTS,
    MAX_UNITS,
    PART_PROGRESS,
    PROGRESS,
    Record,
    Records,
    compiled,
    record,
)


class Side(IntEnum):
    OWN = 0
    ENEMY = 1
    MINE = 2


KNOWN_UNIT = record(
    x="f4",
    y="f4",
    id="i2",
    hp="u1",  # 255 is full
    side="i1",
    type="i1",
    order="i1",
    target="i1",  # an index into the observation's units
    making="i1",  # own units only, like the next three
    goal_x="i1",  # where it is moving to or building
    goal_y="i1",
    ordered="i1",  # its last order under the command in force, else CONTINUE
    visible="?",
    part="i1",  # these four are explained in `state.UNIT`
    parts="u1",
    fresh="i1",
    recent="i1",
)

OBSERVATION = record(
    tick="i4",
    gold="i4",
    unit_count="i2",
    last_made="i1",
    seen_types=("u1", TYPE_COUNT),
    progress=PROGRESS,
    parts=(PART_PROGRESS, CHORES + 1),
    events=EVENTS,
    water=("u4", MAP_SIZE),  # explored water
    visible=("u4", MAP_SIZE),
    explored=("u4", MAP_SIZE),
    units=(KNOWN_UNIT, MAX_UNITS),  # own units, then enemies, then mines; no foundations
)


@compiled
def observe_games(games: Records, observations: Records) -> None:
    """Fill zeroed observations."""
    for index in range(len(games)):
        _observe(games[index], observations[index])


@compiled
def _observe(game: Record, seen: Record) -> None:
    me = game.players[0]
    seen.tick, seen.gold, seen.last_made = game.tick, me.gold, game.last_made
    seen.progress.active = game.progress.active
    seen.progress.decisions = game.progress.decisions
    for unit_type in range(TYPE_COUNT):
        seen.seen_types[unit_type] = me.seen_types[unit_type]
        seen.progress.made[unit_type] = game.progress.made[unit_type]
        for kind in range(OrderKind.CONTINUE.value):
            seen.progress.orders[kind, unit_type] = game.progress.orders[kind, unit_type]
    if game.progress.active:
        for index in range(CHORES + 1):
            seen.parts[index] = game.parts[index]
        _copy_events(game.events, seen.events)
        note_events(game, seen.events)
    for y in range(MAP_SIZE):
        seen.visible[y], seen.explored[y] = me.visible[y], me.explored[y]
        seen.water[y] = game.water[y] & me.explored[y]

    index_of = np.full(game.unit_count + 1, NOTHING)  # the last entry maps NOTHING to itself
    for owner in (0, 1, NOTHING):
        for slot in range(game.unit_count):
            if game.units[slot].owner == owner and is_known(game, 0, game.units[slot]):
                index_of[slot] = seen.unit_count
                seen.unit_count += 1
    for slot in range(game.unit_count):
        if index_of[slot] != NOTHING:
            unit = game.units[slot]
            _describe(game, unit, index_of[unit.target], seen.units[index_of[slot]])


@compiled
def _copy_events(events: Record, copy: Record) -> None:
    copy.began, copy.attacked, copy.last_buyer = events.began, events.attacked, events.last_buyer
    copy.most_gold, copy.most_soldiers = events.most_gold, events.most_soldiers
    for unit_type in range(TYPE_COUNT):
        copy.most[unit_type] = events.most[unit_type]
        copy.sighted[unit_type] = events.sighted[unit_type]


@compiled
def _describe(game: Record, unit: Record, target: int, entry: Record) -> None:
    entry.x, entry.y, entry.id, entry.type = unit.x, unit.y, unit.id, unit.type
    entry.hp = -(-255 * unit.hp // MAX_HP[unit.type])
    entry.side = Side.MINE.value if unit.owner == NOTHING else unit.owner
    entry.visible = is_visible(game, 0, unit)
    entry.order = unit.order if entry.visible else OrderKind.IDLE.value
    entry.target = target if entry.visible else NOTHING
    entry.making = unit.making if unit.owner == 0 else NOTHING
    entry.ordered, entry.part, entry.parts = unit.ordered, unit.part, unit.parts
    entry.fresh, entry.recent = unit.fresh, unit.recent
    heading = unit.owner == 0 and (unit.order == OrderKind.MOVE or unit.order == OrderKind.BUILD)
    entry.goal_x = cell(unit.goal_x if heading else unit.x)
    entry.goal_y = cell(unit.goal_y if heading else unit.y)
