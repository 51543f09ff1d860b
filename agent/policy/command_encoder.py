"""The command encoder: an LSTM over word vectors made from character n-grams."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from agent.language.tokens import BUCKETS, tokenise

WORD_WIDTH = 64
LSTM_WIDTH = 96
COMMAND_WIDTH = 128


class CommandEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.pieces = nn.EmbeddingBag(BUCKETS, WORD_WIDTH, mode="mean")
        nn.init.normal_(self.pieces.weight, std=0.1)
        self.norm = nn.LayerNorm(WORD_WIDTH)
        self.lstm = nn.LSTM(WORD_WIDTH, LSTM_WIDTH, batch_first=True, bidirectional=True)
        self.summary = nn.Sequential(
            nn.Linear(2 * LSTM_WIDTH, 256), nn.ReLU(), nn.Linear(256, COMMAND_WIDTH), nn.Tanh()
        )

    def forward(self, texts: Sequence[str]) -> Tensor:
        """(texts, COMMAND_WIDTH)"""
        tokens = tokenise(texts)
        vectors = self.norm(self.pieces(torch.tensor(tokens.pieces), torch.tensor(tokens.offsets)))
        starts = np.cumsum(tokens.lengths) - tokens.lengths
        pooled = vectors.new_zeros(len(texts), 2 * LSTM_WIDTH)
        # Texts of one length go through together, which is faster on a CPU than packing them.
        for length in np.unique(tokens.lengths):
            rows = np.flatnonzero(tokens.lengths == length)
            states, _ = self.lstm(vectors[torch.tensor(starts[rows, None] + np.arange(length))])
            pooled[torch.tensor(rows)] = states.max(dim=1).values
        command: Tensor = self.summary(pooled)
        return command

    @torch.no_grad()
    def embed(self, commands: Sequence[str | None]) -> Tensor:
        """Encode each distinct command once. No command is the zero embedding."""
        texts = [text for text in dict.fromkeys(commands) if text is not None]
        chunks = (self(texts[start : start + 2048]) for start in range(0, len(texts), 2048))
        table = torch.cat([torch.zeros(1, COMMAND_WIDTH), *chunks])
        row = {text: index for index, text in enumerate([None, *texts])}
        return table[[row[text] for text in commands]]
