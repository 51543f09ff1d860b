"""The distribution over orders: an action, a selection, then a target or a block and a cell."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from agent.policy.actions import ACTION_KIND, CHOICE, selectable
from agent.policy.best_selection import best_selection
from agent.policy.contexts import Contexts, context_fields, no_commands
from agent.policy.features import encode
from agent.policy.network import Network
from agent.policy.part_features import encode_parts
from agent.policy.selection import SIZE_SCORES, Selection, SizeScores
from agent.policy.target_features import encode_places, encode_targets
from game_server.minirts.game import MiniRTS
from game_server.minirts.observation import Side
from game_server.minirts.rules import OrderKind
from game_server.minirts.state import Records

Indices = NDArray[np.int64]

ILLEGAL = -1e9  # a finite logit, so that the entropy's gradient stays finite

# For each action: whether it needs a selection, a target, a place.
_STAGES = (
    ACTION_KIND != OrderKind.CONTINUE,
    np.isin(ACTION_KIND, (OrderKind.GATHER, OrderKind.ATTACK)),
    np.isin(ACTION_KIND, (OrderKind.MOVE, OrderKind.BUILD)),
)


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


def likeliest(network: Network, observations: Records, contexts: Contexts) -> Records:
    """The choices of `Decoding.BEST`, without the cost of their probabilities."""
    choices = np.zeros(len(observations), CHOICE)
    _Pass(network, observations, contexts, choices, Decoding.BEST, scored=False).walk()
    return choices


def score(
    network: Network, observations: Records, contexts: Contexts, choices: Records
) -> Decisions:
    return _Pass(network, observations, contexts, choices, Decoding.GIVEN).run()


def warm_up() -> None:
    """Compile the features of every stage, or load them from the cache."""
    seen = MiniRTS(0).observe()
    selected, most = selectable(seen, np.ones(1, np.int64))
    contexts, first = context_fields(no_commands(1)), np.zeros(1, np.int64)
    encode(seen, contexts)
    encode_parts(seen, first, contexts)
    encode_places(seen, selected, contexts["part"]["anchors"] > 0, first)
    encode_targets(seen, selected, np.full(1, Side.OWN.value))
    sizes = np.zeros((1, SIZE_SCORES), np.float32)
    best_selection(np.zeros(selected.sum(), np.float32), selected, (sizes, sizes, sizes), most)


class _Pass:
    """One walk down the stages. Each stage runs only on the rows whose action needs it."""

    def __init__(
        self,
        network: Network,
        observations: Records,
        contexts: Contexts,
        choices: Records,
        decoding: Decoding,
        scored: bool = True,
    ) -> None:
        self.network, self.observations = network, observations
        self.choices, self.decoding, self.scored = choices, decoding, scored
        self.contexts = context_fields(contexts)
        self.features = encode(observations, self.contexts)
        self.encoding = network(self.features, torch.as_tensor(contexts))
        self.log_prob = torch.zeros(len(observations))

    def run(self) -> Decisions:
        log_probs = self.walk().log_softmax(1)
        entropy = -(log_probs.exp() * log_probs).sum(1)
        actions = torch.as_tensor(self.choices["action"])[:, None]
        return Decisions(self.choices, self.log_prob, entropy, log_probs.gather(1, actions)[:, 0])

    def walk(self) -> Tensor:
        """Fill in the choices. Returns the actions' logits."""
        illegal = torch.as_tensor(~self.features.legal)
        logits: Tensor = self.network.action(self.encoding.games).masked_fill(illegal, ILLEGAL)
        self._pick("action", np.arange(len(illegal)), logits)
        actions = self.choices["action"]
        for stage, needed in zip((self._select, self._aim, self._place), _STAGES, strict=True):
            if len(rows := np.flatnonzero(needed[actions])):
                action = self.network.chosen_action(torch.as_tensor(actions[rows]))
                games = self.encoding.games.index_select(0, torch.as_tensor(rows))
                stage(
                    rows, self.observations.take(rows), (self.network.query(games) + action).relu()
                )
        return logits

    def _select(self, rows: Indices, observations: Records, queries: Tensor) -> None:
        able, most = selectable(observations, self.choices["action"][rows])
        units, owners = self._units(rows, able)
        members = self.network.member(units, queries, owners)
        wanted = torch.as_tensor(self.features.sizes[rows])
        sizes = SizeScores(self.network.size(queries), wanted, self.network.size_pull(queries))
        if self.decoding == Decoding.BEST:
            scores, plain, guesses, pulls = (each.numpy(force=True) for each in (members, *sizes))
            best = best_selection(scores, able, (plain, guesses, pulls), most)
            self.choices["selected"][rows] = best
        if not self.scored:
            return
        mask = torch.as_tensor(able)
        padded = torch.zeros(mask.shape).masked_scatter(mask, members)
        selection = Selection(padded, mask, sizes, torch.as_tensor(most))
        if self.decoding == Decoding.SAMPLE:
            self.choices["selected"][rows] = selection.sample().numpy(force=True)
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

    def _pick(self, field: str, rows: Indices, logits: Tensor) -> None:
        if self.decoding == Decoding.BEST:
            self.choices[field][rows] = logits.numpy(force=True).argmax(1)
        if not self.scored:
            return
        log_probs = logits.log_softmax(1)
        if self.decoding == Decoding.SAMPLE:
            self.choices[field][rows] = torch.multinomial(log_probs.exp(), 1)[:, 0].numpy(
                force=True
            )
        picked = torch.as_tensor(self.choices[field][rows])
        self._add(rows, log_probs.gather(1, picked[:, None]).squeeze(1))

    def _add(self, rows: Indices, log_prob: Tensor) -> None:
        self.log_prob = self.log_prob.index_add(0, torch.as_tensor(rows), log_prob)
