"""A habit: how the scripted executor settles what a command leaves unsaid.

One is drawn for each command, whatever the state. All zero is the one fixed way of the
tutorial and of the obedience trials.
"""

import numpy as np

from agent.demonstrations.groups import compiled
from game_server.minirts.state import Record, record

HABIT = record(
    seed="u4",
    # How many cells worse than the best a choice may be.
    target_slack="f4",
    mine_slack="f4",
    site_slack="f4",
    prey="i1",  # what a bare "attack" goes for first: FIGHTERS, PEASANTS or HALL
    any_soldier="?",  # for "soldiers": any type with a factory, or any at all if there is none
    any_factory="?",  # and the factories that stood before the command do not count
)
FIGHTERS, PEASANTS, HALL = range(3)


@compiled
def liking(habit: Record, key: int) -> float:
    """From 0 to 1, at random, but the same each time that a habit meets the same thing."""
    mixed = (np.int64(habit.seed) + 40503 * key) * 2654435761 % 2147483647
    return float(mixed * mixed % 2147483647 * 48271 % 2147483647 / 2147483647)
