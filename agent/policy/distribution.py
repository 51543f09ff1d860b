"""The distribution over orders: an action, a selection, then a target or a block and a cell."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from agent.policy.actions import ACTION_KIND, CHOICE, selectable
from agent.policy.contexts import Contexts, context_fields, no_commands
from agent.policy.features import encode
from agent.policy.network import Network
from agent.policy.part_features import encode_parts
from agent.policy.selection import Selection, SizeScores
from agent.policy.target_features import encode_places, encode_targets
from game_server.minirts.game import MiniRTS
from game_server.minirts.observation import Side
from game_server.minirts.rules import OrderKind
from game_server.minirts.state import Records

Indices = NDArray[np.int64]

ILLEGAL = -1e9  # a finite logit, so that the entropy's gradient stays finite


class Decoding(Enum):
    GIVEN = auto()  # score choices made elsewhere
    SAMPLE = auto()
    BEST = auto()  # the likeliest option at each stage in turn


class Decisions(NamedTuple):
    choices: Records
    log_prob: Tensor
    entropy: Tensor  # of the action alone, like the next
    action_log_prob: Tensor


def choose(
    network: Network, observations: Records, contexts: Contexts, decoding: Decoding
) -> Decisions:
    choices = np.zeros(len(observations), CHOICE)
    return _Pass(network, observations, contexts, choices, decoding).run()


def score(
    network: Network, observations: Records, contexts: Contexts, choices: Records
) -> Decisions:
    return _Pass(network, observations, contexts, choices, Decoding.GIVEN).run()


def warm_up() -> None:
    """Compile the features of every stage, or load them from the cache."""
    seen = MiniRTS(0).observe()
    selected, _ = selectable(seen, np.ones(1, np.int64))
    contexts, first = context_fields(no_commands(1)), np.zeros(1, np.int64)
    encode(seen, contexts)
    encode_parts(seen, first, contexts)
    encode_places(seen, selected, contexts["part"]["anchors"] > 0, first)
    encode_targets(seen, selected, np.full(1, Side.OWN.value))


class _Pass:
    """One walk down the stages. Each stage runs only on the rows whose action needs it."""

    def __init__(
        self,
        network: Network,
        observations: Records,
        contexts: Contexts,
        choices: Records,
        decoding: Decoding,
    ) -> None:
        self.network, self.observations = network, observations
        self.choices, self.decoding = choices, decoding
        self.contexts = context_fields(contexts)
        self.features = encode(observations, self.contexts)
        self.encoding = network(self.features, torch.as_tensor(contexts))
        self.log_prob = torch.zeros(len(observations))

    def run(self) -> Decisions:
        legal = torch.as_tensor(self.features.legal)
        logits = self.network.action(self.encoding.games).masked_fill(~legal, ILLEGAL)
        log_probs = self._pick("action", np.arange(len(legal)), logits)
        action_log_prob = self.log_prob
        kinds = ACTION_KIND[self.choices["action"]]
        stages = (
            (self._select, kinds != OrderKind.CONTINUE),
            (self._aim, (kinds == OrderKind.GATHER) | (kinds == OrderKind.ATTACK)),
            (self._place, (kinds == OrderKind.MOVE) | (kinds == OrderKind.BUILD)),
        )
        for stage, needed in stages:
            if needed.any():
                rows = np.flatnonzero(needed)
                action = self.network.chosen_action(torch.as_tensor(self.choices["action"][rows]))
                games = self.encoding.games.index_select(0, torch.as_tensor(rows))
                stage(
                    rows, self.observations.take(rows), (self.network.query(games) + action).relu()
                )
        entropy = -(log_probs.exp() * log_probs).sum(1)
        return Decisions(self.choices, self.log_prob, entropy, action_log_prob)

    def _select(self, rows: Indices, observations: Records, queries: Tensor) -> None:
        able, most = selectable(observations, self.choices["action"][rows])
        units, owners = self._units(rows, able)
        mask = torch.as_tensor(able)
        scores = torch.zeros(mask.shape).masked_scatter(
            mask, self.network.member(units, queries, owners)
        )
        wanted = torch.as_tensor(self.features.sizes[rows])
        sizes = SizeScores(self.network.size(queries), wanted, self.network.size_pull(queries))
        selection = Selection(scores, mask, sizes, torch.as_tensor(most))
        if self.decoding != Decoding.GIVEN:
            best = self.decoding == Decoding.BEST
            selected = selection.best() if best else selection.sample()
            self.choices["selected"][rows] = selected.numpy(force=True)
        self._add(rows, selection.log_prob(torch.as_tensor(self._selected(rows))))

    def _aim(self, rows: Indices, observations: Records, queries: Tensor) -> None:
        attacks = ACTION_KIND[self.choices["action"][rows]] == OrderKind.ATTACK
        sides = np.where(attacks, Side.ENEMY, Side.MINE)
        wanted, relations = encode_targets(observations, self._selected(rows), sides)
        units, owners = self._units(rows, wanted)
        candidates = torch.cat([units, torch.as_tensor(relations)], 1)
        logits = torch.full(wanted.shape, ILLEGAL).masked_scatter(
            torch.as_tensor(wanted), self.network.target(candidates, queries, owners)
        )
        self._pick("target", rows, logits)

    def _place(self, rows: Indices, observations: Records, queries: Tensor) -> None:
        selected, anchors = self._selected(rows), self.contexts["part"]["anchors"][rows] > 0
        blocks = encode_places(observations, selected, anchors, np.empty(0, np.int64))
        self._pick("block", rows, self.network.block.score(torch.as_tensor(blocks), queries))
        cells = encode_places(observations, selected, anchors, self.choices["block"][rows])
        self._pick("cell", rows, self.network.cell.score(torch.as_tensor(cells), queries))

    def _selected(self, rows: Indices) -> NDArray[np.bool_]:
        return np.asarray(self.choices["selected"][rows], bool)

    def _units(self, rows: Indices, mask: NDArray[np.bool_]) -> tuple[Tensor, Tensor]:
        """The masked units' encodings and features, and which of `rows` each belongs to."""
        owners, indices = np.nonzero(mask)
        flat = self.features.starts[rows][owners] + indices
        encoded = self.encoding.units.index_select(0, torch.as_tensor(flat))
        units = torch.cat([encoded, torch.as_tensor(self.features.units[flat])], 1)
        return units, torch.tensor(owners)

    def _pick(self, field: str, rows: Indices, logits: Tensor) -> Tensor:
        log_probs = logits.log_softmax(1)
        if self.decoding == Decoding.SAMPLE:
            self.choices[field][rows] = torch.multinomial(log_probs.exp(), 1)[:, 0].numpy(
                force=True
            )
        elif self.decoding == Decoding.BEST:
            self.choices[field][rows] = log_probs.argmax(1).numpy(force=True)
        picked = torch.as_tensor(self.choices[field][rows])
        self._add(rows, log_probs.gather(1, picked[:, None]).squeeze(1))
        return log_probs

    def _add(self, rows: Indices, log_prob: Tensor) -> None:
        self.log_prob = self.log_prob.index_add(0, torch.as_tensor(rows), log_prob)
