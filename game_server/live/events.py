"""What a room reports, in the order that it happens."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from game_server.live.protocols import Order


class Hold(StrEnum):
    """A reason for a game to stand still. It runs when there is none."""

    START = "start"
    PAUSE = "pause"
    TYPING = "typing"
    STEP = "step"
    READING = "reading"  # a player who gives the orders has a new command
    COMMAND = "command"  # nothing more can happen without a new one
    THINKING = "thinking"  # the executor has yet to answer, or its reaction time to pass
    HIDDEN = "hidden"
    DISCONNECTED = "disconnected"
    STORAGE = "storage"


@dataclass(frozen=True)
class Command:
    """A player's submission. A text of None hands over to autopilot."""

    id: str
    text: str | None
    source: str = "typed"


@dataclass(frozen=True)
class Begun:
    """The player's first act. Until then the game is untouched, and can be dealt again."""


@dataclass(frozen=True)
class CommandGiven:
    number: int  # from 1
    tick: int
    command: Command


@dataclass(frozen=True)
class WordsKept:
    """The newest command, such as a question, has left these earlier words in force."""

    text: str


@dataclass(frozen=True)
class OrderGiven:
    command: int  # the number of the command in force; 0 before the first
    tick: int
    order: Order


@dataclass(frozen=True)
class Replied:
    """The executor's words about a command. None means that it did not answer."""

    command: int
    tick: int
    text: str | None


@dataclass(frozen=True)
class DecisionMissed:
    """The executor raised or never answered, which counts as continuing."""

    tick: int


class Shown(NamedTuple):
    """A frame is due. Whoever is told draws it at once, before the game moves on."""

    tick: int
    whole: bool  # one without fog is due too: once per decision interval, and at the end
    holds: frozenset[Hold]
    decided: int  # the number of the newest command that has had a decision


@dataclass(frozen=True)
class Ended:
    """The last event. With no outcome the game was interrupted, and counts for nothing."""

    tick: int
    outcome: str | None
    reason: str | None
    executor_failed: bool = False  # it was interrupted for want of answers


Event = Begun | CommandGiven | WordsKept | OrderGiven | Replied | DecisionMissed | Shown | Ended
