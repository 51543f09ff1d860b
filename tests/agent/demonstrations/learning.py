"""Shows that a folder of demonstrations can be learned."""

import numpy as np
import torch

from agent.demonstrations.dataset import Demonstrations
from agent.policy.distribution import score
from agent.policy.executor import NeuralExecutor
from agent.training.demo_sampler import DemoSampler, nll
from agent.training.run import descend


def log_likelihoods(demonstrations):
    """Of each order, under an untrained network."""
    network, examples = _untrained(demonstrations)
    with torch.no_grad():
        return score(network, *examples).log_prob


def bc_loss_before_and_after(folder, steps=20):
    network, examples = _untrained(Demonstrations.read(folder))
    optimiser = torch.optim.AdamW(network.parameters())
    before = nll(network, examples).item()
    for _ in range(steps):
        descend(optimiser, nll(network, examples), 3e-3)
    return before, nll(network, examples).item()


def _untrained(demonstrations):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    executor = NeuralExecutor()
    source = DemoSampler(demonstrations, executor.reader)._sources[0]
    return executor.network, source.examples(np.arange(len(source.decisions)))
