"""Trains the part gate to open the parts that the demonstrations had open."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from agent.demonstrations.dataset import Demonstrations
from agent.policy.gate import PartGate, every_part
from agent.policy.parts import to_vectors
from agent.training import ranks
from agent.training.run import Run, descend, ramp

BATCH = 256  # decisions, for each rank
BATCHES_PER_STEP = 200
LEARNING_RATE = 3e-3
VALIDATION_SIZE = 8192
ONE_PART_SHARE = 0.15  # of decisions under a single part that are drawn from: they teach little


def train_gate(gate: PartGate, demos: Demonstrations, folder: Path, seed: int, samples: int) -> Run:
    """`demos` must have plans."""
    optimiser = torch.optim.AdamW(gate.parameters(), betas=(0.9, 0.99), fused=True)
    run = Run(folder, "gate", seed, {"gate": gate}, optimiser)
    several = (demos.plans["verb"] >= 0).sum(1)[demos.labels["command"]] > 1
    drawn = several | (np.random.default_rng(0).random(len(several)) < ONE_PART_SHARE)
    training, held_out = (
        np.flatnonzero(drawn & side) for side in (~demos.held_out, demos.held_out)
    )
    validation = np.random.default_rng(0).permutation(held_out)[:VALIDATION_SIZE]
    batches = -(-samples // (BATCH * ranks.size()))
    for step, rng in run.steps(-(-batches // BATCHES_PER_STEP)):
        for batch in range(batches)[step * BATCHES_PER_STEP :][:BATCHES_PER_STEP]:
            logits, wanted = gate_logits(gate, demos, rng.choice(training, BATCH))
            loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, wanted.float())
            descend(optimiser, 10 * loss, LEARNING_RATE * ramp(batch, batches))
            run.samples += BATCH * ranks.size()
        with torch.no_grad():
            logits, wanted = gate_logits(gate, demos, validation)
        run.log(validation_errors=float(((logits > 0) != wanted).float().mean()))
    return run


def gate_logits(
    gate: PartGate, demos: Demonstrations, decisions: NDArray[np.int64]
) -> tuple[Tensor, Tensor]:
    """For each part of these decisions' commands: its logit, and whether it was open."""
    labels = demos.labels.take(decisions)
    rows = every_part(to_vectors(demos.plans[labels["command"]]))
    wanted = labels["open"][rows.games] >> rows.parts & 1
    return gate(demos.take(decisions), rows), torch.as_tensor(wanted > 0)
