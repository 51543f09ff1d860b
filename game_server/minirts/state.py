"""The state of one game, as a NumPy record that compiled code reads by field name."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from game_server.compiler import Compiler
from game_server.minirts.rules import CHORES, MAP_SIZE, MOBILE_TYPES, TYPE_COUNT, UNIT_CAP

compiled = Compiler(*Path(__file__).parent.glob("*.py"))

# Numba gives records attribute access, which no static type describes.
Record: TypeAlias = Any
Records: TypeAlias = NDArray[np.void]
Rows: TypeAlias = NDArray[np.uint32]  # a set of cells: bit x of row y

MINES_PER_PLAYER = 6
MAX_UNITS = 2 * (UNIT_CAP + MINES_PER_PLAYER)
MAX_BULLETS = 4 * UNIT_CAP  # no bullet lasts longer than two reloads of its shooter


class Script(IntEnum):
    """Who plays a side. An idle side gives no orders of its own, so an executor can."""

    IDLE = 0
    SIMPLE = 1
    MEDIUM = 2
    MEDIUM_TOWERS = 3
    STRONG = 4
    RAID = 5


class Reason(IntEnum):
    """Why a game ended."""

    RUNNING = 0
    HALL = 1
    ARMY = 2
    TIME = 3


def record(**fields: object) -> np.dtype[np.void]:
    """A record type. Each field is a dtype or a (dtype, shape) pair."""
    return np.dtype(list(fields.items()), align=True)


def raw(records: Records) -> Records:
    """The same memory without its fields.

    NumPy copies nested records field by field, many times slower than it copies bytes. Assign and
    concatenate through this view, and select with `take` or `compress`.
    """
    return records.view(f"V{records.itemsize}")


def join(batches: Sequence[Records]) -> Records:
    return np.concatenate([raw(batch) for batch in batches]).view(batches[0].dtype)


UNIT = record(
    x="f8",
    y="f8",
    goal_x="f8",
    goal_y="f8",
    id="i4",
    hp="i4",
    reloaded_at="i4",
    replan_at="i4",
    route="i4",  # the start and goal cells for which `waypoint` was planned
    waypoint="i2",  # a cell number, or NOTHING to head straight for the goal
    target="i2",  # the slot of the victim, mine or foundation
    hall="i2",  # the slot of a gatherer's hall
    work="i2",  # ticks spent mining, building or training; shots fired at this target
    obstructed="i2",  # times that its way was barred since it entered this cell
    type="i1",
    owner="i1",
    order="i1",
    making="i1",
    ordered="i1",  # the executor's last order to it under the current command
    part="i1",  # the part of the command that gave that order
    parts="u1",  # a bit for each part that has directed it or had it made
    fresh="i1",  # 2 if it was made under the current command, 1 if under the one before
    recent="i1",  # likewise, for when it last had an order
    finished="?",
    walking="?",  # wants a step towards its goal this tick
    carrying="?",
    removed="?",
    seen=("u1", 2),
)

BULLET = record(x="f8", y="f8", id="i4", shooter="i2", target="i2", type="i1")

PLAYER = record(
    gold="i4",
    wasted="i4",  # the price of its dead units, and loads dropped
    visible=("u4", MAP_SIZE),
    explored=("u4", MAP_SIZE),
    seen_types=("u1", TYPE_COUNT),  # enemy types seen so far
    fog_stale="?",
    script="i1",
    soldier="i1",
    threshold="i1",
    limit="i1",
    last_seen="i1",  # Strong's memory of the enemy's soldier type
)

# What the executor has done under the command in force. All zero when there is none.
PROGRESS = record(
    active="?",
    decisions="i2",
    made=("i2", TYPE_COUNT),  # units and buildings ordered, by type
    orders=("i2", (6, TYPE_COUNT)),  # units given an order, by order kind and unit type
)

# The same for one part of the command. Counts stop at 255.
PART_PROGRESS = record(
    began="i4",  # the tick of its first order
    busy="i4",  # the last tick at which it gave an order, or its units were marching or making
    given="u1",  # orders
    made=("u1", TYPE_COUNT),
    orders=("u1", (6, MOBILE_TYPES)),
)

# What has happened since the command was given.
EVENTS = record(
    began="i4",  # the tick of the command
    most_gold="i4",
    most_soldiers="u1",
    most=("u1", TYPE_COUNT),  # owned at once, by type
    sighted=("u1", TYPE_COUNT),  # enemy types that have been in view
    attacked="?",
    last_buyer="i1",  # the part that last built or trained
)

GAME = record(
    random="u8",
    tick="i4",
    tick_limit="i4",
    next_id="i4",
    next_bullet_id="i4",
    unit_count="i4",
    bullet_count="i4",
    winner="i1",
    reason="i1",
    last_made="i1",  # the type that the executor last trained or built
    has_removals="?",
    water=("u4", MAP_SIZE),
    progress=PROGRESS,
    parts=(PART_PROGRESS, CHORES + 1),
    events=EVENTS,
    players=(PLAYER, 2),
    units=(UNIT, MAX_UNITS),  # the first `unit_count` slots, oldest first
    bullets=(BULLET, MAX_BULLETS),
)


@compiled
def draw(game: Record, low: int, high: int) -> int:
    """A uniform integer from low to high inclusive, from the game's own SplitMix64 generator."""
    game.random += np.uint64(0x9E3779B97F4A7C15)
    z = game.random
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return low + int(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1))) % (high - low + 1)
