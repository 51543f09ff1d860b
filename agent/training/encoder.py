"""Training of the command encoder on fresh phrasings: each word's parts, and each part's fields."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from agent.language.tokens import tokenise
from agent.policy.command_encoder import SLOTS, CommandEncoder
from agent.training import ranks
from agent.training.encoder_examples import Example, draw_examples
from agent.training.muon import Muon
from agent.training.run import Run, descend
from agent.training.word_vectors import shipped_table

PHRASINGS_PER_STEP = 12_800
GROUP = 40  # texts of about one length, which is quick for the LSTM
GROUPS_PER_BATCH = 4
LEARNING_RATE = 7e-3
WARM_UP = 0.02  # share of the run
WEIGHT_DECAY = 0.05
MEMBER_WEIGHT = 0.3  # of a word's membership loss, beside a field's


def train_encoder(folder: Path, seed: int, phrasings: int) -> tuple[CommandEncoder, Run]:
    torch.manual_seed(seed)  # all ranks start from the same weights
    encoder = CommandEncoder()
    encoder.table = shipped_table()
    optimiser = Muon(encoder, WEIGHT_DECAY)
    run = Run(folder, "reader", seed, {"reader": encoder}, optimiser)
    batch_size = GROUP * GROUPS_PER_BATCH
    batches = -(-min(phrasings, PHRASINGS_PER_STEP) // batch_size)
    total = -(-phrasings // (batches * batch_size * ranks.size()))
    for step, rng in run.steps(total):
        examples = draw_examples(batches * batch_size, Random(int(rng.integers(2**63))))
        examples.sort(key=lambda example: len(example.members))
        groups = rng.permutation(range(0, len(examples), GROUP)).reshape(batches, -1)
        exact, losses = 0, 0.0
        for index, starts in enumerate(groups):
            batch = [example for start in starts for example in examples[start : start + GROUP]]
            loss, right = reading_loss(encoder, batch)
            position = (step * batches + index + 1) / (total * batches + 1)
            descend(optimiser, loss, LEARNING_RATE * min(position / WARM_UP, 1 - position))
            exact, losses = exact + right, losses + loss.item()
        run.samples += len(examples) * ranks.size()
        run.log(exact=exact / len(examples), loss=losses / batches)
    return encoder, run


def reading_loss(encoder: CommandEncoder, batch: Sequence[Example]) -> tuple[Tensor, int]:
    """The loss of a text, and how many texts had every field right."""
    pooled, members = encoder(tokenise([example.text for example in batch]))
    bits = np.concatenate([example.members for example in batch])[:, None] >> np.arange(SLOTS)
    loss = MEMBER_WEIGHT * nn.functional.binary_cross_entropy_with_logits(
        members, torch.tensor(bits & 1, dtype=torch.float32), reduction="sum"
    )
    texts = [row for row, example in enumerate(batch) for _ in example.labels]
    slots = [slot for example in batch for slot in range(len(example.labels))]
    labels = torch.tensor(np.concatenate([example.labels for example in batch]))
    fields = encoder.fields(encoder.part(pooled[texts, slots]))
    wrong = torch.zeros(len(labels), dtype=torch.bool)
    for field, label in zip(fields, labels.T, strict=True):
        loss = loss + nn.functional.nll_loss(field, label, reduction="sum")
        wrong |= (field.argmax(-1) != label) & (label >= 0)
    return loss / len(batch), len(batch) - len(torch.tensor(texts)[wrong].unique())
