"""A trained executor: networks read the words, choose the parts to act on, and pick the order."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from agent.policy.actions import CHOICE, to_orders
from agent.policy.command_encoder import CommandEncoder
from agent.policy.contexts import are_commanded
from agent.policy.distribution import likeliest
from agent.policy.gate import PartGate, acting_rows
from agent.policy.network import Network
from game_server.minirts.orders import new_orders
from game_server.minirts.state import Records


class NeuralExecutor(nn.Module):
    """Switch has a second network, `autopilot`, which plays when there is no command."""

    def __init__(self, switching: bool = False, reader: CommandEncoder | None = None) -> None:
        super().__init__()
        self.reader = reader or CommandEncoder()
        self.gate = PartGate()
        self.network = Network()
        self.autopilot = Network() if switching else None
        self.sha256 = ""  # of the file it was loaded from

    def decide(self, observations: Records, commands: Sequence[str | None]) -> Records:
        """One order for each observation. A command of None is autopilot."""
        return decide_together([self] * len(commands), observations, commands)

    def share_with(self, other: "NeuralExecutor") -> None:
        """Use its reader and its gate, where they equal ours. Neither may be trained afterwards."""
        if _equal(self.reader, other.reader):
            self.reader = other.reader
        if _equal(self.gate, other.gate):
            self.gate = other.gate


@torch.inference_mode()
def decide_together(
    executors: Sequence[NeuralExecutor], observations: Records, commands: Sequence[str | None]
) -> Records:
    """Each observation has its own executor. They must all share one reader and one gate."""
    if not executors:
        return new_orders(0)
    reader, gate = executors[0].reader, executors[0].gate
    rows = gate.open_parts(observations, reader.embed(commands).numpy(force=True))
    rows_of: defaultdict[Network, list[int]] = defaultdict(list)
    commanded = are_commanded(rows.contexts).tolist()
    for row, game in enumerate(rows.games.tolist()):
        executor = executors[game]
        switched = None if commanded[row] else executor.autopilot
        rows_of[switched or executor.network].append(row)
    choices = np.zeros(len(commanded), CHOICE)
    for network, own in rows_of.items():
        choices[own] = likeliest(network, observations.take(rows.games[own]), rows.contexts[own])
    acting = acting_rows(rows, choices)
    return to_orders(observations, choices.take(acting), rows.parts[acting])


def _equal(one: nn.Module, other: nn.Module) -> bool:
    if one is other:
        return True
    ours, theirs = one.state_dict(), other.state_dict()
    return ours.keys() == theirs.keys() and all(torch.equal(ours[at], theirs[at]) for at in ours)
