"""Pretrained vectors of English words, by which the encoder knows words it was not trained on."""

import torch
from torch import Tensor, nn

TABLE_WORDS = 15_000
TABLE_WIDTH = 96

_STEP = 0.335  # between 16 levels; the least rounding error for a standard normal number
_KEY_OFFSET = 2**31  # keys are unsigned, and torch cannot search such a tensor


class WordTable(nn.Module):
    """Rows in order of `tokens.word_key`, with two numbers in a byte. It is never trained."""

    keys: Tensor
    vectors: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(TABLE_WORDS, dtype=torch.int32))
        pairs = torch.zeros(TABLE_WORDS, TABLE_WIDTH // 2, dtype=torch.uint8)
        self.register_buffer("vectors", pairs)

    def fill(self, keys: Tensor, vectors: Tensor) -> None:
        """From (TABLE_WORDS,) keys and (TABLE_WORDS, TABLE_WIDTH) numbers of variance 1."""
        order = keys.argsort()
        levels = (vectors[order] / _STEP + 7.5).round().clamp(0, 15).long()
        self.keys.copy_(keys[order] - _KEY_OFFSET)
        self.vectors.copy_(16 * levels[:, 0::2] + levels[:, 1::2])

    def forward(self, keys: Tensor) -> Tensor:
        """(words, TABLE_WIDTH), zero for a word that the table lacks."""
        wanted = (keys - _KEY_OFFSET).int()
        rows = torch.searchsorted(self.keys, wanted).clamp(max=TABLE_WORDS - 1)
        levels = torch.stack([self.vectors[rows] // 16, self.vectors[rows] % 16], -1).flatten(-2)
        return (levels - 7.5) * (_STEP * (self.keys[rows] == wanted))[:, None]
