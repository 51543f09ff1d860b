"""What the web process and a game worker say to each other.

Each message is a list of `(room number, item)`. The number 0 stands for the worker itself, and an
empty list from the web process says only that it is still there. The commonest reports are tuples,
which cross the pipe faster than dataclasses.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from game_server.live.events import Hold
from game_server.live.measures import Measures
from webapp.play import messages
from webapp.play.feed import Entry
from webapp.storage.columns import Base

WORKER = 0


@dataclass(frozen=True)
class Open:
    row: dict[str, Any]  # of the game, by column
    study_hashes: list[str]  # of the checkpoints that its study opened with


@dataclass(frozen=True)
class SetHold:
    hold: Hold
    on: bool


@dataclass(frozen=True)
class GoOn:
    pass


@dataclass(frozen=True)
class Resign:
    pass


@dataclass(frozen=True)
class Interrupt:
    """Sent to the worker itself, it interrupts every game and ends the process."""

    only_unbegun: bool = False  # the player's first act may have crossed this


Request = (
    Open
    | SetHold
    | GoOn
    | Resign
    | Interrupt
    | messages.Say
    | messages.GiveOrder
    | messages.FinishCommand
    | messages.SkipLesson
)


# The state as the socket sends it, the tick, and the clock ratio. A NamedTuple is slower to pickle.
Show = tuple[dict[str, Any], int, float | None]


@dataclass(frozen=True)
class Begin:
    changes: dict[str, Any]  # to the game's row


class Save(NamedTuple):
    """A row of the game's record, or changes to its own. `entry` is logged once it is committed."""

    table: type[Base]
    values: dict[str, Any]
    entry: Entry | None = None


@dataclass(frozen=True)
class Announce:
    """A log entry that does not wait for a commit."""

    entry: Entry


@dataclass(frozen=True)
class Refuse:
    code: str
    words: str
    request: messages.Say | messages.GiveOrder


@dataclass(frozen=True)
class End:
    """A room's last report. A game that never began has nothing to save."""

    last: Save | None
    measures: Measures


@dataclass(frozen=True)
class Broken:
    """The room could not be opened. The cause may name the executor, so only the log gets it."""


Report = Show | Begin | Save | Announce | Refuse | End | Broken
Last = End | Broken  # of a room's reports


@dataclass(frozen=True)
class Starting:
    stage: str


@dataclass(frozen=True)
class Ready:
    pass


@dataclass(frozen=True)
class Unfit:
    """It must be given no more games."""

    cause: str


Status = Starting | Ready | Unfit
