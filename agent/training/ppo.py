"""Proximal policy optimisation. RL, Joint, RED and IRL all share this phase."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from agent.policy.distribution import score
from agent.training import ranks
from agent.training.critic import new_critic
from agent.training.demo_sampler import DemoSampler
from agent.training.rollouts import Rollout, RolloutCollector
from agent.training.run import Run, descend, ramp

Floats = NDArray[np.float32]
VALIDATE_EVERY = 10  # iterations


@dataclass(frozen=True)
class PPOOptions:
    games: int = 256  # for each rank
    decisions: int = 32  # of each game in one iteration
    minibatch: int = 512
    epochs: int = 1
    discount: float = 0.997
    gae_lambda: float = 0.93
    clip: float = 0.2
    entropy_bonus: float = 0.003
    shaping: float = 0.5  # weight of the potential
    learning_rate: float = 3e-4
    critic_learning_rate: float = 1e-3
    critic_epochs: int = 2
    warm_up_iterations: int = 10  # the value head learns while the policy is frozen

    @classmethod
    def for_run(cls, decisions: int) -> "PPOOptions":
        """A short run plays fewer games at once and warms up for less, so that it still learns."""
        games = int(np.clip(decisions // (100 * cls.decisions), 8, cls.games))
        iterations = decisions // (games * cls.decisions * ranks.size())
        return cls(games, warm_up_iterations=min(iterations // 5, cls.warm_up_iterations))


def advantages(
    rewards: Floats, values: Floats, ended: NDArray[np.bool_], discount: float, gae_lambda: float
) -> Floats:
    """Generalised advantage estimates. `values` has one more row than the rest."""
    estimates = np.zeros_like(values)
    for t in reversed(range(len(rewards))):
        future = discount * ~ended[t] * (values[t + 1] + gae_lambda * estimates[t + 1])
        estimates[t] = rewards[t] + future - values[t]
    return estimates[:-1]


def shaped_rewards(rollout: Rollout, options: PPOOptions) -> Floats:
    """+1 for a win and -1 for any other ending, plus the change in a potential.

    The potential is zero once a game ends, so shaping does not change which policy is best.
    """
    change = options.discount * rollout.leads[1:] * ~rollout.ended - rollout.leads[:-1]
    return np.asarray(rollout.ended * (2 * rollout.won - 1) + options.shaping * change, np.float32)


def clipped_loss(
    log_probs: Tensor, old_log_probs: Tensor, advantage: Tensor, clip: float
) -> Tensor:
    ratio = (log_probs - old_log_probs).exp()
    return -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()


class PPO:
    def __init__(
        self,
        collector: RolloutCollector,
        demos: DemoSampler,
        options: PPOOptions,
        folder: Path,
        name: str,
        seed: int,
        **kept: torch.nn.Module,
    ) -> None:
        """`kept` are a method's own networks, which are saved and resumed with the policy."""
        self.collector, self.network = collector, collector.network
        self.demos, self.options = demos, options
        self.critic = new_critic()
        self.optimiser = torch.optim.Adam(self.network.parameters(), fused=True)
        self.critic_optimiser = torch.optim.Adam(self.critic.parameters(), fused=True)
        parts = {"network": self.network, "critic": self.critic, **kept}
        self.run = Run(folder, name, seed, parts, self.optimiser)
        self.rate = 0.0  # the factor on learning rates: zero while the policy is frozen
        self.iterations_left = 0  # after the current one
        self.metrics: dict[str, float] = {}

    def iterations(self, decisions: int) -> Iterator[np.random.Generator]:
        """Drive the run until it has played this many decisions, logging `metrics` each time."""
        options = self.options
        total = -(-decisions // (options.games * options.decisions * ranks.size()))
        for iteration, rng in self.run.steps(total):
            learning = iteration - options.warm_up_iterations
            self.rate = ramp(learning, total - options.warm_up_iterations) if learning >= 0 else 0.0
            self.iterations_left = total - 1 - iteration
            yield rng
            if (iteration + 1) % VALIDATE_EVERY == 0:
                self.metrics["validation_nll"] = self.demos.validation_nll(self.network)
            self.run.log(**self.metrics)

    def play(self, rng: np.random.Generator) -> Rollout:
        rollout = self.collector.play(self.options.decisions, rng)
        self.run.samples += rollout.ended.size * ranks.size()
        if self.collector.results:
            self.metrics["win_rate"] = float(np.mean(self.collector.results))
        return rollout

    def improve(
        self,
        rollout: Rollout,
        rng: np.random.Generator,
        penalty: Callable[[], Tensor] | None = None,
        bonus: Floats | float = 0.0,
    ) -> None:
        """`penalty` is added to each minibatch's loss, and `bonus` to the rewards."""
        options = self.options
        advantage = self._criticise(rollout, shaped_rewards(rollout, options) + bonus, rng)
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        for rows in self._minibatches(len(advantage), options.epochs if self.rate else 0, rng):
            now, old = score(self.network, *rollout.examples.take(rows)), rollout.log_probs[rows]
            loss = clipped_loss(now.log_prob, old, advantage[rows], options.clip)
            loss = loss - options.entropy_bonus * now.entropy.mean()
            if penalty:
                loss = loss + penalty()
            descend(self.optimiser, loss, options.learning_rate * self.rate)
            self.metrics["entropy"] = now.entropy.mean().item()
            self.metrics["kl"] = (old - now.log_prob).mean().item()

    def _criticise(self, rollout: Rollout, rewards: Floats, rng: np.random.Generator) -> Tensor:
        """Estimate the advantages, then fit the value head to the returns."""
        options, states = self.options, torch.as_tensor(rollout.states)
        with torch.no_grad():
            values = self.critic(states).squeeze(2).numpy(force=True)
        advantage = advantages(rewards, values, rollout.ended, options.discount, options.gae_lambda)
        returns = torch.as_tensor(advantage + values[:-1]).flatten()
        states = states[:-1].flatten(0, 1)
        for rows in self._minibatches(len(returns), options.critic_epochs, rng):
            loss = (self.critic(states[rows]).squeeze(1) - returns[rows]).square().mean()
            descend(self.critic_optimiser, loss, options.critic_learning_rate)
        return torch.as_tensor(advantage).flatten()

    def _minibatches(
        self, size: int, epochs: int, rng: np.random.Generator
    ) -> Iterator[NDArray[np.int64]]:
        for _ in range(epochs):
            yield from np.array_split(rng.permutation(size), -(-size // self.options.minibatch))
