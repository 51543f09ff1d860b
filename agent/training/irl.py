"""IRL: PPO under commands, on the game's reward plus one learned adversarially (AIRL)."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agent.commanders.base import Commander, Texts
from agent.policy.actions import ACTION_COUNT
from agent.policy.contexts import CONTEXT_WIDTH, are_commanded, context_fields
from agent.policy.distribution import score
from agent.policy.features import GAME_FEATURES, encode
from agent.training.bc import BATCH
from agent.training.demo_sampler import Examples
from agent.training.ppo import PPO, Floats
from agent.training.rollouts import CommanderFactory
from agent.training.run import descend
from game_server.minirts.state import Records

PLAYED_PER_BATCH = 1024
LEARNING_RATE = 5e-4
REWARD_WEIGHT = 0.01  # a game has about a hundred decisions, so the two rewards weigh alike
REWARD_LIMIT = 3.0


class Discriminator(nn.Module):
    """AIRL's f(state, command, action). It judges the action, not its units or its target."""

    def __init__(self) -> None:
        super().__init__()
        self.f = nn.Sequential(
            nn.Linear(GAME_FEATURES + CONTEXT_WIDTH, 128),
            nn.ReLU(),
            nn.Linear(128, 128),
            nn.ReLU(),
            nn.Linear(128, ACTION_COUNT),
        )

    def forward(self, examples: Examples, action_log_probs: Tensor) -> Tensor:
        """f - log pi: the log-odds of being a demonstration, and AIRL's reward."""
        games = encode(examples.observations, context_fields(examples.contexts)).games
        scores: Tensor = self.f(torch.as_tensor(np.concatenate([games, examples.contexts], 1)))
        actions = torch.tensor(examples.choices["action"])
        return scores.gather(1, actions[:, None]).squeeze(1) - action_log_probs


def discrimination_loss(demonstrated: Tensor, played: Tensor) -> Tensor:
    return nn.functional.softplus(-demonstrated).mean() + nn.functional.softplus(played).mean()


def in_half_the_games(new_commander: CommanderFactory) -> CommanderFactory:
    """The others have no command: an executor that always has one forgets how to play alone."""

    def speak(rng: np.random.Generator) -> Commander:
        speaking = new_commander(rng)

        def commander(observations: Records, games: Sequence[int], in_force: Texts) -> Texts:
            texts: list[str | None] = [None] * len(games)
            texts[::2] = speaking(observations[::2], games[::2], in_force[::2])
            return texts

        return commander

    return speak


def command_reward(odds: Floats, commanded: NDArray[np.bool_]) -> Floats:
    """Centred, or the policy would be paid for ending games early or for dragging them out."""
    reward = np.clip(odds, -REWARD_LIMIT, REWARD_LIMIT)
    mean = reward[commanded].mean() if commanded.any() else 0.0
    return np.asarray(REWARD_WEIGHT * commanded * (reward - mean), np.float32)


def train_irl(ppo: PPO, discriminator: Discriminator, decisions: int) -> None:
    optimiser = torch.optim.Adam(discriminator.parameters(), fused=True)
    for rng in ppo.iterations(decisions):
        rollout = ppo.play(rng)
        commanded = are_commanded(rollout.examples.contexts)
        judged = np.flatnonzero(commanded)
        for _ in range(-(-len(judged) // PLAYED_PER_BATCH)):
            # Against thinned demonstrations, waiting would look like the policy's own habit.
            shown, rows = ppo.demos.sample(rng, BATCH, "unthinned"), rng.choice(judged, BATCH)
            with torch.no_grad():
                shown_log_probs = score(ppo.network, *shown).action_log_prob
            loss = discrimination_loss(
                discriminator(shown, shown_log_probs),
                discriminator(rollout.examples.take(rows), rollout.action_log_probs[rows]),
            )
            descend(optimiser, loss, LEARNING_RATE)
            ppo.metrics["discrimination"] = loss.item()
        with torch.no_grad():
            odds = discriminator(rollout.examples, rollout.action_log_probs).numpy(force=True)
        reward = command_reward(odds, commanded).reshape(rollout.ended.shape)
        ppo.improve(rollout, rng, bonus=reward)
