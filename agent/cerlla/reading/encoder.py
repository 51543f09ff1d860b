"""The sentence encoder under the screen, the tagger and the baseline, and how each is fitted."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from agent.cerlla.reading.vocabulary import UNKNOWN, VECTOR_WIDTH, Vocabulary
from agent.training.run import descend, ramp

WIDTH = 64
BATCH = 64
LEARNING_RATE = 4e-3
# Word dropout, to prepare for new words: the chance of only a pretrained vector, and of none.
AS_UNTRAINED, AS_UNKNOWN = 0.12, 0.01


class SentenceEncoder(nn.Module):
    """A two-way LSTM over each word's own learned vector plus its pretrained one."""

    def __init__(self, vocabulary: Vocabulary, layers: int) -> None:
        super().__init__()
        # A view and not a buffer, or each network would store the table again.
        self._pretrained = vocabulary.vectors.detach()
        self.own = nn.Embedding(len(vocabulary.trained) + 1, WIDTH)
        nn.init.normal_(self.own.weight, std=0.3)
        self.projection = nn.Linear(VECTOR_WIDTH, WIDTH, bias=False)
        self.lstm = nn.LSTM(WIDTH, WIDTH, layers, batch_first=True, bidirectional=True)
        self._always_shown = torch.zeros(len(vocabulary.vectors), dtype=torch.bool)

    def always_show(self, numbers: Tensor) -> None:
        """Exempt these words from being hidden in training."""
        self._always_shown[numbers] = True

    def forward(self, numbers: Tensor) -> Tensor:
        """(sentences, words) to (sentences, words, 2 * WIDTH). There is no padding."""
        own = numbers.masked_fill(numbers >= self.own.num_embeddings, UNKNOWN)
        if self.training:
            draws = torch.rand(numbers.shape) + self._always_shown[numbers]
            own = own.masked_fill(draws < AS_UNTRAINED, UNKNOWN)
            numbers = numbers.masked_fill(draws < AS_UNKNOWN, UNKNOWN)
        states: Tensor = self.lstm(self.own(own) + self.projection(self._pretrained[numbers]))[0]
        return states


def fit(
    network: nn.Module,
    sentences: Sequence[Tensor],
    loss: Callable[[Tensor, Collection[int]], Tensor],
    updates: int,
    rng: np.random.Generator,
) -> None:
    """`loss` is given a batch of sentences of one length, and their places in `sentences`."""
    by_length = defaultdict(list)
    for row, sentence in enumerate(sentences):
        by_length[len(sentence)].append(row)
    buckets = [np.array(rows) for rows in by_length.values()]
    shares = np.array([len(rows) for rows in buckets]) / len(sentences)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    network.train()
    for update, bucket in enumerate(rng.choice(len(buckets), updates, p=shares)):
        rows = rng.choice(buckets[bucket], BATCH).tolist()
        batch = torch.stack([sentences[row] for row in rows])
        descend(optimiser, loss(batch, rows), LEARNING_RATE * ramp(update, updates))
    network.eval()
