"""Every game on this server: which socket plays it, and who waits for a room."""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import partial

from flask import current_app
from sqlalchemy import select

from game_server.live.clock import Clock
from game_server.live.events import Hold
from game_server.live.inference import Inference
from webapp.core.settings import Settings
from webapp.play import history
from webapp.play.cluster.roster import Progress, Roster
from webapp.play.feed import Sender
from webapp.play.free_games import SWITCHED_OFF, Expiry
from webapp.play.game_session import GameSession, Threads
from webapp.play.messages import OUT_OF_REACH, Join, Refused
from webapp.play.recorder import Recorder
from webapp.play.setup import Setup, Setups
from webapp.storage.database import Database
from webapp.storage.models import Game, Participant, Study
from webapp.storage.states import GameStatus
from webapp.web import metrics

log = logging.getLogger(__name__)

BEAT_SECONDS = 0.02
BATCH_SECONDS = 0.1  # a call to a network takes about 4 ms for one game and 6 ms for fifty
NOT_YOURS = "This game does not exist, or belongs to another browser."
RESTARTING = "The server is restarting."


class Elsewhere(Refused):
    """Another server holds the game."""

    def __init__(self, server: str) -> None:
        super().__init__("unavailable", OUT_OF_REACH)
        self.server = server


class Lobby:
    """A game session lasts while its game runs or its player is connected."""

    def __init__(self, settings: Settings, database: Database, emit: Callable[..., None]) -> None:
        self.ready = threading.Event()
        self.resign_elsewhere: Callable[[str], None] = lambda _game_id: None
        self._capacity = settings.capacity
        self._free_play = settings.free_play
        self._database = database
        self._setups = Setups(settings)
        self._setups.networks.start()
        # Held while a session is made, so that `_lock`, which games need, never waits for a query.
        self._join_lock = threading.RLock()
        self._lock = threading.RLock()
        self._sessions: dict[str, GameSession] = {}  # by game id
        self._joined: dict[str, GameSession] = {}  # by socket id
        self._running: set[GameSession] = set()
        self._queue: dict[GameSession, Setup] = {}  # in order of arrival

        self._roster = Roster(database, settings.name)
        hurry = max(1.0, settings.speed)
        self._threads = Threads(
            Clock(Inference(BATCH_SECONDS / hurry), max(0.002, BEAT_SECONDS / hurry)),
            Recorder(database.apart(), self._note_trouble),
            Sender(emit),
        )
        self._roster.start(self)
        self._expiry = Expiry(database, self.discard)
        self.ready.set()

    @property
    def queued(self) -> int:
        return len(self._queue)

    @property
    def troubled(self) -> bool:
        """Whether games are waiting for the database."""
        return self._threads.recorder.troubled

    def join(self, sid: str, owners: Sequence[str], message: Join) -> None:
        """Attach this socket to its owner's game, in place of any older one."""
        with self._join_lock:
            if not self.ready.is_set():
                raise Refused("unavailable", RESTARTING)
            session, setup = self._sessions.get(message.game), None
            if session is None:
                session, setup = self._new_session(message.game, owners)
            elif session.game.owner not in owners:
                # A resume code may have moved the game to this browser since it was opened.
                with self._database.read() as db_session:
                    stored = db_session.get(Game, message.game)
                    if stored is None or stored.owner not in owners:
                        raise Refused("not_yours", NOT_YOURS)
                    session.game.owner = stored.owner
            with self._lock:
                if setup is None and not session.over and message.game not in self._sessions:
                    raise Refused("unavailable", "Please join again.")  # it just left the queue
                if self._joined.get(sid) is not session:
                    self.leave(sid)
                self._sessions[message.game] = self._joined[sid] = session
                if setup:
                    self._queue[session] = setup
                session.attach(sid, message)
                self._admit()

    def leave(self, sid: str) -> None:
        with self._lock:
            session = self._joined.pop(sid, None)
            # An old socket's goodbye can come after its successor has joined.
            if session is None or session.feed.sid != sid:
                return
            session.feed.attach(None)
            if session not in self._running:
                self._forget(session)

    def game_session_of(self, sid: str) -> GameSession:
        session = self._joined.get(sid)
        if session is None:
            raise Refused("not_joined", "Join a game first.")
        if session.feed.sid != sid:
            raise Refused("replaced", "This game is now open in another tab.")
        return session

    def resign(self, game_id: str) -> None:
        """Give up this game, or its place in the queue, on whichever server holds it."""
        if not self.resign_here(game_id):
            self.resign_elsewhere(game_id)

    def resign_here(self, game_id: str) -> bool:
        with self._join_lock, self._lock:
            session = self._sessions.get(game_id)
            if session and session.room and session.room.begun:
                if not session.room.ended:
                    session.resign()
            elif session and not session.over:
                self.discard(game_id)
            return session is not None

    def discard(self, game_id: str) -> None:
        """Close this game without writing anything, as when its rows are being deleted."""
        self._close(game_id, "not_yours", "This game was closed.")

    def surrender(self, game_id: str) -> None:
        """Close a game that is no longer this server's. Joining again shows what became of it."""
        self._close(game_id, "unavailable", OUT_OF_REACH)

    def unfinished(self) -> list[str]:
        with self._lock:
            return [game_id for game_id, session in self._sessions.items() if not session.over]

    def progress(self) -> dict[str, Progress]:
        """The games that run here, by id."""
        with self._lock:
            rooms = {session.game.id: session.room for session in self._running if session.room}
        return {
            game_id: Progress(int(room.measures.played_ticks), room.measures.clock_ratio, room.held)
            for game_id, room in rooms.items()
        }

    def snapshot(self) -> dict[str, Progress]:
        """The games that run on any server, by id."""
        return self._roster.elsewhere | self.progress()

    def stop(self) -> None:
        """Interrupt every game, and save and announce all that happened before."""
        with self._lock:
            self.ready.clear()
        self._expiry.stop()
        self._threads.clock.stop()
        self._threads.recorder.stop()
        self._threads.sender.stop()
        self._roster.stop()
        self._setups.networks.stop()

    def _new_session(self, game_id: str, owners: Sequence[str]) -> tuple[GameSession, Setup | None]:
        """With no setup if the game is over."""
        self._roster.claim(game_id, owners)
        with self._database.read() as db_session:
            game = db_session.get(Game, game_id)
            if game is None or game.owner not in owners:
                raise Refused("not_yours", NOT_YOURS)
            if game.status in history.OVER:
                session = GameSession(game, history.stored_entries(db_session, game), self._threads)
                frame = history.last_frame(db_session, game_id, fog=True)
                session.feed.show({"frame": frame and frame.decode(), "holds": []})
                return session, None
            own = Participant.id == game.participant_id
            of_study = select(Study.checkpoints).join_from(Study, Participant).where(own)
            hashes = list((db_session.scalar(of_study) or {}).values())
        if game.participant_id is None and not self._free_play:
            raise Refused("not_yours", SWITCHED_OFF)
        if game.server not in (None, self._roster.name):
            raise Elsewhere(game.server or "")
        if game.status == GameStatus.RUNNING:  # its room is gone
            self._roster.interrupt(game_id)
            raise Refused("unavailable", OUT_OF_REACH)
        try:
            return GameSession(game, [], self._threads), self._setups.prepare(game, hashes)
        except Exception as error:  # its words may name the executor, so only the log gets them
            log.exception("Game %s cannot start", game_id)
            words = "This game cannot start. Please tell whoever runs this site."
            raise Refused("broken", words) from error

    def _admit(self) -> None:
        while self._queue and len(self._running) < self._capacity and self.ready.is_set():
            session = next(iter(self._queue))
            self._running.add(session)
            session.open(
                self._queue.pop(session),
                self._roster.name,
                partial(self._note_end, session),
            )
            log.info("Game started", extra={"game": session.game.id, "kind": session.game.kind})
        for place, session in enumerate(self._queue, 1):
            if session.place != place:
                session.place = place
                session.feed.show({"place": place})

    def _note_end(self, session: GameSession) -> None:
        if session.room and not session.room.begun:  # its row still waits for the next join
            with self._lock:
                if self.ready.is_set():
                    self._drop(session, "idle", "Your game is waiting. Join it again to begin.")
                else:
                    self._drop(session, "unavailable", RESTARTING)
            return
        with self._lock:
            session.over = True
            self._running.discard(session)
            if session.feed.sid is None:
                self._forget(session)
            self._admit()
        if session.room:
            measures = session.room.measures
            metrics.LATE_DECISIONS.inc(measures.late_decisions)
            facts = {"clock_ratio": measures.clock_ratio, "late_decisions": measures.late_decisions}
            log.info("Game ended", extra={"game": session.game.id, **facts})

    def _close(self, game_id: str, code: str, words: str) -> None:
        with self._join_lock, self._lock:
            if session := self._sessions.get(game_id):
                session.discard()
                self._drop(session, code, words)

    def _drop(self, session: GameSession, code: str, words: str) -> None:
        """Tell the player why, and forget the game."""
        session.feed.refuse(code, words)
        if sid := session.feed.sid:
            del self._joined[sid]
        session.feed.attach(None)
        self._forget(session)

    def _forget(self, session: GameSession) -> None:
        if self._sessions.get(session.game.id) is session:
            del self._sessions[session.game.id]
        self._queue.pop(session, None)
        self._running.discard(session)
        self._admit()

    def _note_trouble(self, troubled: bool) -> None:
        with self._lock:
            for session in self._running:
                session.set_hold(Hold.STORAGE, troubled)


def lobby() -> Lobby:
    """The running app's lobby."""
    found: Lobby = current_app.extensions["play"]
    return found
