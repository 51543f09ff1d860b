"""The part gate: a small network that says which parts of a plan to decide for now."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from agent.policy.actions import ACTION_KIND
from agent.policy.contexts import (
    CONTEXT_WIDTH,
    Contexts,
    context_fields,
    hands_over,
    to_contexts,
)
from agent.policy.part_features import PART_FEATURES, encode_parts
from agent.policy.parts import Vectors
from game_server.minirts.rules import CHORES, OrderKind
from game_server.minirts.state import Records

Indices = NDArray[np.int64]

WIDTH = 64


class PartRows(NamedTuple):
    """Parts of the plans in a batch of games, by game and then in the plan's order."""

    games: Indices
    parts: Indices
    contexts: Contexts


def every_part(vectors: Vectors) -> PartRows:
    """Each plan's parts, and its chores."""
    present = np.ones((len(vectors), CHORES + 1), bool)
    present[:, :CHORES] = vectors.any(2)
    games, parts = np.nonzero(present)
    return PartRows(games, parts, to_contexts(vectors, games, parts))


class PartGate(nn.Module):
    """Every part is scored by the same weights. Untrained, it opens the first part alone."""

    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Linear(CONTEXT_WIDTH, WIDTH)
        self.state = nn.Linear(PART_FEATURES, WIDTH)
        self.alone = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.in_turn = nn.GRU(WIDTH, WIDTH, batch_first=True)
        self.mix = nn.Sequential(nn.Linear(3 * WIDTH, WIDTH), nn.ReLU())
        self.together = nn.Sequential(nn.Linear(3 * WIDTH, WIDTH), nn.ReLU())
        self.score = nn.Linear(WIDTH, 1, bias=False)
        nn.init.zeros_(self.score.weight)
        self.prior = nn.Parameter(torch.tensor([1.0, *[-1.0] * CHORES]))

    def forward(self, observations: Records, rows: PartRows) -> Tensor:
        """For each row, the logit of its part being open."""
        features = encode_parts(observations, rows.games, context_fields(rows.contexts))
        words, state = torch.as_tensor(rows.contexts), torch.as_tensor(features)
        alone = self.alone(self.words(words) + self.state(state))

        # Each part hears from those before it and from the next, and then from all the others.
        turns = np.arange(len(rows.games)) - np.searchsorted(rows.games, rows.games)
        places = (torch.as_tensor(rows.games), torch.as_tensor(turns))
        padded = alone.new_zeros(len(observations), turns.max() + 1, WIDTH)
        in_order = padded.index_put(places, alone)
        heard, following = self.in_turn(in_order)[0][places], in_order.roll(-1, 1)[places]
        following = following * torch.as_tensor(rows.parts != CHORES)[:, None]
        each = self.mix(torch.cat([alone, heard, following], 1))
        sums = padded.index_put(places, each)
        earlier, total = sums.cumsum(1)[places] - each, sums.sum(1)[places[0]]
        hidden = self.together(torch.cat([each, earlier, total - earlier - each], 1))
        logits: Tensor = self.score(hidden)[:, 0] + self.prior[torch.as_tensor(rows.parts)]
        return logits

    @torch.no_grad()
    def open_parts(self, observations: Records, vectors: Vectors) -> PartRows:
        """At least one row for each game. Handing over gets the context of no command."""
        rows = every_part(vectors)
        commanded = np.asarray(vectors.any((1, 2)))[rows.games]
        opened = commanded
        if commanded.any():
            opened = commanded & (self(observations, rows).numpy(force=True) > 0)
        none_open = np.bincount(rows.games, opened, len(vectors))[rows.games] == 0
        opened = opened | (none_open & (rows.parts == CHORES))
        rows.contexts[~commanded | hands_over(rows.contexts)] = 0
        return PartRows(*(field[opened] for field in rows))


def acting_rows(rows: PartRows, choices: Records) -> Indices:
    """For each game, its first row that orders something, or else its first."""
    continues = ACTION_KIND[choices["action"]] == OrderKind.CONTINUE
    ranked = np.lexsort((continues, rows.games))
    return ranked[np.unique(rows.games[ranked], return_index=True)[1]]
