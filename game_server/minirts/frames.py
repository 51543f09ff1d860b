"""A game as plain data, for browsers, replays and files."""

import json
import threading
from typing import Any

import numpy as np

from game_server.minirts import rules
from game_server.minirts.fog import is_known, is_visible
from game_server.minirts.grid import cell, has
from game_server.minirts.json_text import (
    TEXT,
    Integer,
    end_list,
    quoted,
    write,
    write_decimal,
    write_flag,
    write_integer,
    write_null,
    write_optional,
    write_word,
)
from game_server.minirts.rules import MAP_SIZE, NOTHING, OrderKind, UnitType
from game_server.minirts.state import Record, Records, compiled

TYPE_NAMES = [unit_type.name.lower() for unit_type in UnitType]
ORDER_NAMES = [kind.name.lower() for kind in OrderKind]

_TYPES, _ORDERS = quoted(TYPE_NAMES), quoted(ORDER_NAMES)


class _Buffer(threading.local):
    def __init__(self) -> None:
        self.texts = np.empty(1, TEXT)
        self.letters: memoryview = self.texts["letters"][0].data


_buffer = _Buffer()


def make_frame(state: Records, fog: bool) -> dict[str, Any]:
    """A state array's one game as player 0 sees it, or all of it."""
    frame: dict[str, Any] = json.loads(frame_json(state, fog))
    return frame


def frame_json(state: Records, fog: bool) -> bytes:
    """The same as JSON, which begins with `tick` and `gold`."""
    return _buffer.letters[: _write_frame(_buffer.texts, state, fog)].tobytes()


@compiled
def _write_frame(texts: Records, state: Records, fog: bool) -> int:
    """It takes arrays: passing a record to compiled code costs more than the whole frame."""
    text: Record = texts[0]
    game: Record = state[0]
    text.length = 0
    me = game.players[0]
    write_integer(text, b'{"tick":', np.int64(game.tick))
    write_integer(text, b',"gold":', np.int64(me.gold))
    for layer, name in enumerate((b',"water":[', b',"visible":[', b',"explored":[')):
        write(text, name)
        for y in range(MAP_SIZE):
            water = game.water[y] & me.explored[y] if fog else game.water[y]
            row = water if layer == 0 else me.visible[y] if layer == 1 else me.explored[y]
            write_integer(text, b"", np.int64(row))
            write(text, b",")
        end_list(text)
    write(text, b',"units":[')
    for slot in range(game.unit_count):
        if _shown_id(game, slot, fog) != NOTHING:
            _write_unit(text, game, game.units[slot], fog)
    end_list(text)
    write(text, b',"bullets":[')
    for index in range(game.bullet_count):
        _write_bullet(text, game, game.bullets[index], fog)
    end_list(text)
    write(text, b"}")
    return int(text.length)


@compiled
def _shown_id(game: Record, slot: Integer, fog: bool) -> int:
    """NOTHING for a unit that is hidden, and for the slot NOTHING."""
    if slot == NOTHING:
        return NOTHING
    unit = game.units[slot]
    return unit.id if not fog or is_visible(game, 0, unit) or is_known(game, 0, unit) else NOTHING


@compiled
def _write_unit(text: Record, game: Record, unit: Record, fog: bool) -> None:
    visible = not fog or is_visible(game, 0, unit)
    order = np.int64(unit.order if visible else OrderKind.IDLE.value)
    plans_known = unit.owner == 0 or not fog
    making = np.int64(unit.making if plans_known else NOTHING)
    write_integer(text, b'{"id":', np.int64(unit.id))
    write_optional(text, b',"owner":', np.int64(unit.owner))
    write_word(text, b',"type":', _TYPES, np.int64(unit.type))
    write_decimal(text, b',"x":', unit.x, 2)
    write_decimal(text, b',"y":', unit.y, 2)
    write_integer(text, b',"hp":', np.int64(unit.hp))
    write_flag(text, b',"finished":', unit.finished)
    write_word(text, b',"order":', _ORDERS, order)
    target = np.int64(unit.target if visible else NOTHING)
    write_optional(text, b',"target":', _shown_id(game, target, fog))
    if plans_known and (order == OrderKind.MOVE or order == OrderKind.BUILD):
        write_decimal(text, b',"goal":[', unit.goal_x, 2)
        write_decimal(text, b",", unit.goal_y, 2)
        end_list(text)
    else:
        write_null(text, b',"goal":')
    write_word(text, b',"making":', _TYPES, making)
    if not unit.finished or (making != NOTHING and order == OrderKind.TRAIN):
        peasant = making == UnitType.PEASANT
        ticks = rules.PEASANT_TRAIN_TICKS if peasant else rules.SOLDIER_TRAIN_TICKS
        share = unit.work / (ticks if unit.finished else rules.BUILD_TICKS)
        write_decimal(text, b',"progress":', min(share, 1.0), 3)
    else:
        write_null(text, b',"progress":')
    write_flag(text, b',"carrying":', unit.carrying)
    write_flag(text, b',"visible":', visible)
    write(text, b"},")


@compiled
def _write_bullet(text: Record, game: Record, bullet: Record, fog: bool) -> None:
    target = _shown_id(game, np.int64(bullet.target), fog)
    seen = not fog or has(game.players[0].visible, cell(bullet.x), cell(bullet.y))
    if seen and target != NOTHING:
        write_integer(text, b'{"id":', np.int64(bullet.id))
        write_decimal(text, b',"x":', bullet.x, 2)
        write_decimal(text, b',"y":', bullet.y, 2)
        write_word(text, b',"type":', _TYPES, np.int64(bullet.type))
        write_integer(text, b',"target":', target)
        write(text, b"},")


def rules_summary() -> dict[str, Any]:
    """What a player needs to know of the rules: prices, producers and counters."""
    fighters = (*rules.SOLDIERS, UnitType.GUARD_TOWER)
    return {
        "tick_limit": rules.TICK_LIMIT,
        "map_size": rules.MAP_SIZE,
        "types": {
            TYPE_NAMES[unit]: {
                "cost": int(rules.COST[unit]),
                "hp": int(rules.MAX_HP[unit]),
                "made_by": None if unit == UnitType.MINE else TYPE_NAMES[rules.MADE_BY[unit]],
                "beats": [TYPE_NAMES[other] for other in fighters if _beats(unit, other)],
            }
            for unit in UnitType
        },
    }


def _beats(unit: UnitType, other: UnitType) -> bool:
    """Whether one of these wins a duel that starts out of range, with no retreat."""

    def ticks_to_kill(a: UnitType, b: UnitType) -> float:
        shortfall = rules.RANGE[b] - rules.RANGE[a]
        if rules.DAMAGE[a, b] == 0 or (shortfall > 0 and not rules.IS_MOBILE[a]):
            return np.inf
        walk = shortfall / rules.SPEED[a] if shortfall > 0 else 0
        return float(walk + (np.ceil(rules.MAX_HP[b] / rules.DAMAGE[a, b]) - 1) * rules.RELOAD[a])

    return ticks_to_kill(unit, other) < ticks_to_kill(other, unit)
