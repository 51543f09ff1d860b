"""Many games side by side. Training, evaluation and live play all step games through this."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from game_server.minirts.observation import OBSERVATION, observe_games
from game_server.minirts.orders import give_orders
from game_server.minirts.players import IDLE, Player
from game_server.minirts.progress import set_commands
from game_server.minirts.raids import muster
from game_server.minirts.rules import DECISION_TICKS, TICK_LIMIT
from game_server.minirts.state import GAME, Reason, Records, Script
from game_server.minirts.tick import advance_games, start_game


def new_game(
    seed: int, opponent: Player, player: Player = IDLE, tick_limit: int = TICK_LIMIT
) -> Records:
    """A state array of one game. The map depends on the seed alone."""
    state = np.zeros(1, GAME)
    state["random"], state["tick_limit"] = seed % 2**64, tick_limit
    first, second = ((int(p.script), int(p.soldier)) for p in (player, opponent))
    start_game(state[0], (first, second))
    for seat, (script, soldier) in enumerate((first, second)):
        if script == Script.RAID:
            muster(state[0], seat, soldier)
    return state


class Games:
    """The games in a state array. A game that has ended stays as it is."""

    def __init__(self, state: Records) -> None:
        self.state = state

    def __len__(self) -> int:
        return len(self.state)

    @property
    def ended(self) -> NDArray[np.bool_]:
        return np.asarray(self.state["reason"] != Reason.RUNNING)

    @property
    def won(self) -> NDArray[np.bool_]:
        """Where player 0 has won."""
        return np.asarray(self.state["winner"] == 0)

    def set_commands(self, changed: ArrayLike, active: ArrayLike) -> None:
        """Tell each game whether a new command or a hand-over (not `active`) has arrived."""
        shape = self.state.shape
        set_commands(self.state, np.full(shape, changed, bool), np.full(shape, active, bool))

    def observe(self) -> Records:
        # For one game, `np.zeros` would spend longer on the nested fields than observing takes.
        observations = np.frombuffer(bytearray(len(self) * OBSERVATION.itemsize), OBSERVATION)
        observe_games(self.state, observations)
        return observations

    def give(self, orders: Records) -> Records:
        """Give one order in each game; returns them cut down to the units that took them."""
        if len(orders) != len(self):
            raise ValueError(f"{len(orders)} orders for {len(self)} games")
        taken = orders.copy()
        give_orders(self.state, taken)
        return taken

    def advance(self, ticks: int = DECISION_TICKS) -> None:
        advance_games(self.state, ticks)
