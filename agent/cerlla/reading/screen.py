"""Finds the words that name something the game lacks: another colour, a door, a position."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn

from agent.cerlla.reading.encoder import WIDTH, SentenceEncoder, fit
from agent.cerlla.reading.vocabulary import Vocabulary

MAX_WORDS = 60  # with punctuation; whatever follows is not read
THRESHOLD = 0.5


class Screen(nn.Module):
    """It judges a word in its sentence: "right away" is harmless, "on the right" is not.

    `names` are the words that were learned to name an attribute. `ambiguous` words name one in
    some sentences only ("a round thing", "this round"), and are always flagged.
    """

    def __init__(
        self, vocabulary: Vocabulary, names: Iterable[str], ambiguous: Iterable[str]
    ) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.names, self.ambiguous = frozenset(names), frozenset(ambiguous)
        self.encoder = SentenceEncoder(vocabulary, layers=1)
        self.head = nn.Linear(2 * WIDTH, 1)
        self.eval()

    def forward(self, numbers: Tensor) -> Tensor:
        logits: Tensor = self.head(self.encoder(numbers)).squeeze(2)
        return logits

    @torch.no_grad()
    def unreadable(self, words: Sequence[str]) -> list[str]:
        """Each run of words that it cannot read: the whole text, if none names an attribute."""
        if not words or len(words) > MAX_WORDS:
            return [" ".join(words[MAX_WORDS:])] if words else []
        chances = self(self.vocabulary.numbers(words)[None])[0].sigmoid().tolist()
        flags = [c > THRESHOLD or w in self.ambiguous for w, c in zip(words, chances, strict=True)]
        if not any(flags) and self.names.isdisjoint(words):
            return [" ".join(words)]
        runs = groupby(zip(words, flags, strict=True), lambda pair: pair[1])
        return [" ".join(word for word, _ in run) for flagged, run in runs if flagged]

    def learn(self, marked: Sequence[str], updates: int, rng: np.random.Generator) -> None:
        """In each sentence, square brackets mark the words that the game lacks, if any."""
        sentences, labels = [], []
        for text in marked:
            # `words` trims trailing commas, so a dummy "x" is added to each part and cut off.
            parts = [self.vocabulary.words(f"{p} x")[:-1] for p in re.split(r"[\[\]]", text)]
            sentences.append(self.vocabulary.numbers([word for part in parts for word in part]))
            labels.append([at % 2 for at, part in enumerate(parts) for _ in part])

        def loss(batch: Tensor, rows: Collection[int]) -> Tensor:
            targets = torch.tensor([labels[row] for row in rows], dtype=torch.float32)
            return nn.functional.binary_cross_entropy_with_logits(self(batch), targets)

        fit(self, sentences, loss, updates, rng)
