"""Deep Q-learning, the same for the world value functions and for the baseline."""

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agent.cerlla.values import DISCOUNT
from agent.training.run import Run, descend, ramp
from game_server.babyai.rooms import NOTHING, ROOM, Action, Integers, Rooms, over, step

ROOMS = 1000  # played side by side, so a round is this many environment steps
UPDATES = 4  # in each round
BATCH = 512
MEMORY_ROUNDS = 100
LEARNING_RATE = 2e-3
EXPLORATION = 0.25
TARGET_RATE = 0.2  # how far the target network moves towards the learner in a round

_EPISODE = np.dtype([("room", ROOM), ("aim", np.int16)])
_STEP = np.dtype([("before", ROOM), ("after", ROOM), ("aim", np.int16), ("action", np.int16)])


class Problem(Protocol):
    """What to learn. An aim is what the network is conditioned on: a goal, or a task's number."""

    acting_head: int

    def deal(self, rng: np.random.Generator, count: int) -> tuple[Rooms, Integers]:
        """New rooms, and an aim in each."""

    def relabel(self, rng: np.random.Generator, rooms: Rooms, aims: Integers) -> Integers:
        """The aims to learn about from steps that were taken for `aims`."""

    def rewards(self, after: Rooms, aims: Integers) -> NDArray[np.float32]:
        """(steps, heads)"""


class _Records(nn.Module):
    """A record array that is saved and restored with the networks."""

    def __init__(self, count: int, dtype: np.dtype[np.void]) -> None:
        super().__init__()
        self.bytes = nn.Buffer(torch.zeros(count * dtype.itemsize, dtype=torch.uint8))
        self.array = self.bytes.numpy().view(dtype)


class Learner:
    """Trains a `network` that maps rooms and aims to values of shape (rooms, heads, actions)."""

    def __init__(
        self,
        network: nn.Module,
        problem: Problem,
        folder: Path,
        name: str,
        seed: int,
        **kept: nn.Module,
    ) -> None:
        """`kept` are saved and resumed with it."""
        self._network, self._problem = network, problem
        self._target = copy.deepcopy(network).requires_grad_(False)
        self._optimiser = torch.optim.Adam(network.parameters(), fused=True)
        episodes, memory = _Records(ROOMS, _EPISODE), _Records(MEMORY_ROUNDS * ROOMS, _STEP)
        self._episodes, self._memory = episodes.array, memory.array
        parts = {"network": network, "target": self._target, "episodes": episodes, "memory": memory}
        self.run = Run(folder, name, seed, parts | kept, self._optimiser)

    def rounds(self, env_steps: int) -> Iterator[float]:
        """Train until `env_steps` have been played, and yield each round's loss."""
        total = env_steps // ROOMS
        for number, rng in self.run.steps(total):
            start = number % MEMORY_ROUNDS * ROOMS
            self._restart(rng, everywhere=number == 0)
            exploration = max(EXPLORATION, 1 - 10 * number / total)
            self._play(rng, exploration, self._memory[start : start + ROOMS])
            self.run.samples += ROOMS
            remembered = min(self.run.samples, len(self._memory))
            steps = self._memory.take(rng.integers(remembered, size=UPDATES * BATCH))
            yield self._learn(rng, steps, LEARNING_RATE * ramp(number, total))

    def _restart(self, rng: np.random.Generator, everywhere: bool) -> None:
        ended = np.flatnonzero(over(self._episodes["room"]) | everywhere)
        rooms, aims = self._problem.deal(rng, len(ended))
        self._episodes["room"][ended], self._episodes["aim"][ended] = rooms, aims

    @torch.no_grad()
    def _play(self, rng: np.random.Generator, exploration: float, record: NDArray[np.void]) -> None:
        rooms, aims = self._episodes["room"], self._episodes["aim"]
        best = self._network(rooms, aims)[:, self._problem.acting_head].numpy().argmax(axis=1)
        random = rng.integers(len(Action), size=ROOMS)
        actions = np.where(rng.random(ROOMS) < exploration, random, best)
        record["before"], record["aim"], record["action"] = rooms, aims, actions
        step(rooms, actions)
        record["after"] = rooms

    def _learn(self, rng: np.random.Generator, steps: NDArray[np.void], rate: float) -> float:
        aims = self._problem.relabel(rng, steps["before"], steps["aim"])
        targets = self._targets(steps["after"], aims)
        actions = torch.from_numpy(steps["action"].astype(np.int64))[:, None, None]
        for start in range(0, len(steps), BATCH):
            rows = slice(start, start + BATCH)
            values = self._network(steps["before"][rows], aims[rows])
            taken = values.take_along_dim(actions[rows], dim=2).squeeze(2)
            loss = nn.functional.huber_loss(taken, targets[rows], delta=0.1)
            descend(self._optimiser, loss, rate)
        for slow, quick in zip(self._target.parameters(), self._network.parameters(), strict=True):
            slow.lerp_(quick.detach(), TARGET_RATE)
        return loss.item()

    def _targets(self, after: Rooms, aims: Integers) -> Tensor:
        # The network cannot see the clock, so running out of steps is not an ending to it.
        goes_on = torch.from_numpy(after["picked"] == NOTHING)[:, None]
        future: Tensor = self._target(after, aims).amax(dim=2)
        return torch.from_numpy(self._problem.rewards(after, aims)) + DISCOUNT * goes_on * future
