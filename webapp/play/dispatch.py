"""What each socket event does, and how a refusal gets back to its sender."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from webapp.core.texts import N_
from webapp.play import messages
from webapp.play.game_session import GameSession
from webapp.play.lobby import Lobby
from webapp.play.messages import Join, Message, Refused
from webapp.storage.database import OUTAGES, cause_of
from webapp.web import metrics

log = logging.getLogger(__name__)

Arguments = tuple[object, ...]

# Only the socket that last joined a game may send these.
GAME_EVENTS: dict[str, tuple[type[Message], Callable[[GameSession, Any], None]]] = {
    "command": (messages.Say, GameSession.command),
    "vote": (messages.CastVote, GameSession.vote),
    "hold": (messages.SetHold, GameSession.hold),
    "skip_lesson": (messages.SkipLesson, GameSession.skip_lesson),
    "order": (messages.GiveOrder, GameSession.order),
    "done": (messages.FinishCommand, GameSession.finish_command),
    "go_on": (Message, lambda game_session, _: game_session.go_on()),
    "resign": (Message, lambda game_session, _: game_session.resign()),
}


def parse(event: str, arguments: Arguments) -> Message:
    if event == "join":
        return messages.parse(Join, arguments)
    if event not in GAME_EVENTS:
        raise Refused("malformed", "That message was not understood: no such event.")
    return messages.parse(GAME_EVENTS[event][0], arguments)


class Dispatch:
    """Serves a socket by its id, whether it is open on this server or relayed from another."""

    def __init__(self, lobby: Lobby, emit: Callable[..., None]) -> None:
        self._lobby = lobby
        self._emit = emit

    def act(self, sid: str, owners: Sequence[str], event: str, message: Message) -> None:
        if isinstance(message, Join):
            self._lobby.join(sid, owners, message)
        else:
            GAME_EVENTS[event][1](self._lobby.game_session_of(sid), message)

    def serve(self, sid: str, owners: Sequence[str], event: str, fields: object) -> None:
        """Parse and act on a relayed message."""
        with self.refusing(sid, (fields,)):
            self.act(sid, owners, event, parse(event, (fields,)))

    def leave(self, sid: str) -> None:
        self._lobby.leave(sid)

    def resign(self, game_id: str) -> None:
        """Only if it runs here."""
        self._lobby.resign_here(game_id)

    @contextmanager
    def refusing(self, sid: str, arguments: Arguments) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.refuse(sid, refusal, arguments)
        except OUTAGES as error:
            log.error("The database failed: %s", cause_of(error))
            words = N_("The server cannot reach its database.")
            self.refuse(sid, Refused("unavailable", words), arguments)

    def refuse(self, sid: str, refusal: Refused, arguments: Arguments = ()) -> None:
        metrics.REFUSALS.labels(refusal.code).inc()
        reply = {"id": messages.client_id(arguments), "code": refusal.code, "message": str(refusal)}
        self._emit("refused", reply, to=sid)
