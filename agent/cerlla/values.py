"""World value functions: Q(state, goal, action) for nine attributes and the two bounding tasks."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agent.cerlla.view import Navigator
from game_server.babyai.rooms import NOTHING, OBJECTS, Flags, Integers, Rooms, deal, picked_kinds
from game_server.babyai.tasks import ATTRIBUTES, HAS, KINDS

DISCOUNT = 0.9
WANTED_REWARD = 1.0
# Above zero, so that a hopeless expression ends its episode at the nearest object. Discounted,
# the wanted reward stays above it for 21 steps.
UNWANTED_REWARD = 0.1
WRONG_GOAL_REWARD = -1.0

MAXIMUM, MINIMUM = len(ATTRIBUTES), len(ATTRIBUTES) + 1
BASIS = np.vstack([HAS, np.ones_like(HAS[:1]), np.zeros_like(HAS[:1])])  # (tasks, kinds) wanted
RANK = 4


def task_reward(picked: Integers, wanted: Flags) -> NDArray[np.float32]:
    """A task's own reward for a step. `wanted` says whether it wants the kind `picked`."""
    reward = np.where(wanted, WANTED_REWARD, UNWANTED_REWARD) * (picked != NOTHING)
    return np.asarray(reward, np.float32)


def extended_reward(picked: Integers, goals: Integers) -> NDArray[np.float32]:
    """(steps, basis tasks): each task's reward, but a penalty for ending at another goal."""
    rewards = task_reward(picked[:, None], BASIS.T[picked])
    rewards[(picked != NOTHING) & (picked != goals)] = WRONG_GOAL_REWARD
    return rewards


class WorldValues(nn.Module):
    """A goal is a kind of object. The tasks share all layers but the last, which is learned for
    each task and goal, so nothing tells the network which kinds an attribute covers but reward.
    """

    def __init__(self) -> None:
        super().__init__()
        self.navigator = Navigator(RANK)
        self.heads = nn.Parameter(0.5 + 0.1 * torch.randn(len(KINDS), len(BASIS), RANK))

    def forward(self, rooms: Rooms, goals: Integers) -> Tensor:
        """(rooms, basis tasks, actions)"""
        is_goal = torch.from_numpy(rooms["kinds"] == goals[:, None]).float()
        heads = self.heads.index_select(0, torch.from_numpy(goals.astype(np.int64)))
        values: Tensor = heads @ self.navigator(rooms, is_goal)
        return values

    @torch.no_grad()
    def of_every_goal(self, rooms: Rooms) -> NDArray[np.float32]:
        """(basis tasks, rooms, goals, actions), with each object in a room as a goal."""
        values: Tensor = self(rooms.repeat(OBJECTS), rooms["kinds"].ravel())
        return torch.unflatten(values, 0, (-1, OBJECTS)).permute(2, 0, 1, 3).numpy()


class GoalProblem:
    """Pre-training. Any step teaches every basis task, about any goal in its room."""

    acting_head = MAXIMUM

    def deal(self, rng: np.random.Generator, count: int) -> tuple[Rooms, Integers]:
        # A random set of wanted kinds gives every mix of objects, without using the 162 tasks.
        ranks = rng.random((count, len(KINDS))).argsort(axis=1)
        rooms = deal(rng, ranks < rng.integers(1, len(KINDS), size=(count, 1)))
        return rooms, _any_goal(rng, rooms)

    def relabel(self, rng: np.random.Generator, rooms: Rooms, aims: Integers) -> Integers:
        return np.where(rng.random(len(rooms)) < 0.5, aims, _any_goal(rng, rooms))

    def rewards(self, after: Rooms, aims: Integers) -> NDArray[np.float32]:
        return extended_reward(picked_kinds(after), aims)


def _any_goal(rng: np.random.Generator, rooms: Rooms) -> Integers:
    return np.asarray(rooms["kinds"][np.arange(len(rooms)), rng.integers(OBJECTS, size=len(rooms))])
