"""What each socket event does, and how a refusal gets back to its sender."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from webapp import metrics
from webapp.play import messages
from webapp.play.lobby import Lobby
from webapp.play.messages import Join, Message, Refused
from webapp.play.seat import Seat
from webapp.storage.database import OUTAGES, cause_of

log = logging.getLogger(__name__)

Arguments = tuple[object, ...]

# Only the socket that last joined a game may send these.
SEATED_EVENTS: dict[str, tuple[type[Message], Callable[[Seat, Any], None]]] = {
    "command": (messages.Say, Seat.command),
    "vote": (messages.CastVote, Seat.vote),
    "hold": (messages.SetHold, Seat.hold),
    "skip_lesson": (messages.SkipLesson, Seat.skip_lesson),
    "order": (messages.GiveOrder, Seat.order),
    "done": (messages.FinishCommand, Seat.finish_command),
    "go_on": (Message, lambda seat, _: seat.go_on()),
    "resign": (Message, lambda seat, _: seat.resign()),
}


def parse(event: str, arguments: Arguments) -> Message:
    if event == "join":
        return messages.parse(Join, arguments)
    if event not in SEATED_EVENTS:
        raise Refused("malformed", "That message was not understood: no such event.")
    return messages.parse(SEATED_EVENTS[event][0], arguments)


class Dispatch:
    """Serves a socket by its id, whether it is open on this server or relayed from another."""

    def __init__(self, lobby: Lobby, emit: Callable[..., None]) -> None:
        self.lobby = lobby
        self._emit = emit

    def act(self, sid: str, owners: Sequence[str], event: str, message: Message) -> None:
        if isinstance(message, Join):
            self.lobby.join(sid, owners, message)
        else:
            SEATED_EVENTS[event][1](self.lobby.seat_of(sid), message)

    @contextmanager
    def refusing(self, sid: str, arguments: Arguments) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.refuse(sid, refusal, arguments)
        except OUTAGES as error:
            log.error("The database failed: %s", cause_of(error))
            words = "The server cannot reach its database."
            self.refuse(sid, Refused("unavailable", words), arguments)

    def refuse(self, sid: str, refusal: Refused, arguments: Arguments = ()) -> None:
        metrics.REFUSALS.labels(refusal.code).inc()
        reply = {"id": messages.client_id(arguments), "code": refusal.code, "message": str(refusal)}
        self._emit("refused", reply, to=sid)
