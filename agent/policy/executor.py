"""A trained executor: networks read the words, choose the parts to act on, and pick the order."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from agent.policy.actions import CHOICE, to_orders
from agent.policy.command_encoder import CommandEncoder
from agent.policy.contexts import are_commanded
from agent.policy.distribution import Decoding, choose
from agent.policy.gate import PartGate, acting_rows
from agent.policy.network import Network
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

    @torch.no_grad()
    def decide(self, observations: Records, commands: Sequence[str | None]) -> Records:
        """One order for each observation. A command of None is autopilot."""
        rows = self.gate.open_parts(observations, self.reader.embed(commands).numpy(force=True))
        switched = ~are_commanded(rows.contexts) & (self.autopilot is not None)
        choices = np.zeros(len(switched), CHOICE)
        for network, mask in ((self.network, ~switched), (self.autopilot, switched)):
            if network is not None and mask.any():
                seen, contexts = observations.take(rows.games[mask]), rows.contexts[mask]
                choices[mask] = choose(network, seen, contexts, Decoding.BEST).choices
        acting = acting_rows(rows, choices)
        return to_orders(observations, choices.take(acting), rows.parts[acting])
