"""The network's view of an order: an action, a selection, and a target or a cell."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agent.policy.landmarks import compiled
from game_server.minirts.observation import Side
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import (
    BUILDINGS,
    COST,
    IS_MOBILE,
    MADE_BY,
    MAP_SIZE,
    NOTHING,
    SOLDIERS,
    TYPE_COUNT,
    UNIT_CAP,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, Records, record

BLOCK = 4  # cells along the side of a block
BLOCKS = MAP_SIZE // BLOCK

_PLAIN = (OrderKind.CONTINUE, OrderKind.IDLE, OrderKind.GATHER, OrderKind.ATTACK, OrderKind.MOVE)
ACTIONS = (
    *((kind, NOTHING) for kind in _PLAIN),
    *((OrderKind.TRAIN, what) for what in (UnitType.PEASANT, *SOLDIERS)),
    *((OrderKind.BUILD, what) for what in BUILDINGS),
)
ACTION_COUNT = len(ACTIONS)
ACTION_KIND, ACTION_WHAT = (np.array(column) for column in zip(*ACTIONS, strict=True))

# [action, unit type]: whether such a unit can take such an order.
CAN_TAKE = np.zeros((ACTION_COUNT, TYPE_COUNT), bool)
for _action, (_kind, _what) in enumerate(ACTIONS):
    if _what != NOTHING:
        CAN_TAKE[_action, MADE_BY[_what]] = True
    elif _kind != OrderKind.CONTINUE:
        CAN_TAKE[_action] = IS_MOBILE
CAN_TAKE[ACTION_KIND == OrderKind.GATHER] = np.arange(TYPE_COUNT) == UnitType.PEASANT

# Units and targets are indices into the observation.
CHOICE = record(action="i8", target="i8", block="i8", cell="i8", selected=("u1", UNIT_CAP))


@compiled
def can_take(unit: Record, action: int) -> bool:
    busy = ACTION_WHAT[action] != NOTHING and unit.making != NOTHING
    return bool(unit.side == Side.OWN and CAN_TAKE[action, unit.type] and not busy)


@compiled
def mark_legal(seen: Record, legal: NDArray[np.bool_]) -> None:
    """Set the flag of each action that some unit could take now."""
    owned = halls = enemies = mines = 0
    for index in range(seen.unit_count):
        unit = seen.units[index]
        enemies += unit.side == Side.ENEMY
        mines += unit.side == Side.MINE
        if unit.side == Side.OWN:
            owned += 1 + (unit.making != NOTHING)
            halls += unit.type == UnitType.TOWN_HALL
            for action in range(ACTION_COUNT):
                legal[action] |= can_take(unit, action)
    for action in range(ACTION_COUNT):
        kind, what = ACTION_KIND[action], ACTION_WHAT[action]
        if kind == OrderKind.CONTINUE:
            legal[action] = True
        elif kind == OrderKind.GATHER:
            legal[action] &= mines > 0 and halls > 0
        elif kind == OrderKind.ATTACK:
            legal[action] &= enemies > 0
        elif what != NOTHING:
            legal[action] &= seen.gold >= COST[what] and owned < UNIT_CAP


@compiled
def selectable(
    observations: Records, actions: NDArray[np.int64]
) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
    """Which units can take each action, and the most that may be selected."""
    able = np.zeros((len(actions), UNIT_CAP), np.bool_)
    most = np.full(len(actions), UNIT_CAP)
    for row, action in enumerate(actions):
        seen: Record = observations[row]
        for index in range(min(seen.unit_count, UNIT_CAP)):
            able[row, index] = can_take(seen.units[index], action)
        if ACTION_KIND[action] == OrderKind.BUILD:
            most[row] = 1
        elif ACTION_KIND[action] == OrderKind.TRAIN:
            most[row] = seen.gold // COST[ACTION_WHAT[action]]
    return able, most


def to_orders(observations: Records, choices: Records, parts: ArrayLike = 0) -> Records:
    orders = new_orders(len(choices))
    orders["part"] = parts
    ids = observations["units"]["id"]
    orders["kind"], orders["what"] = ACTION_KIND[choices["action"]], ACTION_WHAT[choices["action"]]
    orders["target"] = ids[np.arange(len(ids)), choices["target"]]
    orders["x"] = choices["block"] % BLOCKS * BLOCK + choices["cell"] % BLOCK
    orders["y"] = choices["block"] // BLOCKS * BLOCK + choices["cell"] // BLOCK
    orders["count"] = choices["selected"].sum(1)
    selected_first = np.argsort(choices["selected"] == 0, axis=1, kind="stable")
    orders["units"] = np.take_along_axis(ids, selected_first, 1)
    return orders


def to_choices(observations: Records, orders: Records) -> Records:
    choices = np.zeros(len(orders), CHOICE)
    ids = observations["units"]["id"]
    present = np.arange(ids.shape[1]) < observations["unit_count"][:, None]
    same = (orders["kind"][:, None] == ACTION_KIND) & (orders["what"][:, None] == ACTION_WHAT)
    choices["action"] = same.argmax(1)
    choices["target"] = ((ids == orders["target"][:, None]) & present).argmax(1)
    choices["block"] = orders["y"] // BLOCK * BLOCKS + orders["x"] // BLOCK
    choices["cell"] = orders["y"] % BLOCK * BLOCK + orders["x"] % BLOCK
    for place in range(orders["count"].max(initial=0)):
        named = (ids == orders["units"][:, place, None]) & (place < orders["count"][:, None])
        choices["selected"] |= (named & present)[:, :UNIT_CAP]
    return choices
