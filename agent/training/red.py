"""RED: alternate PPO with no command and BC on demonstrations mixed with its own wins."""

from functools import reduce

import numpy as np
import torch

from agent.policy.actions import CHOICE
from agent.policy.contexts import no_commands
from agent.training.bc import BATCH
from agent.training.demo_sampler import DemoSampler, Examples, nll
from agent.training.ppo import PPO, PPOOptions
from agent.training.rollouts import Rollout
from agent.training.run import descend
from game_server.minirts.observation import OBSERVATION
from game_server.minirts.state import raw

# A PPO phase must outlast a game and the queue, so that the queue holds the improved policy's wins.
# Distilling older ones takes the improvement back, and a long run then drifts into losing.
PHASE_ITERATIONS = 20
PLAYED_PER_BATCH = 1024  # the BC phase has one batch for this many decisions of the PPO phase
BC_LEARNING_RATE = 6e-4
QUEUE_SIZE = 50_000  # decisions; a short run, with fewer games at once, keeps fewer


class WinQueue:
    """The latest decisions of games that were won: the paper's D_k."""

    def __init__(self, capacity: int = QUEUE_SIZE) -> None:
        self.capacity, self.added = capacity, 0
        self._kept = Examples(
            np.zeros(capacity, OBSERVATION),
            no_commands(capacity),
            np.zeros(capacity, CHOICE),
        )
        self._unfinished: dict[int, list[Examples]] = {}  # by game

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, rollout: Rollout) -> None:
        decisions, games = rollout.ended.shape
        for game in range(games):
            ends = np.flatnonzero(rollout.ended[:, game])
            stretches = np.split(np.arange(decisions) * games + game, ends + 1)
            for number, rows in enumerate(stretches):
                self._unfinished.setdefault(game, []).append(rollout.examples.take(rows))
                if number < len(ends):
                    episode = self._unfinished.pop(game)
                    if rollout.won[ends[number], game]:
                        self._keep(reduce(Examples.joined, episode))

    def sample(self, rng: np.random.Generator, size: int) -> Examples:
        return self._kept.take(rng.integers(len(self), size=size))

    def _keep(self, episode: Examples) -> None:
        rows = (self.added + np.arange(len(episode.choices))) % self.capacity
        raw(self._kept.observations)[rows] = raw(episode.observations)
        raw(self._kept.choices)[rows] = raw(episode.choices)
        self._kept.contexts[rows] = episode.contexts
        self.added += len(rows)


def distillation_batch(
    demos: DemoSampler,
    wins: WinQueue,
    rng: np.random.Generator,
    own_wins: float = 1.0,
    demos_kept: float = 1.0,
) -> Examples:
    """Own wins and demonstrations in the ratio `own_wins` to `demos_kept`."""
    examples = demos.sample(rng, max(1, round(BATCH * demos_kept)))
    return examples.joined(wins.sample(rng, round(BATCH * own_wins))) if len(wins) else examples


def train_red(ppo: PPO, decisions: int, own_wins: float, demos_kept: float) -> None:
    wins = WinQueue(QUEUE_SIZE * ppo.options.games // PPOOptions.games)
    # Its own optimiser, so that neither phase inherits the other's momentum.
    optimiser = torch.optim.Adam(ppo.network.parameters(), fused=True)
    rates: list[float] = []  # one for each batch that the PPO phase has earned
    for rng in ppo.iterations(decisions):
        rollout = ppo.play(rng)
        ppo.improve(rollout, rng)  # equation 4
        wins.add(rollout)
        if ppo.rate:
            rates += [ppo.rate] * -(-rollout.ended.size // PLAYED_PER_BATCH)
        if ppo.iterations_left % PHASE_ITERATIONS == 0:  # so a run ends with equation 5
            for rate in rates:
                batch = distillation_batch(ppo.demos, wins, rng, own_wins, demos_kept)
                descend(optimiser, nll(ppo.network, batch), BC_LEARNING_RATE * rate)
            rates.clear()
