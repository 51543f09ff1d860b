"""A trained executor: the words go through the reader, and the network picks the order."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from agent.policy.actions import to_orders
from agent.policy.command_encoder import CommandEncoder
from agent.policy.distribution import Decoding, choose
from agent.policy.network import Network
from game_server.minirts.orders import new_orders
from game_server.minirts.state import Records


class NeuralExecutor(nn.Module):
    """Switch has a second network, `autopilot`, which plays when there is no command."""

    def __init__(self, switching: bool = False) -> None:
        super().__init__()
        self.reader = CommandEncoder()
        self.network = Network()
        self.autopilot = Network() if switching else None
        self.sha256 = ""  # of the file it was loaded from

    @torch.no_grad()
    def decide(self, observations: Records, commands: Sequence[str | None]) -> Records:
        """One order for each observation. A command of None is autopilot."""
        embeddings = self.reader.embed(commands)
        switched = np.array(
            [text is None and self.autopilot is not None for text in commands], bool
        )
        orders = new_orders(len(observations))
        for network, rows in ((self.network, ~switched), (self.autopilot, switched)):
            if network is not None and rows.any():
                seen = observations.compress(rows)
                decisions = choose(network, seen, embeddings[rows], Decoding.BEST)
                orders[rows] = to_orders(seen, decisions.choices)
        return orders
