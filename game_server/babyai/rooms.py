"""Many rooms in one array, stepped together by Minigrid's rules."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

SIZE = 8  # cells a side, walls included
FLOOR = SIZE - 2
OBJECTS = 5
MAX_STEPS = 100
NOTHING = -1


class Action(IntEnum):
    """Numbered as in Minigrid."""

    LEFT = 0
    RIGHT = 1
    FORWARD = 2
    PICK_UP = 3


HEADINGS = ("east", "south", "west", "north")
DX, DY = np.array([[1, 0, -1, 0], [0, 1, 0, -1]], np.int8)

# Objects are listed in reading order, so their order does not give the target away.
ROOM = np.dtype(
    [
        ("x", np.int8),
        ("y", np.int8),
        ("heading", np.int8),
        ("steps", np.int8),
        ("picked", np.int8),  # the index of the object picked up, or NOTHING
        ("kinds", np.int8, OBJECTS),
        ("xs", np.int8, OBJECTS),
        ("ys", np.int8, OBJECTS),
    ]
)
Rooms = NDArray[np.void]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]
# From the rooms still in play, and their rows in the batch, to an action for each.
Policy = Callable[[Rooms, Integers], Integers]


def deal(rng: np.random.Generator, wanted: Flags) -> Rooms:
    """A room for each row of `wanted` (rooms, kinds): one target, and distractors to fill it."""
    rooms = np.zeros(len(wanted), ROOM)
    rooms["picked"] = NOTHING
    rooms["heading"] = rng.integers(len(HEADINGS), size=len(rooms))
    is_target = rng.integers(OBJECTS, size=(len(rooms), 1)) == np.arange(OBJECTS)
    allowed = wanted[:, None] == is_target[..., None]  # (rooms, objects, kinds)
    rooms["kinds"] = np.where(allowed, rng.random(allowed.shape), -1).argmax(axis=2)
    unplaced = np.arange(len(rooms))
    while len(unplaced):
        cells = rng.random((len(unplaced), FLOOR**2)).argsort(axis=1)[:, : OBJECTS + 1]
        cells[:, 1:].sort(axis=1)
        ys, xs = cells // FLOOR + 1, cells % FLOOR + 1
        rooms["x"][unplaced], rooms["y"][unplaced] = xs[:, 0], ys[:, 0]
        rooms["xs"][unplaced], rooms["ys"][unplaced] = xs[:, 1:], ys[:, 1:]
        unplaced = unplaced[~_all_within_reach(rooms[unplaced])]
    return rooms


def step(rooms: Rooms, actions: Integers) -> None:
    """Play one action in each room. Picking up from an empty cell only costs the step."""
    x, y = rooms["x"] + DX[rooms["heading"]], rooms["y"] + DY[rooms["heading"]]
    ahead = (rooms["xs"] == x[:, None]) & (rooms["ys"] == y[:, None])
    blocked = ahead.any(axis=1)
    on_floor = (np.minimum(x, y) >= 1) & (np.maximum(x, y) <= FLOOR)
    moving = (actions == Action.FORWARD) & on_floor & ~blocked
    rooms["x"][moving], rooms["y"][moving] = x[moving], y[moving]
    turn = (actions == Action.RIGHT).astype(np.int8) - (actions == Action.LEFT)
    rooms["heading"] = (rooms["heading"] + turn) % len(HEADINGS)
    picking = (actions == Action.PICK_UP) & blocked
    rooms["picked"][picking] = ahead.argmax(axis=1)[picking]
    rooms["steps"] += 1


def play(rooms: Rooms, policy: Policy) -> Rooms:
    """The rooms as their episodes end, under a policy that depends on nothing but the room.

    Such a policy repeats itself for ever once it is back in a pose, so that episode stops there.
    """
    ended = rooms.copy()
    rows, running = np.arange(len(rooms)), rooms.copy()
    visited = np.zeros((len(rooms), SIZE, SIZE, len(HEADINGS)), bool)
    while len(rows):
        visited[rows, running["x"], running["y"], running["heading"]] = True
        step(running, policy(running, rows))
        done = over(running) | visited[rows, running["x"], running["y"], running["heading"]]
        ended[rows[done]] = running[done]
        rows, running = rows[~done], running[~done]
    return ended


def over(rooms: Rooms) -> Flags:
    return np.asarray((rooms["picked"] != NOTHING) | (rooms["steps"] >= MAX_STEPS))


def picked_kinds(rooms: Rooms) -> Integers:
    """The kind of object picked up in each room, or NOTHING."""
    kinds = rooms["kinds"][np.arange(len(rooms)), rooms["picked"]]
    return np.where(rooms["picked"] == NOTHING, NOTHING, kinds)


def succeeded(rooms: Rooms, wanted: Flags) -> Flags:
    kinds = picked_kinds(rooms)
    return np.asarray((kinds != NOTHING) & wanted[np.arange(len(rooms)), kinds])


def _bit(x: Integers, y: Integers) -> NDArray[np.uint64]:
    return np.uint64(1) << (y * SIZE + x).astype(np.uint64)


_FLOOR_BITS = _bit(*np.mgrid[1 : FLOOR + 1, 1 : FLOOR + 1]).sum()


def _all_within_reach(rooms: Rooms) -> Flags:
    """Flood the floor from the agent, with a room's 64 cells as the bits of one integer."""
    objects = _bit(rooms["xs"], rooms["ys"]).sum(axis=1)
    reached = _bit(rooms["x"], rooms["y"])
    while True:
        touched = reached | reached << 1 | reached >> 1 | reached << SIZE | reached >> SIZE
        grown = touched & _FLOOR_BITS & ~objects
        if (grown == reached).all():
            return np.asarray(touched & objects == objects)
        reached = grown
