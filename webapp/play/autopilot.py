"""A game's time on autopilot, and the limit that a study may put on it."""

from collections.abc import Callable

from game_server.live import events
from webapp.core.texts import N_
from webapp.games.registry import game_spec
from webapp.games.spec import Reading
from webapp.storage.models import Game

AUTOPILOT_OFF = N_("Autopilot is off in this game. Say what your units should do.")


def autopilot_limit(game: Game) -> float | None:
    return game.autopilot_limit if game_spec(game.world).has_autopilot else None


class AutopilotTime:
    """Listens to one room, on the clock thread. A command that hands over counts from its start."""

    def __init__(self, limit: float | None, read: Callable[[str], Reading]) -> None:
        self._limit, self._read = limit, read
        self._begun = False
        self._on, self._in_words, self._since = True, False, 0  # under the command in force
        self._ticks = self._ticks_in_words = 0  # under those before it

    def note(self, event: events.Event) -> None:
        self._begun |= isinstance(event, events.Begun)
        if isinstance(event, events.CommandGiven):
            self._ticks += self._on * (event.tick - self._since)
            self._ticks_in_words = self.ticks_in_words(event.tick)
            text, self._since = event.command.text, event.tick
            self._in_words = text is not None and bool(self._read(text).hands_over)
            self._on = text is None or self._in_words
        elif isinstance(event, events.WordsKept) and self._read(event.text).hands_over:
            self._on = self._in_words = True  # no tick has passed since the command was given

    def ticks_in_words(self, tick: int) -> int:
        return self._ticks_in_words + self._in_words * (tick - self._since)

    def is_used_up(self, tick: int) -> bool:
        """Whether the game must wait for a command. The limit is a share of the time so far."""
        if self._limit is None or not (self._on and self._begun):
            return False
        return self._ticks + tick - self._since >= self._limit * tick

    def forbids(self, text: str | None) -> bool:
        """Any thread may ask."""
        return self._limit == 0 and (text is None or bool(self._read(text).hands_over))
