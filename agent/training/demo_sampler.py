"""Demonstrations as batches of examples. An example is the decision for one part of a command."""

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from agent.demonstrations.dataset import KEPT_WAITS, Demonstrations
from agent.language.meaning import Verb
from agent.policy.actions import to_choices
from agent.policy.command_encoder import CommandEncoder
from agent.policy.contexts import Contexts, no_commands, to_contexts
from agent.policy.distribution import score
from agent.policy.network import Network
from agent.policy.parts import Vectors, to_vectors
from game_server.minirts.rules import CHORES, NOTHING, OrderKind
from game_server.minirts.state import Records, join

Indices = NDArray[np.int64]
# "balanced" repeats the rarer kinds of example; "unthinned" has them as often as they were played.
Pool = Literal["balanced", "unthinned", "planned"]

VALIDATION_SIZE = 8192
MOST_REPEATS = 12


class Examples(NamedTuple):
    observations: Records
    contexts: Contexts
    choices: Records

    @classmethod
    def uncommanded(cls, observations: Records, choices: Records) -> "Examples":
        return cls(observations, no_commands(len(choices)), choices)

    def joined(self, other: "Examples") -> "Examples":
        return Examples(
            join([self.observations, other.observations]),
            np.concatenate([self.contexts, other.contexts]),
            join([self.choices, other.choices]),
        )

    def take(self, rows: Indices) -> "Examples":
        return Examples(self.observations.take(rows), self.contexts[rows], self.choices.take(rows))


def nll(network: Network, examples: Examples) -> Tensor:
    """The BC loss: the mean negative log-likelihood of the examples' orders."""
    return -score(network, *examples).log_prob.mean()


class _Source:
    """One set of demonstrations, with an example for each part that a decision considered.

    Those are the open parts up to the one that gave the order; all before it continued.
    """

    def __init__(self, demonstrations: Demonstrations, reader: CommandEncoder) -> None:
        self.demonstrations, self.reader = demonstrations, reader
        labels = demonstrations.labels
        self.decisions, self.parts = np.nonzero(_considered(demonstrations))
        held_out = demonstrations.held_out[self.decisions]
        kept = _rows(~held_out, np.arange(len(held_out)))
        self.validation = _rows(held_out, kept)
        last = np.append(self.decisions[1:] != self.decisions[:-1], True)  # it has the order
        repeats = np.where(labels["thinned"][self.decisions[kept]], round(1 / KEPT_WAITS), 1)
        self.pools: dict[Pool, Indices] = {
            "balanced": kept.repeat(self._rarity(kept)),
            "unthinned": kept.repeat(repeats),
            "planned": _rows(~held_out & last & labels["planned"][self.decisions], kept),
        }

    def _rarity(self, rows: Indices) -> Indices:
        """How often to repeat each row. A march is one order, where a battle is dozens."""
        labels, plans = self.demonstrations.labels, self.demonstrations.plans
        if not len(plans):
            return np.ones(len(rows), np.int64)
        decisions, parts = self.decisions[rows], self.parts[rows]
        clauses = plans[labels["command"][decisions], parts % CHORES]
        spares = (clauses["spared"] != NOTHING) + 2 * (clauses["spared_count"] > 0)
        acts = labels["order"]["part"][decisions] == parts
        acts &= labels["order"]["kind"][decisions] != OrderKind.CONTINUE
        repeats = np.ones(len(rows))
        for trait in (clauses["verb"], 4 * clauses["who"] + spares, clauses["place"]):
            kinds = np.where(parts == CHORES, 0, 1 + trait.astype(np.int64)) * 2 + acts
            counts = np.bincount(kinds)
            rare = np.sqrt(len(rows) / 20 / counts[kinds])
            repeats = np.maximum(repeats, np.where(acts, rare, 1))
        return repeats.round().clip(max=MOST_REPEATS).astype(np.int64)

    def examples(self, rows: Indices) -> Examples:
        return self._labelled(self.demonstrations.take(self.decisions[rows]), rows)

    def read_once(self, rows: Indices) -> Examples:
        """For validation, which is all that plain PPO reads."""
        return self._labelled(self.demonstrations.read_observations(self.decisions[rows]), rows)

    def _labelled(self, observations: Records, rows: Indices) -> Examples:
        labels, parts = self.demonstrations.labels.take(self.decisions[rows]), self.parts[rows]
        orders, passed = labels["order"], labels["order"]["part"] != parts
        orders["kind"][passed], orders["what"][passed] = OrderKind.CONTINUE, NOTHING
        orders["count"][passed] = 0
        plans = self.demonstrations.plans
        # Where the meaning is known, the policy gets what the encoder is taught to read.
        vectors = (
            to_vectors(plans[labels["command"]]) if len(plans) else self._read[labels["command"]]
        )
        contexts = to_contexts(vectors, np.arange(len(rows)), parts)
        return Examples(observations, contexts, to_choices(observations, orders))

    @cached_property
    def _read(self) -> Vectors:
        """The encoder is frozen, so each text is read only once."""
        return self.reader.embed(self.demonstrations.texts).numpy(force=True)


def _considered(demonstrations: Demonstrations) -> NDArray[np.bool_]:
    """(decisions, parts). Without plans, every decision is the first part's."""
    labels, parts = demonstrations.labels, np.arange(CHORES + 1)
    if not len(demonstrations.plans):
        return np.tile(parts == 0, (len(labels), 1))
    opened = (labels["open"][:, None] >> parts & 1).astype(bool)
    opened[:, CHORES] |= ~opened.any(1)
    considered: NDArray[np.bool_] = opened & (parts <= labels["order"]["part"][:, None])
    # The script has no autopilot to show.
    considered[:, :CHORES] &= demonstrations.plans["verb"][labels["command"]] != Verb.HAND_OVER
    return considered


def _rows(mask: NDArray[np.bool_], otherwise: Indices) -> Indices:
    """A set of one game cannot be split, so it serves every purpose."""
    return np.flatnonzero(mask) if mask.any() else otherwise


class DemoSampler:
    """Draws from each set of demonstrations by its share, or by its size if none are given."""

    def __init__(
        self,
        demonstrations: Demonstrations | Sequence[Demonstrations],
        reader: CommandEncoder,
        shares: Sequence[float] = (),
    ) -> None:
        sets = [demonstrations] if isinstance(demonstrations, Demonstrations) else demonstrations
        self._sources = [_Source(each, reader) for each in sets]
        weights = np.array(shares or [len(each.labels) for each in sets])
        self._shares = weights / weights.sum()
        rng = np.random.default_rng(0)
        rows = [
            rng.permutation(source.validation)[: int(np.ceil(share * VALIDATION_SIZE))]
            for source, share in zip(self._sources, self._shares, strict=True)
        ]
        self.validation = reduce(Examples.joined, map(_Source.read_once, self._sources, rows))

    def sample(self, rng: np.random.Generator, size: int, pool: Pool = "balanced") -> Examples:
        parts = (
            source.examples(rng.choice(source.pools[pool], count))
            for source, count in zip(
                self._sources, rng.multinomial(size, self._shares), strict=True
            )
            if count
        )
        return reduce(Examples.joined, parts)

    def sample_uncommanded(self, rng: np.random.Generator, size: int) -> Examples:
        observations, _, choices = self.sample(rng, size, "planned")
        return Examples.uncommanded(observations, choices)

    @torch.no_grad()
    def validation_nll(self, network: Network) -> float:
        return float(nll(network, self.validation))
