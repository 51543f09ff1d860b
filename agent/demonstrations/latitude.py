"""How widely the synthetic demonstrations vary where a command is silent."""

from typing import NamedTuple

import numpy as np

from agent.demonstrations.habits import HABIT
from game_server.minirts.state import Records


class Level(NamedTuple):
    share: float  # of commands that get a habit of their own
    slacks: tuple[int, int, int]  # for a target, a mine and a site
    careless: bool  # it may go for any prey, and pass over a factory that stands


LEVELS = {
    "none": Level(0.0, (0, 0, 0), careless=False),
    "some": Level(1.0, (6, 3, 4), careless=False),
    "wide": Level(1.0, (30, 8, 8), careless=True),
    "rare": Level(0.3, (30, 8, 8), careless=True),
}


class Latitude:
    def __init__(self, level: str, seed: int) -> None:
        self._level, self._rng = LEVELS[level], np.random.default_rng(seed % 2**64)

    def draw(self, count: int) -> Records:
        habits, level = np.zeros(count, HABIT), self._level
        habits["seed"], habits["any_soldier"] = self._rng.integers(2**32, size=count), True
        habits["target_slack"], habits["mine_slack"], habits["site_slack"] = level.slacks
        if level.careless:
            habits["prey"], habits["any_factory"] = self._rng.integers(3, size=count), True
        if level.share < 1:
            habits[self._rng.random(count) >= level.share] = 0
        return habits
