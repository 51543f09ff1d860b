"""Demonstrations as batches of examples."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from agent.demonstrations.dataset import Demonstrations
from agent.policy.actions import to_choices
from agent.policy.command_encoder import COMMAND_WIDTH, CommandEncoder
from agent.policy.distribution import score
from agent.policy.features import forget_commands
from agent.policy.network import Network
from game_server.minirts.state import Records, join

VALIDATION_SIZE = 8192


class Examples(NamedTuple):
    observations: Records
    commands: Tensor
    choices: Records

    @classmethod
    def uncommanded(cls, observations: Records, choices: Records) -> "Examples":
        return cls(observations, torch.zeros(len(choices), COMMAND_WIDTH), choices)

    def joined(self, other: "Examples") -> "Examples":
        return Examples(
            join([self.observations, other.observations]),
            torch.cat([self.commands, other.commands]),
            join([self.choices, other.choices]),
        )

    def take(self, rows: NDArray[np.int64]) -> "Examples":
        commands = self.commands[torch.as_tensor(rows)]
        return Examples(self.observations.take(rows), commands, self.choices.take(rows))


def nll(network: Network, examples: Examples) -> Tensor:
    """The BC loss: the mean negative log-likelihood of the examples' orders."""
    return -score(network, *examples).log_prob.mean()


class _Source:
    """One set of demonstrations. The reader is frozen, so each text is embedded only once."""

    def __init__(self, demonstrations: Demonstrations, reader: CommandEncoder) -> None:
        self.demonstrations = demonstrations
        self.embeddings = reader.embed(demonstrations.texts)
        held_out = demonstrations.held_out
        self.training = _rows(~held_out, np.arange(len(held_out)))
        self.validation = _rows(held_out, self.training)
        self.planned = _rows(~held_out & demonstrations.labels["planned"], self.training)

    def examples(self, rows: NDArray[np.int64]) -> Examples:
        return self._labelled(self.demonstrations.observations.take(rows), rows)

    def read_once(self, rows: NDArray[np.int64]) -> Examples:
        """For validation, which is all that plain PPO reads."""
        return self._labelled(self.demonstrations.read_observations(rows), rows)

    def _labelled(self, observations: Records, rows: NDArray[np.int64]) -> Examples:
        labels = self.demonstrations.labels.take(rows)
        commands = self.embeddings[torch.as_tensor(labels["command"].astype(np.int64))]
        return Examples(observations, commands, to_choices(observations, labels["order"]))


def _rows(mask: NDArray[np.bool_], otherwise: NDArray[np.int64]) -> NDArray[np.int64]:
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

    def sample(self, rng: np.random.Generator, size: int, planned: bool = False) -> Examples:
        parts = (
            source.examples(rng.choice(source.planned if planned else source.training, count))
            for source, count in zip(
                self._sources, rng.multinomial(size, self._shares), strict=True
            )
            if count
        )
        return reduce(Examples.joined, parts)

    def sample_uncommanded(self, rng: np.random.Generator, size: int) -> Examples:
        observations, _, choices = self.sample(rng, size, planned=True)
        return Examples.uncommanded(forget_commands(observations), choices)

    @torch.no_grad()
    def validation_nll(self, network: Network) -> float:
        return float(nll(network, self.validation))
