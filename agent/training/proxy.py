"""Learns the Random and Human Proxy commanders from demonstrations."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from agent.commanders.model import CommanderModel
from agent.demonstrations.dataset import KEPT_WAITS, Demonstrations
from agent.training.run import Run, descend, ramp
from game_server.minirts.state import join

COMMANDS = 500
BATCH = 256
EPOCHS = 8
LEARNING_RATE = 3e-3


def train_proxy(
    sets: Sequence[Demonstrations], folder: Path, seed: int
) -> tuple[CommanderModel, Run]:
    beginnings = [np.flatnonzero(each.observations["progress"]["decisions"] == 0) for each in sets]
    said = [
        [each.texts[command] for command in each.labels["command"][rows]]
        for each, rows in zip(sets, beginnings, strict=True)
    ]
    common = Counter(text for texts in said for text in texts if text).most_common(COMMANDS)
    model = CommanderModel([text for text, _ in common])
    index = {text: number for number, text in enumerate(model.texts)}
    in_force = sum(_decisions_under(each, index) for each in sets)
    model.durations = torch.as_tensor(in_force / np.array([n for _, n in common])).float()

    observations = join(
        [
            each.take(rows.compress([text in index for text in texts]))
            for each, rows, texts in zip(sets, beginnings, said, strict=True)
        ]
    )
    targets = torch.tensor([index[text] for texts in said for text in texts if text in index])
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)
    run = Run(folder, "commanders", seed, {"model": model}, optimiser)
    for epoch, rng in run.steps(EPOCHS):
        for rows in np.array_split(rng.permutation(len(targets)), -(-len(targets) // BATCH)):
            loss = nn.functional.cross_entropy(model(observations.take(rows)), targets[rows])
            descend(optimiser, loss, LEARNING_RATE * ramp(epoch, EPOCHS))
            run.log(nll=loss.item())
        run.samples += len(targets)
    return model, run


def _decisions_under(demonstrations: Demonstrations, index: dict[str, int]) -> np.ndarray:
    """For each text. Synthetic demonstrations keep only a share of the decisions that wait."""
    labels = demonstrations.labels
    numbers = np.array([index.get(text, len(index)) for text in demonstrations.texts])
    weights = np.where(labels["thinned"], 1 / KEPT_WAITS, 1)
    return np.bincount(numbers[labels["command"]], weights, len(index) + 1)[:-1]
