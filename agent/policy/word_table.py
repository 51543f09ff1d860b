"""Pretrained vectors of English words, by which the encoder knows words it was not trained on."""

import torch
from torch import Tensor, nn

TABLE_WORDS = 15_000
TABLE_WIDTH = 96

# Checkpoints hold float16, in which whole numbers are exact from -2048 to 2048: twelve bits.
# So the table is stored as such cells, with three four-bit digits in each.
_HALF_RANGE = 2048
_KEY_DIGITS = 9
_STEP = 0.335  # between 16 levels; the least rounding error for a standard normal number


class WordTable(nn.Module):
    """Rows in order of `tokens.word_key`. It is never trained."""

    keys: Tensor
    vectors: Tensor

    def __init__(self) -> None:
        super().__init__()
        for name, digits in (("keys", _KEY_DIGITS), ("vectors", TABLE_WIDTH)):
            self.register_buffer(name, torch.zeros(TABLE_WORDS, digits // 3, dtype=torch.int16))

    def fill(self, keys: Tensor, vectors: Tensor) -> None:
        """From (TABLE_WORDS,) keys and (TABLE_WORDS, TABLE_WIDTH) numbers of variance 1."""
        order = keys.argsort()
        levels = (vectors[order] / _STEP + 7.5).round().clamp(0, 15).long()
        self.keys.copy_(_split(keys[order, None], 12) - _HALF_RANGE)
        self.vectors.copy_(_joined(levels.view(TABLE_WORDS, -1, 3), 4) - _HALF_RANGE)

    def forward(self, keys: Tensor) -> Tensor:
        """(words, TABLE_WIDTH), zero for a word that the table lacks."""
        known = _joined(self.keys.long() + _HALF_RANGE, 12)
        rows = torch.searchsorted(known, keys).clamp(max=TABLE_WORDS - 1)
        levels = _split(self.vectors[rows].int() + _HALF_RANGE, 4)
        return (levels - 7.5) * (_STEP * (known[rows] == keys))[:, None]


def _split(numbers: Tensor, bits: int) -> Tensor:
    """Each number as three digits of so many bits."""
    digits = [(numbers >> bits * place) & ((1 << bits) - 1) for place in range(3)]
    return torch.stack(digits, -1).flatten(-2)


def _joined(digits: Tensor, bits: int) -> Tensor:
    return digits[..., 0] + (digits[..., 1] << bits) + (digits[..., 2] << 2 * bits)
