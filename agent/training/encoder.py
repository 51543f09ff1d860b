"""Training of the command encoder on fresh phrasings: each word's parts, and each part's fields."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from agent.language.meaning import Meaning, Verb
from agent.language.tokens import tokenise
from agent.policy.command_encoder import SLOTS, CommandEncoder
from agent.policy.part_fields import FIELDS, to_labels
from agent.policy.parts import to_clauses
from agent.policy.weight_file import SMALL_FLOAT
from agent.training import ranks
from agent.training.encoder_examples import UNMARKED, Example, draw_examples
from agent.training.muon import Muon
from agent.training.run import Run, descend
from agent.training.word_vectors import shipped_table
from game_server.minirts.rules import MAX_PARTS, NOTHING

PHRASINGS_PER_STEP = 15_680
GROUP = 56  # texts of about one length, which is quick for the LSTM
GROUPS_PER_BATCH = 4
LEARNING_RATE = 5e-3
WARM_UP = 0.02  # share of the run
WEIGHT_DECAY = 0.15
MEMBER_WEIGHT = 0.3  # of a word's membership loss, beside a field's
NO_LABEL = -100  # which torch's losses pass over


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
    round_pieces(encoder)
    return encoder, run


@torch.no_grad()
def round_pieces(encoder: CommandEncoder) -> None:
    """To eight bits, so that a checkpoint with two policies stays under 5 MB.

    A word is the mean of many pieces, in which the rounding averages out.
    """
    encoder.pieces.weight.copy_(encoder.pieces.weight.to(SMALL_FLOAT))


def reading_loss(encoder: CommandEncoder, batch: Sequence[Example]) -> tuple[Tensor, int]:
    """The loss of a text, and how many texts had every field right."""
    pooled, members = encoder(tokenise([example.text for example in batch]))
    bits = np.concatenate([example.members for example in batch])[:, None] >> np.arange(SLOTS)
    loss = MEMBER_WEIGHT * nn.functional.binary_cross_entropy_with_logits(
        members, torch.tensor(bits & 1).float(), torch.tensor(bits != UNMARKED), reduction="sum"
    )
    every_label = _labels([example.meaning for example in batch])
    texts, slots = torch.where(every_label[..., 0] != NO_LABEL)
    labels = every_label[texts, slots]
    fields = encoder.choose(pooled[texts, slots])
    wrong = torch.zeros(len(labels), dtype=torch.bool)
    for field, label in zip(fields, labels.T, strict=True):
        loss = loss + nn.functional.nll_loss(field, label, reduction="sum")
        wrong |= (field.argmax(-1) != label) & (label != NO_LABEL)
    return loss / len(batch), len(batch) - len(set(texts[wrong].tolist()))


def _labels(meanings: Sequence[Meaning]) -> Tensor:
    """(texts, SLOTS, FIELDS). The slot after a plan has no verb; parts too many are UNKNOWN."""
    labels = np.full((len(meanings), SLOTS, len(FIELDS)), NO_LABEL)
    parts = to_labels(to_clauses([meaning[:MAX_PARTS] for meaning in meanings]))
    for row, size in enumerate(map(len, meanings)):
        labels[row, : min(size, MAX_PARTS)] = parts[row, :size]
        verb = Verb.UNKNOWN if size > MAX_PARTS else NOTHING
        labels[row, min(size, MAX_PARTS), 0] = FIELDS["verb"].index(verb)
    return torch.tensor(labels)
