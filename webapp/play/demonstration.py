"""Be the executor: the scripted commander speaks, and the player gives the orders."""

from agent.demonstrations.human import HumanGame
from game_server.live.events import Command, Hold
from game_server.live.room import Room
from game_server.minirts.game import GivenOrder
from webapp.core.texts import N_
from webapp.play import messages
from webapp.storage.states import Source

_CANNOT = {
    "gather": N_("Only peasants mine, and they need a town hall."),
    "attack": N_("None of these units can attack that."),
    "move": N_("These units cannot go there."),
    "stop": N_("Buildings cannot be stopped."),
    "build": N_("That needs enough gold and a peasant who is not building."),
    "train": N_("That needs enough gold and a building that is not training."),
}


class Demonstration:
    """Runs on the clock thread, like its room."""

    def __init__(self, room: Room, game: HumanGame) -> None:
        self._room = room
        self._game = game
        self._commands = 0

    def finish_command(self, number: int) -> None:
        """Have the next command read. Naming this one keeps a double click from skipping two."""
        if number != self._commands or number >= messages.MAX_COMMANDS:
            return
        self._commands += 1
        if number:  # the player pressed Done
            self._room.begin()
        command = Command(f"scripted-{self._commands}", self._game.next_command(), Source.SCRIPTED)
        self._room.command(command)
        # The time taken to read is no part of the demonstration.
        self._room.hold(Hold.READING, self._room.begun)

    def order(self, message: messages.GiveOrder) -> str | None:
        """Returns why not, if no unit could take the order."""
        cell = (message.cell[0], message.cell[1]) if message.cell else None
        wanted = GivenOrder(
            message.kind, tuple(message.units), (), message.target, message.what, cell
        )
        return None if self._room.order(wanted.as_order()) else _CANNOT[message.kind]
