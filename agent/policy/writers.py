"""Ways to write a number as features. Each fills `out` from `at`, and returns where it stopped."""

import numpy as np
from numpy.typing import NDArray

from agent.policy.landmarks import FAR, compiled
from game_server.minirts.rules import NOTHING

Floats = NDArray[np.float32]


@compiled
def value(out: Floats, at: int, number: float) -> int:
    out[at] = number
    return at + 1


@compiled
def one_hot(out: Floats, at: int, index: int, size: int) -> int:
    if index != NOTHING:
        out[at + index] = 1
    return at + size


@compiled
def at_least(out: Floats, at: int, count: int, size: int) -> int:
    """Flags for count >= 1, count >= 2 and so on, which make exact counting easy."""
    for step in range(min(count, size)):
        out[at + step] = 1
    return at + size


@compiled
def write_gap(out: Floats, at: int, cells: float) -> int:
    """A distance, with soft flags for near and for within sight."""
    out[at] = min(cells, FAR) / 16
    out[at + 1] = min(max(5.5 - cells, 0.0), 1.0)
    out[at + 2] = min(max(9.5 - cells, 0.0), 1.0)
    return at + 3
