"""Observations as numbers for the network: one vector for each unit and one for the whole game."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.policy.actions import ACTION_COUNT, mark_legal
from agent.policy.contexts import context_fields, no_commands
from agent.policy.landmarks import FAR, compiled, distance, hall_of, home, leads, position
from agent.policy.part_features import (
    PART_FEATURES,
    UNIT_PART_FEATURES,
    WANTED_SIZES,
    describe_part,
    describe_units,
    index_of,
)
from agent.policy.writers import Floats, at_least, one_hot, value, write_gap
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
from game_server.minirts.state import Record, Records, Rows

UNIT_STATE_FEATURES = 75
GAME_STATE_FEATURES = 249
UNIT_FEATURES = UNIT_STATE_FEATURES + UNIT_PART_FEATURES
GAME_FEATURES = GAME_STATE_FEATURES + PART_FEATURES
KINDS = len(OrderKind)


class Features(NamedTuple):
    """Units of all observations lie end to end, so no batch is padded."""

    units: Floats  # (units, UNIT_FEATURES)
    rows: NDArray[np.int64]  # (units,) the observation that each belongs to
    sides: NDArray[np.int64]  # (units,)
    starts: NDArray[np.int64]  # (observations,) where each one's units begin
    games: Floats  # (observations, GAME_FEATURES)
    legal: NDArray[np.bool_]  # (observations, ACTION_COUNT)
    sizes: Floats  # (observations, WANTED_SIZES)


def encode_uncommanded(observations: Records) -> Features:
    return encode(observations, context_fields(no_commands(len(observations))))


@compiled
def encode(observations: Records, contexts: Records) -> Features:
    """Each observation as one part of its command sees it: with only that part's progress."""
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
        np.zeros((len(observations), WANTED_SIZES), np.float32),
    )
    for row, start in enumerate(starts):
        seen = observations[row]
        unexplored, part = leads(seen), index_of(contexts[row])
        for index in range(seen.unit_count):
            _unit(seen, index, part, unexplored, features.units[start + index])
            features.rows[start + index] = row
            features.sides[start + index] = seen.units[index].side
        _game(seen, part, features.games[row])
        if part != NOTHING:
            units = features.units[start : start + seen.unit_count, UNIT_STATE_FEATURES:]
            describe_units(seen, contexts[row], units, features.sizes[row])
            describe_part(seen, contexts[row], features.games[row, GAME_STATE_FEATURES:])
        mark_legal(seen, features.legal[row])
    return features


@compiled
def _unit(seen: Record, index: int, part: int, unexplored: Rows, out: Floats) -> None:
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

    at = one_hot(out, 0, unit.side, 3)
    at = one_hot(out, at, unit.type, TYPE_COUNT)
    at = one_hot(out, at, unit.order, KINDS)
    at = one_hot(out, at, unit.ordered if unit.part == part else OrderKind.CONTINUE.value, KINDS)
    at = one_hot(out, at, max(target_type, unit.making), TYPE_COUNT)
    at = value(out, at, IS_SOLDIER[unit.type])
    at = value(out, at, IS_MOBILE[unit.type])
    at = value(out, at, unit.hp / 255)
    at = value(out, at, unit.visible)
    at = value(out, at, 2 * unit.x / MAP_SIZE - 1)
    at = value(out, at, 2 * unit.y / MAP_SIZE - 1)
    at = value(out, at, min(followers, 8) / 4)
    at = value(out, at, has(unexplored, unit.goal_x, unit.goal_y))
    at = value(out, at, min(distance(here, home(seen)), 10.0) / 3)
    at = write_gap(out, at, distance(here, home(seen)))
    at = write_gap(out, at, distance(goal, home(seen)))
    for gap in (to_foe, to_fighter, to_prey):
        at = write_gap(out, at, gap)
    for point in (here, goal):
        known = enemy_hall != NOTHING
        at = write_gap(out, at, distance(point, position(seen.units[enemy_hall])) if known else FAR)
    assert at == UNIT_STATE_FEATURES


@compiled
def _game(seen: Record, part: int, out: Floats) -> None:
    counts = np.zeros((4, TYPE_COUNT), np.int64)
    own, idle, making, others = counts[0], counts[1], counts[2], counts[3]
    for index in range(seen.unit_count):
        unit = seen.units[index]
        (own if unit.side == Side.OWN else others)[unit.type] += 1
        idle[unit.type] += unit.side == Side.OWN and unit.order == OrderKind.IDLE
        if unit.making != NOTHING:
            making[unit.making] += 1
    active = part != NOTHING
    progress, decisions = seen.parts[max(part, 0)], seen.progress.decisions * active
    soldiers = soldiers_made = 0

    at = at_least(out, 0, seen.gold // 50, 10)
    at = value(out, at, min(seen.gold, 2000) / 1000)
    at = value(out, at, 2 * seen.tick / TICK_LIMIT)
    at = value(out, at, min(seen.tick, 1500) / 1500)
    at = one_hot(out, at, seen.last_made, TYPE_COUNT)
    for unit_type in range(TYPE_COUNT):
        for count in (own[unit_type], others[unit_type]):
            at = value(out, at, min(count, 15) / 5)
            at = at_least(out, at, count, 1)
        at = at_least(out, at, idle[unit_type], 1)
        at = at_least(out, at, making[unit_type], 1)
        at = value(out, at, seen.seen_types[unit_type])
        at = at_least(out, at, active * progress.made[unit_type], 6 if IS_MOBILE[unit_type] else 3)
        soldiers += own[unit_type] * IS_SOLDIER[unit_type]
        soldiers_made += active * progress.made[unit_type] * IS_SOLDIER[unit_type]
    at = at_least(out, at, soldiers, 8)
    at = at_least(out, at, own[UnitType.PEASANT.value], 8)

    at = value(out, at, active)
    at = at_least(out, at, decisions, 3)
    at = value(out, at, min(decisions, 40) / 20)
    at = at_least(out, at, soldiers_made, 6)
    at = at_least(out, at, int(active * np.int64(progress.made.sum())), 2)
    for kind in (OrderKind.IDLE, OrderKind.GATHER, OrderKind.ATTACK, OrderKind.MOVE):
        to_soldiers = 0
        for unit_type in range(TYPE_COUNT):
            if IS_MOBILE[unit_type]:
                given = active * progress.orders[kind.value, unit_type]
                at = at_least(out, at, given, 1)
                to_soldiers += given * IS_SOLDIER[unit_type]
        at = at_least(out, at, to_soldiers, 1)
    assert at == GAME_STATE_FEATURES
