"""The engine's observations and orders, as Gymnasium's spaces hold them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from agent.commanders.base import Texts
from agent.gym.commands import CommandSpace
from agent.policy.actions import (
    ACTION_COUNT,
    ACTION_KIND,
    ACTION_WHAT,
    mark_legal,
    selectable,
)
from game_server.minirts.observation import KNOWN_UNIT, Side
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import MAP_SIZE, TYPE_COUNT, UNIT_CAP, OrderKind
from game_server.minirts.state import MAX_UNITS, Records

UNIT_COLUMNS = KNOWN_UNIT.names or ()
LAYERS = ("visible", "explored", "water")
_LARGE = 2**20  # above any count, id or sum of gold

# [action]: the side of the units that it can be aimed at, or -1.
_AIMS_AT = np.select(
    [ACTION_KIND == OrderKind.GATHER, ACTION_KIND == OrderKind.ATTACK], [Side.MINE, Side.ENEMY], -1
)


def observation_space() -> spaces.Dict:
    def numbers(*shape: int) -> spaces.Box:
        return spaces.Box(-1, _LARGE, shape, np.float32)

    return spaces.Dict(
        command=CommandSpace(),
        status=numbers(4),
        made=numbers(TYPE_COUNT),
        seen_types=spaces.MultiBinary(TYPE_COUNT),
        units=numbers(MAX_UNITS, len(UNIT_COLUMNS)),
        map=spaces.MultiBinary([len(LAYERS), MAP_SIZE, MAP_SIZE]),
        action_mask=spaces.MultiBinary(ACTION_COUNT),
        unit_mask=spaces.MultiBinary([ACTION_COUNT, UNIT_CAP]),
        target_mask=spaces.MultiBinary([ACTION_COUNT, MAX_UNITS]),
    )


def action_space() -> spaces.Dict:
    return spaces.Dict(
        action=spaces.Discrete(ACTION_COUNT),
        units=spaces.MultiBinary(UNIT_CAP),
        target=spaces.Discrete(MAX_UNITS),
        cell=spaces.MultiDiscrete([MAP_SIZE, MAP_SIZE]),
    )


def cells(rows: NDArray[Any]) -> NDArray[np.int8]:
    """Rows of bits, as [..., y, x]."""
    return np.asarray(rows[..., None] >> np.arange(MAP_SIZE, dtype=np.uint32) & 1, np.int8)


def to_observations(seen: Records, commands: Texts) -> dict[str, Any]:
    """For a batch of games."""
    legal = np.zeros((len(seen), ACTION_COUNT), bool)
    for game, flags in zip(seen, legal, strict=True):
        mark_legal(game, flags)
    able = np.stack([selectable(seen, np.full(len(seen), a))[0] for a in range(ACTION_COUNT)], 1)
    present = np.arange(MAX_UNITS) < seen["unit_count"][:, None]
    targets = (seen["units"]["side"][:, None] == _AIMS_AT[:, None]) & present[:, None]
    status = (seen["tick"], seen["gold"], seen["unit_count"], seen["progress"]["decisions"])
    return {
        "command": tuple(text or "" for text in commands),
        "status": np.stack(status, 1, dtype=np.float32),
        "made": seen["progress"]["made"].astype(np.float32),
        "seen_types": seen["seen_types"].astype(np.int8),
        "units": np.stack([seen["units"][name] for name in UNIT_COLUMNS], 2, dtype=np.float32),
        "map": np.stack([cells(seen[name]) for name in LAYERS], 1),
        "action_mask": legal.astype(np.int8),
        "unit_mask": (able & legal[..., None]).astype(np.int8),
        "target_mask": targets.astype(np.int8),
    }


def to_orders(seen: Records, shown: Mapping[str, Any], actions: Mapping[str, Any]) -> Records:
    """Masked units are left out, and a masked action or target continues."""
    rows, action = np.arange(len(seen)), np.asarray(actions["action"])
    chosen = np.logical_and(actions["units"], shown["unit_mask"][rows, action])
    aimed = (_AIMS_AT[action] < 0) | (shown["target_mask"][rows, action, actions["target"]] > 0)
    ids, orders = seen["units"]["id"], new_orders(len(seen))
    orders["count"] = chosen.sum(1) * aimed
    orders["kind"] = np.where(orders["count"], ACTION_KIND[action], OrderKind.CONTINUE)
    orders["what"], orders["target"] = ACTION_WHAT[action], ids[rows, actions["target"]]
    orders["x"], orders["y"] = np.transpose(actions["cell"])
    orders["units"] = np.take_along_axis(ids, np.argsort(~chosen, axis=1, kind="stable"), 1)
    return orders
