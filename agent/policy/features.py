"""Observations as numbers for the network: one vector for each unit and one for the whole game."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.policy.actions import ACTION_COUNT, mark_legal
from agent.policy.landmarks import FAR, compiled, distance, hall_of, home, leads, position
from game_server.minirts.grid import has
from game_server.minirts.observation import Side
from game_server.minirts.rules import (
    DAMAGE,
    IS_MOBILE,
    IS_SOLDIER,
    MAP_SIZE,
    NOTHING,
    TICK_LIMIT,
    TYPE_COUNT,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, Records, Rows, join

Floats = NDArray[np.float32]

UNIT_FEATURES = 75
GAME_FEATURES = 249
KINDS = len(OrderKind)


class Features(NamedTuple):
    """Units of all observations lie end to end, so no batch is padded."""

    units: Floats  # (units, UNIT_FEATURES)
    rows: NDArray[np.int64]  # (units,) the observation that each belongs to
    sides: NDArray[np.int64]  # (units,)
    starts: NDArray[np.int64]  # (observations,) where each one's units begin
    games: Floats  # (observations, GAME_FEATURES)
    legal: NDArray[np.bool_]  # (observations, ACTION_COUNT)


@compiled
def encode(observations: Records) -> Features:
    starts = np.zeros(len(observations), np.int64)
    total = 0
    for row in range(len(observations)):
        seen: Record = observations[row]
        starts[row] = total
        total += seen.unit_count
    features = Features(
        np.zeros((total, UNIT_FEATURES), np.float32),
        np.zeros(total, np.int64),
        np.zeros(total, np.int64),
        starts,
        np.zeros((len(observations), GAME_FEATURES), np.float32),
        np.zeros((len(observations), ACTION_COUNT), np.bool_),
    )
    for row, start in enumerate(starts):
        seen = observations[row]
        unexplored = leads(seen)
        for index in range(seen.unit_count):
            _unit(seen, index, unexplored, features.units[start + index])
            features.rows[start + index] = row
            features.sides[start + index] = seen.units[index].side
        _game(seen, features.games[row])
        mark_legal(seen, features.legal[row])
    return features


# Each writer fills `out` from `at` and returns where the next one starts.


@compiled
def _value(out: Floats, at: int, value: float) -> int:
    out[at] = value
    return at + 1


@compiled
def _one_hot(out: Floats, at: int, value: int, size: int) -> int:
    if value != NOTHING:
        out[at + value] = 1
    return at + size


@compiled
def _at_least(out: Floats, at: int, value: int, size: int) -> int:
    """Flags for value >= 1, value >= 2 and so on, which make exact counting easy."""
    for step in range(min(value, size)):
        out[at + step] = 1
    return at + size


@compiled
def _gap(out: Floats, at: int, gap: float) -> int:
    """A distance, with soft flags for near and for within sight."""
    out[at] = min(gap, FAR) / 16
    out[at + 1] = min(max(5.5 - gap, 0.0), 1.0)
    out[at + 2] = min(max(9.5 - gap, 0.0), 1.0)
    return at + 3


@compiled
def _unit(seen: Record, index: int, unexplored: Rows, out: Floats) -> None:
    unit = seen.units[index]
    here, goal = position(unit), (float(unit.goal_x), float(unit.goal_y))
    followers = 0
    to_foe = to_fighter = to_prey = FAR
    for other_index in range(seen.unit_count):
        other = seen.units[other_index]
        followers += other.target == index
        if other.side + unit.side == 1:
            gap = distance(here, position(other))
            if IS_SOLDIER[other.type] or other.type == UnitType.GUARD_TOWER:
                to_fighter = min(to_fighter, gap)
            if DAMAGE[unit.type, other.type] > 0:
                to_prey = min(to_prey, gap)
                if IS_MOBILE[other.type]:
                    to_foe = min(to_foe, gap)
    enemy_hall = hall_of(seen, Side.ENEMY.value)
    target_type = NOTHING if unit.target == NOTHING else seen.units[unit.target].type

    at = _one_hot(out, 0, unit.side, 3)
    at = _one_hot(out, at, unit.type, TYPE_COUNT)
    at = _one_hot(out, at, unit.order, KINDS)
    at = _one_hot(out, at, unit.ordered, KINDS)
    at = _one_hot(out, at, max(target_type, unit.making), TYPE_COUNT)
    at = _value(out, at, IS_SOLDIER[unit.type])
    at = _value(out, at, IS_MOBILE[unit.type])
    at = _value(out, at, unit.hp / 255)
    at = _value(out, at, unit.visible)
    at = _value(out, at, 2 * unit.x / MAP_SIZE - 1)
    at = _value(out, at, 2 * unit.y / MAP_SIZE - 1)
    at = _value(out, at, min(followers, 8) / 4)
    at = _value(out, at, has(unexplored, unit.goal_x, unit.goal_y))
    at = _value(out, at, min(distance(here, home(seen)), 10.0) / 3)
    at = _gap(out, at, distance(here, home(seen)))
    at = _gap(out, at, distance(goal, home(seen)))
    for gap in (to_foe, to_fighter, to_prey):
        at = _gap(out, at, gap)
    for point in (here, goal):
        known = enemy_hall != NOTHING
        at = _gap(out, at, distance(point, position(seen.units[enemy_hall])) if known else FAR)
    assert at == UNIT_FEATURES


@compiled
def _game(seen: Record, out: Floats) -> None:
    counts = np.zeros((4, TYPE_COUNT), np.int64)
    own, idle, making, others = counts[0], counts[1], counts[2], counts[3]
    for index in range(seen.unit_count):
        unit = seen.units[index]
        (own if unit.side == Side.OWN else others)[unit.type] += 1
        idle[unit.type] += unit.side == Side.OWN and unit.order == OrderKind.IDLE
        if unit.making != NOTHING:
            making[unit.making] += 1
    progress = seen.progress
    soldiers = soldiers_made = 0

    at = _at_least(out, 0, seen.gold // 50, 10)
    at = _value(out, at, min(seen.gold, 2000) / 1000)
    at = _value(out, at, 2 * seen.tick / TICK_LIMIT)
    at = _value(out, at, min(seen.tick, 1500) / 1500)
    at = _one_hot(out, at, seen.last_made, TYPE_COUNT)
    for unit_type in range(TYPE_COUNT):
        for count in (own[unit_type], others[unit_type]):
            at = _value(out, at, min(count, 15) / 5)
            at = _at_least(out, at, count, 1)
        at = _at_least(out, at, idle[unit_type], 1)
        at = _at_least(out, at, making[unit_type], 1)
        at = _value(out, at, seen.seen_types[unit_type])
        at = _at_least(out, at, progress.made[unit_type], 6 if IS_MOBILE[unit_type] else 3)
        soldiers += own[unit_type] * IS_SOLDIER[unit_type]
        soldiers_made += progress.made[unit_type] * IS_SOLDIER[unit_type]
    at = _at_least(out, at, soldiers, 8)
    at = _at_least(out, at, own[UnitType.PEASANT.value], 8)

    at = _value(out, at, progress.active)
    at = _at_least(out, at, progress.decisions, 3)
    at = _value(out, at, min(progress.decisions, 40) / 20)
    at = _at_least(out, at, soldiers_made, 6)
    at = _at_least(out, at, progress.made.sum(), 2)
    for kind in (OrderKind.IDLE, OrderKind.GATHER, OrderKind.ATTACK, OrderKind.MOVE):
        to_soldiers = 0
        for unit_type in range(TYPE_COUNT):
            if IS_MOBILE[unit_type]:
                at = _at_least(out, at, progress.orders[kind.value, unit_type], 1)
                to_soldiers += progress.orders[kind.value, unit_type] * IS_SOLDIER[unit_type]
        at = _at_least(out, at, to_soldiers, 1)
    assert at == GAME_FEATURES


def forget_commands(observations: Records) -> Records:
    """The observations as they would be with no command in force."""
    forgotten = join([observations])
    forgotten["progress"] = 0
    forgotten["units"]["ordered"] = OrderKind.CONTINUE
    return forgotten
