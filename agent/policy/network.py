"""The executor's layers. Units are encoded as a set, gated by the command, and pointed at."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from agent.policy.actions import ACTION_COUNT, BLOCK, BLOCKS
from agent.policy.contexts import CONTEXT_WIDTH
from agent.policy.features import GAME_FEATURES, UNIT_FEATURES, Features
from agent.policy.part_features import WANTED_SIZES
from agent.policy.selection import SIZE_SCORES
from agent.policy.target_features import PLACE_FEATURES, TARGET_FEATURES

UNIT_WIDTH = 64
GAME_WIDTH = 192
POINTER_WIDTH = 48
SIDES = 3


class Encoding(NamedTuple):
    units: Tensor  # (units, UNIT_WIDTH)
    games: Tensor  # (observations, GAME_WIDTH)


class Pointer(nn.Module):
    """Scores candidates against the query of the row that each belongs to."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.key = nn.Linear(features, POINTER_WIDTH)
        self.query = nn.Linear(GAME_WIDTH, 2 * POINTER_WIDTH)

    def forward(self, candidates: Tensor, queries: Tensor, rows: Tensor) -> Tensor:
        shift, weight = (half.index_select(0, rows) for half in self.query(queries).chunk(2, -1))
        scores: Tensor = ((self.key(candidates) + shift).relu_() * weight).sum(-1)
        return scores


class PlacePointer(Pointer):
    """Scores a fixed grid of places, each of which also has a learned vector."""

    def __init__(self, places: int) -> None:
        super().__init__(PLACE_FEATURES)
        self.places = nn.Parameter(0.1 * torch.randn(places, POINTER_WIDTH))

    def score(self, places: Tensor, queries: Tensor) -> Tensor:
        shift, weight = self.query(queries).unsqueeze(1).chunk(2, dim=-1)
        scores: Tensor = ((self.key(places) + self.places + shift).relu_() * weight).sum(-1)
        return scores


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.command = nn.Sequential(nn.Linear(CONTEXT_WIDTH, GAME_WIDTH), nn.ReLU())
        self.game_in = nn.Linear(GAME_FEATURES, GAME_WIDTH)
        self.game_gate = nn.Linear(GAME_WIDTH, 2 * GAME_WIDTH)
        self.unit_in = nn.Linear(UNIT_FEATURES, UNIT_WIDTH)
        self.unit_gate = nn.Linear(2 * GAME_WIDTH, 2 * UNIT_WIDTH)
        self.unit_out = nn.Linear(UNIT_WIDTH, UNIT_WIDTH)
        self.join = nn.Linear(2 * GAME_WIDTH + SIDES * UNIT_WIDTH, GAME_WIDTH)
        self.think = nn.Sequential(
            nn.LayerNorm(GAME_WIDTH),
            nn.Linear(GAME_WIDTH, GAME_WIDTH),
            nn.ReLU(),
            nn.Linear(GAME_WIDTH, GAME_WIDTH),
        )
        self.norm = nn.LayerNorm(GAME_WIDTH)

        self.action = nn.Linear(GAME_WIDTH, ACTION_COUNT)
        self.chosen_action = nn.Embedding(ACTION_COUNT, GAME_WIDTH)
        self.query = nn.Linear(GAME_WIDTH, GAME_WIDTH)
        self.size = nn.Linear(GAME_WIDTH, SIZE_SCORES)
        self.size_pull = nn.Linear(GAME_WIDTH, WANTED_SIZES)
        nn.init.zeros_(self.size_pull.weight)
        nn.init.zeros_(self.size_pull.bias)
        self.member = Pointer(UNIT_WIDTH + UNIT_FEATURES)
        self.target = Pointer(UNIT_WIDTH + UNIT_FEATURES + TARGET_FEATURES)
        self.block = PlacePointer(BLOCKS**2)
        self.cell = PlacePointer(BLOCK**2)

    def forward(self, features: Features, contexts: Tensor) -> Encoding:
        rows = torch.as_tensor(features.rows)
        command = self.command(contexts)
        game = _film(self.game_in(torch.as_tensor(features.games)), *_gate(self.game_gate(command)))
        context = torch.cat([game, command], 1)

        # Chunk first, then index: half the copying in the backward pass.
        gates = (half.index_select(0, rows) for half in _gate(self.unit_gate(context)))
        units = self.unit_out(_film(self.unit_in(torch.as_tensor(features.units)), *gates)).relu_()
        groups = rows * SIDES + torch.as_tensor(features.sides)
        pooled = units.new_zeros(len(game) * SIDES, UNIT_WIDTH).index_add(0, groups, units)

        # The square root lets one unit stand out without fifty swamping the rest.
        joined = self.join(torch.cat([context, (pooled + 0.1).sqrt().view(len(game), -1)], 1))
        return Encoding(units, self.norm(joined + self.think(joined)))


def _gate(outputs: Tensor) -> tuple[Tensor, Tensor]:
    scale, shift = outputs.chunk(2, dim=-1)
    return 1 + scale, shift


def _film(features: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    return torch.addcmul(shift, features, scale).relu_()
