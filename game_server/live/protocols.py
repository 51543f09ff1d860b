"""What a game and an executor must offer to be played live."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Frame = dict[str, Any]  # ready for JSON


class Ending(Protocol):
    """How a game ended, for the executor's side."""

    @property
    def outcome(self) -> str: ...

    @property
    def reason(self) -> str: ...


class Order(Protocol):
    """An order that the game accepted. It must be a dataclass of JSON-ready fields."""

    @property
    def kind(self) -> str: ...

    def describe(self) -> str:
        """The order in plain words."""


class Game(Protocol):
    """One game. Only the clock thread calls it."""

    @property
    def tick(self) -> int: ...

    @property
    def ending(self) -> Ending | None: ...

    def advance(self, ticks: int) -> None:
        """Play this many ticks, or up to the ending."""

    def set_command(self, active: bool) -> None:
        """Note a new command (True) or a hand-over to autopilot (False)."""

    def observe(self) -> NDArray[np.void]:
        """What the executor may know, as a fresh record array of shape (1,)."""

    def give(self, order: np.void) -> Order | None:
        """Apply one decision. None means that it ordered nothing."""

    def frame(self, fog: bool = True) -> Frame:
        """What to draw: the player's view, or without `fog` the whole state."""


class Executor(Protocol):
    """Turns words into orders. One instance may serve many games."""

    def decide(
        self, observations: NDArray[np.void], commands: Sequence[str | None]
    ) -> NDArray[np.void]:
        """One order for each observation. A command of None is autopilot."""


@dataclass(frozen=True)
class Answer:
    """What an executor made of a new command."""

    command: str | None = None  # the words to decide under; None keeps those in force
    say: str = ""  # a reply to the player
    failure: str | None = None  # why there was no answer, which is not the executor's doing
    # From a chat model: the call as it was made.
    prompt: Sequence[dict[str, str]] | None = None
    text: str | None = None
    unreadable: bool = False  # the text was not in the form asked for
    prompt_tokens: int | None = None
    answer_tokens: int | None = None


class Listener(Protocol):
    """An executor's memory of one game. Its calls may be slow, so each gets a thread."""

    def hear(self, observation: NDArray[np.void], command: str, number: int) -> Answer:
        """Called once for each command. `observation` has the shape (1,)."""

    def end(self, outcome: str | None) -> None:
        """The game is over. It has no outcome if it was cut short."""


@runtime_checkable
class Stateful(Protocol):
    """An executor that tells its games apart."""

    @property
    def deadline_seconds(self) -> float: ...

    @property
    def replies(self) -> bool: ...

    def start(self, game_id: str) -> tuple[Listener, Executor]:
        """Who hears this game's commands, and who gives its orders. It returns at once."""


@dataclass(frozen=True)
class Timing:
    """A game's pace, in ticks, and the room's patience, in seconds of wall time."""

    ticks_per_second: float
    decision_ticks: int
    # A command brings the next decision forward at most once in this many ticks.
    hurry_ticks: int
    frame_seconds: float = 0.2
    deadline_seconds: float = 1.0  # after which a decision is late
    grace_seconds: float = 0.0  # for which a late one is still waited for, before it is lost
    max_missed: int = 20  # decisions lost in a row, after which the game is interrupted
    abandon_seconds: float = 600.0
    # The game stands still for at least this long after each command, whoever answers.
    reaction_seconds: float = 0.0
    hear_seconds: float = 30.0  # a listener's deadline
    max_unheard: int = 3  # commands in a row, after which the game is interrupted
    patient: bool = False  # decisions are slow, so the player is told when the game waits
