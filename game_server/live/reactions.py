"""A game's wait after each command: for a listener to hear it, and for the reaction time."""

import math
from dataclasses import dataclass

import numpy as np

from game_server.live.listening import Hearing
from game_server.live.protocols import Answer, Game, Listener, Timing


@dataclass
class Reaction:
    """A command that the game waits on. Nothing of its answer shows before `until`."""

    until: float
    hearing: Hearing | None = None  # while the listener has not answered
    answer: Answer | None = None
    order: np.void | None = None
    ready: bool = False

    @property
    def wake_at(self) -> float:
        if self.hearing:
            return self.hearing.deadline
        return self.until if self.ready else math.inf


class Reactions:
    """Those of one room, which has at most one at a time."""

    def __init__(self, timing: Timing, listener: Listener | None) -> None:
        self.current: Reaction | None = None
        self._timing, self._listener = timing, listener
        self._unsent: Hearing | None = None
        self._unheard_in_a_row = 0
        self._last_heard = 0  # the number of the newest command that the listener has answered

    @property
    def listener_failed(self) -> bool:
        return self._unheard_in_a_row >= self._timing.max_unheard

    def never_heard(self, now: float) -> bool:
        """Whether the listener is overdue, and has answered nothing in this game."""
        reaction = self.current
        return bool(reaction and reaction.hearing and now > reaction.until and not self._last_heard)

    def start(self, game: Game, text: str, number: int, now: float) -> bool:
        """Wait on this command, if this game waits at all. Returns whether it must be heard."""
        timing = self._timing
        if self._listener or timing.reaction_seconds or timing.patient:
            self.current = Reaction(now + timing.reaction_seconds)
            if self._listener:
                deadline = now + timing.hear_seconds
                hearing = Hearing(self._listener, game.observe(), text, number, deadline)
                self.current.hearing = self._unsent = hearing
        return self._listener is not None

    def cancel(self) -> None:
        self.current = self._unsent = None

    def take_hearing(self) -> Hearing | None:
        hearing, self._unsent = self._unsent, None
        return hearing

    def heard(self, hearing: Hearing, answer: Answer) -> bool:
        """Returns whether this is the answer that the game waits for."""
        reaction = self.current
        if not answer.failure:
            self._last_heard = max(self._last_heard, hearing.number)
        if reaction is None or reaction.hearing is None:
            return False
        if hearing is not reaction.hearing:
            # Otherwise a player who keeps repeating a command would wait for ever.
            self._unheard_in_a_row += bool(answer.failure) and hearing.number > self._last_heard
            return False
        reaction.hearing, reaction.answer = None, answer
        return True

    def finish(self) -> None:
        if self.current and (answer := self.current.answer):
            self._unheard_in_a_row = self._unheard_in_a_row + 1 if answer.failure else 0
        self.current = None
