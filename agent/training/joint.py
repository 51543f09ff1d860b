"""Joint: PPO with no command, plus beta times the BC loss (the paper's equation 3)."""

from functools import partial

import numpy as np
from torch import Tensor

from agent.training.bc import BATCH
from agent.training.demo_sampler import nll
from agent.training.ppo import PPO


def train_joint(ppo: PPO, decisions: int, beta: float) -> None:
    def bc_penalty(rng: np.random.Generator) -> Tensor:
        return beta * nll(ppo.network, ppo.demos.sample(rng, BATCH))

    for rng in ppo.iterations(decisions):
        ppo.improve(ppo.play(rng), rng, partial(bc_penalty, rng))
