"""How widely the synthetic demonstrations vary where a command is silent."""

import numpy as np

from agent.demonstrations.habits import HABIT
from game_server.minirts.state import Records

# The share of commands that get a habit of their own, and its slack for a target, mine and site.
LEVELS = {
    "none": (0.0, 0, 0, 0),
    "some": (1.0, 6, 3, 4),
    "wide": (1.0, 30, 8, 8),
    "rare": (0.3, 30, 8, 8),
}


class Latitude:
    def __init__(self, level: str, seed: int) -> None:
        self.level, self._rng = level, np.random.default_rng(seed % 2**64)

    def draw(self, count: int) -> Records:
        habits, (share, *slacks) = np.zeros(count, HABIT), LEVELS[self.level]
        habits["seed"], habits["any_soldier"] = self._rng.integers(2**32, size=count), True
        habits["target_slack"], habits["mine_slack"], habits["site_slack"] = slacks
        if self.level != "some":
            habits["prey"], habits["any_factory"] = self._rng.integers(3, size=count), True
        if share < 1:
            habits[self._rng.random(count) >= share] = 0
        return habits
