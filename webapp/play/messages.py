"""What a browser may send, and the words with which the rest is refused."""

import time
import unicodedata
from collections import deque
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from game_server.minirts.rules import MAP_SIZE, UNIT_CAP, UnitType
from webapp.core.texts import N_

MAX_COMMAND_LENGTH = 200  # characters
MAX_COMMANDS = 2000  # in one game
MAX_ORDERS = 5000  # that a player gives in one game
WINDOW_SECONDS = 10
COMMANDS_PER_WINDOW = 30
MESSAGES_PER_WINDOW = 300

OUT_OF_REACH = N_("The server that runs this game is out of reach.")

Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
UnitId = Annotated[int, Field(ge=0, lt=2**15)]
Cell = Annotated[list[Annotated[int, Field(ge=0, lt=MAP_SIZE)]], Field(min_length=2, max_length=2)]

_ORDER_FIELDS = {
    "gather": {"target"},
    "attack": {"target"},
    "move": {"cell"},
    "stop": set(),
    "build": {"what", "cell"},
    "train": {"what"},
}


class Refused(Exception):
    """Sent back to the client. The words must never name an executor."""

    def __init__(self, code: str, words: str) -> None:
        super().__init__(words)
        self.code = code


class Message(BaseModel):
    """A message with no fields."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class Join(Message):
    game: Id
    hidden: bool = False
    typing: bool = False
    polling: bool = False  # the socket is carried by long polling


class Say(Message):
    id: Id
    text: str | None  # None hands over to autopilot
    source: Literal["typed", "pasted", "picked"] = "typed"

    @field_validator("text", mode="before")
    @classmethod
    def _refuse_bad_text(cls, text: object) -> object:
        if not isinstance(text, str):
            return text
        if len(text) > MAX_COMMAND_LENGTH:
            raise Refused(
                "too_long",
                N_(
                    "A command can have up to {limit} characters. This one has {n}.",
                    limit=MAX_COMMAND_LENGTH,
                    n=format(len(text), ","),
                ),
            )
        if any(letter == "\0" or unicodedata.category(letter) == "Cs" for letter in text):
            raise Refused(
                "bad_character", N_("That command has a character that cannot be saved. Retype it.")
            )
        # Cf holds the zero-width characters.
        if all(letter.isspace() or unicodedata.category(letter) == "Cf" for letter in text):
            raise Refused("empty", N_("Type a command first."))
        return text


class CastVote(Message):
    id: Id
    command: int  # its number in the game
    followed: bool | None  # None withdraws the vote


class SetHold(Message):
    reason: Literal["pause", "typing", "hidden"]
    on: bool


class SkipLesson(Message):
    lesson: int


class GiveOrder(Message):
    id: Id | None = None
    kind: Literal["gather", "attack", "move", "stop", "build", "train"]
    units: Annotated[list[UnitId], Field(min_length=1, max_length=UNIT_CAP)]
    target: UnitId | None = None
    what: str | None = None
    cell: Cell | None = None

    @field_validator("what")
    @classmethod
    def _be_a_type(cls, what: str | None) -> str | None:
        if what not in (None, *(each.name.lower() for each in UnitType)):
            raise ValueError("no such type")
        return what

    @model_validator(mode="after")
    def _have_the_fields_of_its_kind(self) -> Self:
        given = {name for name in ("target", "what", "cell") if getattr(self, name) is not None}
        if given != _ORDER_FIELDS[self.kind]:
            raise ValueError("wrong fields")
        return self


class FinishCommand(Message):
    command: int  # its number in the game


M = TypeVar("M", bound=Message)


def parse(model: type[M], arguments: tuple[object, ...]) -> M:
    """The message that an event's arguments spell."""
    if len(arguments) > 1:
        raise Refused("malformed", "That message was not understood: send one object.")
    try:
        return model.model_validate(arguments[0] if arguments else {})
    except ValidationError as error:
        fault = error.errors()[0]
        field = next((name for name in model.model_fields if (name,) == fault["loc"]), None)
        cause = f"check its field “{field}”" if field else "send an object with only its own fields"
        raise Refused("malformed", f"That message was not understood: {cause}.") from error


def client_id(arguments: tuple[object, ...]) -> str | None:
    """The id by which the sender will know which of its messages was refused."""
    found = arguments[0].get("id") if arguments and isinstance(arguments[0], dict) else None
    # A lone surrogate could not be sent back.
    return found[:64].encode(errors="replace").decode() if isinstance(found, str) else None


class RateLimit:
    """At most `count` uses in any window. Refused attempts do not count."""

    def __init__(self, count: int) -> None:
        self._times: deque[float] = deque(maxlen=count)

    def spend(self) -> None:
        now = time.monotonic()
        if len(self._times) == self._times.maxlen and now - self._times[0] < WINDOW_SECONDS:
            raise Refused(
                "flood", N_("That is too much at once. Wait a few seconds and try again.")
            )
        self._times.append(now)
