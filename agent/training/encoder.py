"""Pre-training of the command encoder on fresh phrasings.

A linear probe must recover each meaning from the embedding. The probe is then thrown away: the
policy is conditioned on the embedding and learns for itself what to do about it.
"""

from pathlib import Path
from random import Random

import torch
from torch import nn

from agent.language.grammar import phrase
from agent.language.meaning import MAKING_VERBS, Clause, Meaning, Verb
from agent.language.random_plans import random_meaning
from agent.language.tokens import words
from agent.policy.command_encoder import COMMAND_WIDTH, CommandEncoder
from agent.training import ranks
from agent.training.run import Run, descend, ramp
from game_server.minirts.rules import TYPE_COUNT

CLASSES = 16
ABSENT = CLASSES - 1
BATCH = 128
PHRASES_PER_STEP = 32 * BATCH
LEARNING_RATE = 4e-3
TWO_PART_SHARE = 0.4  # most misreadings are of these


def probe_labels(meaning: Meaning) -> list[int]:
    """Each clause by position, then again by role, so that a request looks alike in both."""
    made = [ABSENT] * TYPE_COUNT
    for clause in meaning:
        if clause.verb in MAKING_VERBS:
            made[-1 if clause.what is None else clause.what] = clause.count
    directed = [clause for clause in meaning if Verb.MINE <= clause.verb <= Verb.NO_ATTACK]
    clauses = (meaning[0], meaning[1] if meaning[1:] else None, directed[-1] if directed else None)
    return [label for clause in clauses for label in _fields(clause)] + made


def _fields(clause: Clause | None) -> list[int]:
    if clause is None:
        return [ABSENT] * 6
    fields = (clause.verb, clause.what, clause.count, clause.who, clause.who_type, clause.place)
    return [ABSENT if value is None else int(value) for value in fields]


def train_reader(reader: CommandEncoder, folder: Path, seed: int, phrasings: int) -> Run:
    probe = nn.Linear(COMMAND_WIDTH, len(probe_labels((Clause(Verb.CHAT),))) * CLASSES)
    optimiser = torch.optim.AdamW([*reader.parameters(), *probe.parameters()], fused=True)
    run = Run(folder, "reader", seed, {"reader": reader, "probe": probe}, optimiser)
    total = -(-phrasings // (PHRASES_PER_STEP * ranks.size()))
    for step, rng in run.steps(total):
        random = Random(int(rng.integers(2**63)))
        meanings = [
            random_meaning(random, two_parts=TWO_PART_SHARE) for _ in range(PHRASES_PER_STEP)
        ]
        examples = [(phrase(meaning, random), probe_labels(meaning)) for meaning in meanings]
        examples.sort(key=lambda example: len(words(example[0])))
        # Each batch joins two runs of like length: quick for the LSTM, yet mixed.
        halves = rng.permutation(range(0, PHRASES_PER_STEP, BATCH // 2)).reshape(-1, 2)
        exact = 0
        for starts in halves:
            batch = [example for start in starts for example in examples[start:][: BATCH // 2]]
            labels = torch.tensor([labels for _, labels in batch])
            logits = probe(reader([text for text, _ in batch])).view(BATCH, CLASSES, -1)
            # Smoothing draws all wordings of one meaning to nearly one embedding.
            loss = nn.functional.cross_entropy(logits, labels, label_smoothing=0.02)
            descend(optimiser, loss * labels.shape[1], LEARNING_RATE * ramp(step, total))
            exact += int((logits.argmax(1) == labels).all(1).sum())
        run.samples += PHRASES_PER_STEP * ranks.size()
        run.log(exact=exact / PHRASES_PER_STEP)
    return run
