"""The environment in the plain spaces that libraries such as Stable-Baselines3 take."""

import re
import zlib
from collections.abc import Mapping
from typing import Any, SupportsFloat

import numpy as np
from gymnasium import Env, Wrapper, spaces
from numpy.typing import NDArray

from agent.gym.environments import Fields
from agent.policy.actions import ACTION_COUNT
from game_server.minirts.rules import MAP_SIZE, UNIT_CAP
from game_server.minirts.state import MAX_UNITS

WORD_BUCKETS = 256
PARTS = ("status", "made", "seen_types", "action_mask", "units", "map")  # after the words
_LARGEST = 15  # above the logarithm of any observation

Vector = NDArray[np.float32]
Choices = NDArray[np.int64]


class Flat(Wrapper[Vector, Choices, Fields, Mapping[str, Any]]):
    """One vector to observe, and one of whole numbers to act: action, target, x, y, unit flags."""

    env: Env[Any, Any]  # Gymnasium's own hint gives it the wrapper's spaces

    def __init__(self, env: Env[Any, Any]) -> None:
        super().__init__(env)
        whole = env.observation_space
        assert isinstance(whole, spaces.Dict)
        size = WORD_BUCKETS + sum(spaces.flatdim(whole[name]) for name in PARTS)
        self.observation_space = spaces.Box(-_LARGEST, _LARGEST, (size,), np.float32)
        choices = [ACTION_COUNT, MAX_UNITS, MAP_SIZE, MAP_SIZE, *[2] * UNIT_CAP]
        self.action_space = spaces.MultiDiscrete(choices)

    def reset(
        self, *, seed: int | None = None, options: Fields | None = None
    ) -> tuple[Vector, Fields]:
        seen, _ = self.env.reset(seed=seed, options=options)
        return _flattened(seen), {"command": seen["command"]}

    def step(self, action: Choices) -> tuple[Vector, SupportsFloat, bool, bool, Fields]:
        chosen = np.asarray(action, np.int64)
        fields = {"action": chosen[0], "target": chosen[1], "cell": chosen[2:4]}
        seen, reward, terminated, truncated, _ = self.env.step(
            fields | {"units": chosen[4:].astype(np.int8)}
        )
        return _flattened(seen), reward, terminated, truncated, {"command": seen["command"]}


def _flattened(seen: Fields) -> Vector:
    """On a logarithmic scale, since ticks and gold run into the thousands."""
    words = re.findall(r"\w+", seen["command"].lower())
    buckets = np.array([zlib.crc32(word.encode()) % WORD_BUCKETS for word in words], np.int64)
    parts = [np.bincount(buckets, minlength=WORD_BUCKETS), *(seen[n].ravel() for n in PARTS)]
    values = np.concatenate(parts).astype(np.float32)
    return np.asarray(np.sign(values) * np.log1p(np.abs(values)))
