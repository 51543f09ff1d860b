"""A distribution over sets of units that can count.

P(S) is proportional to exp(size_score[|S|] + the sum of the members' scores). One score for each
size lets the network ask for exactly two of five like peasants, which independent coins cannot, and
sharp member scores still express "all the archers" whatever their number.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from game_server.minirts.rules import UNIT_CAP

SIZE_SCORES = 7  # sizes from this one upwards share a score
SCORE_LIMIT = 12.0  # keeps a product of 50 weights inside a float64


class SizeScores(NamedTuple):
    plain: Tensor  # (rows, SIZE_SCORES)
    wanted: Tensor  # (rows, any): sizes that the command might mean, such as its count or a half
    pulls: Tensor  # the same shape: the score lost for each unit away from that size

    def up_to(self, largest: int) -> Tensor:
        """(rows, largest), from size 1."""
        sizes = torch.arange(1, largest + 1)
        misses = (sizes - self.wanted.clamp(1, UNIT_CAP)[:, :, None]).abs()
        return self.plain[:, sizes.clamp(max=SIZE_SCORES) - 1] - (
            self.pulls[:, :, None] * misses
        ).sum(1)


class Selection:
    def __init__(self, scores: Tensor, able: Tensor, sizes: SizeScores, most: Tensor) -> None:
        """`scores` and `able` are (rows, units), and `most` is (rows,)."""
        # Only the able units matter, so they are moved to the front and the rest cut off.
        width = int(able.sum(1).max())
        self.units = able.shape[1]
        self.order = able.int().argsort(dim=1, descending=True, stable=True)[:, :width]
        self.able = able.gather(1, self.order)
        self.scores = SCORE_LIMIT * torch.tanh(scores.gather(1, self.order).double() / SCORE_LIMIT)
        self.weights = self.scores.exp() * self.able

        # totals[n][:, k] sums the weights of all sets of k among the first n units.
        self.totals = [pad(self.weights.new_ones(len(able), 1), (0, width))]
        for weight in self.weights.unsqueeze(2).unbind(1):
            self.totals.append(self.totals[-1].addcmul(self.totals[-1].roll(1, 1), weight))

        allowed = torch.arange(1, width + 1) <= torch.minimum(most, able.sum(1))[:, None]
        self.size_scores = sizes.up_to(width).double()
        by_size = self.size_scores + self.totals[-1][:, 1:].where(allowed, 1.0).log()
        self.size_logits = by_size.masked_fill(~allowed, -torch.inf)

    def log_prob(self, selected: Tensor) -> Tensor:
        members = selected.gather(1, self.order)
        size_score = self.size_scores.gather(1, members.sum(1, keepdim=True) - 1).squeeze(1)
        return ((self.scores * members).sum(1) + size_score - self.size_logits.logsumexp(1)).float()

    def sample(self) -> Tensor:
        """How many, then which."""
        wanted = torch.multinomial(self.size_logits.softmax(1), 1) + 1
        members = torch.zeros_like(self.able)
        for n in reversed(range(members.shape[1])):
            left_out = self.totals[n].gather(1, wanted) / self.totals[n + 1].gather(1, wanted)
            taken = torch.rand_like(left_out) >= left_out
            members[:, n] = taken.squeeze(1)
            wanted -= taken.long()
        return members.new_zeros(len(members), self.units).scatter(1, self.order, members)
