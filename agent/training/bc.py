"""Behaviour cloning: raise the likelihood of demonstrated orders."""

from pathlib import Path

import numpy as np
import torch

from agent.policy.network import Network
from agent.training import ranks
from agent.training.demo_sampler import DemoSampler, nll
from agent.training.run import Run, descend, ramp

BATCH = 256  # for each rank
BATCHES_PER_STEP = 200
LEARNING_RATE = 2e-3


def train_bc(
    network: Network, demos: DemoSampler, folder: Path, seed: int, samples: int, hidden: float
) -> Run:
    """The `hidden` share of each batch is planned play without its command, so that PPO starts
    from an autopilot that plays whole games.
    """
    uncommanded = int(BATCH * hidden)
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), fused=True)
    run = Run(folder, "bc", seed, {"network": network}, optimiser)
    batches = -(-samples // (BATCH * ranks.size()))
    for step, rng in run.steps(-(-batches // BATCHES_PER_STEP)):
        losses = []
        for batch in range(batches)[step * BATCHES_PER_STEP :][:BATCHES_PER_STEP]:
            examples = demos.sample(rng, BATCH - uncommanded)
            if uncommanded:
                examples = examples.joined(demos.sample_uncommanded(rng, uncommanded))
            loss = nll(network, examples)
            descend(optimiser, loss, LEARNING_RATE * ramp(batch, batches))
            losses.append(loss.item())
            run.samples += BATCH * ranks.size()
        run.log(nll=float(np.mean(losses)), validation_nll=demos.validation_nll(network))
    return run
