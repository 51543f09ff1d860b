"""Every game on this server: which socket plays it, and who waits for a room."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from flask import current_app
from sqlalchemy import select

from game_server.live.events import Hold
from webapp.core.settings import Settings
from webapp.core.texts import N_
from webapp.play import history
from webapp.play.cluster.roster import Progress, Roster
from webapp.play.feed import Sender
from webapp.play.free_games import SWITCHED_OFF, Expiry
from webapp.play.game_session import GameSession
from webapp.play.messages import OUT_OF_REACH, Join, Refused
from webapp.play.recorder import Recorder
from webapp.play.workers.pool import Check, Pool
from webapp.play.workers.protocol import Open
from webapp.storage.database import Database
from webapp.storage.models import Game, Participant, Study
from webapp.storage.states import GameStatus

log = logging.getLogger(__name__)

# While others queue, a game that stands still for this long gives up its room.
UNBEGUN_SECONDS = 30  # to anyone. It loses nothing
IDLE_FREE_SECONDS = 15  # to a participant, if it is a free game that has begun
FREE_QUEUE = 2  # times the capacity, so that sockets are left for participants
NOT_YOURS = N_("This game does not exist, or belongs to another browser.")
RESTARTING = "The server is restarting."
WAITING = "Your game is waiting. Join it again to begin."
FULL = "The server is full. Try again in a moment."
BROKEN = N_("This game cannot start. Please tell whoever runs this site.")


class Elsewhere(Refused):
    """Another server holds the game."""

    def __init__(self, server: str) -> None:
        super().__init__("unavailable", OUT_OF_REACH)
        self.server = server


class Lobby:
    """A game session lasts while its game runs or its player is connected."""

    def __init__(
        self, settings: Settings, database: Database, emit: Callable[..., None], check: Check | None
    ) -> None:
        self._roster = Roster(database, settings.name)  # first: it may fail, and is tried again
        self.ready = threading.Event()
        self.resign_elsewhere: Callable[[str], None] = lambda _game_id: None
        self._capacity = settings.capacity
        self._free_play = settings.free_play
        self._database = database
        # Held while a session is made, so that `_lock`, which games need, never waits for a query.
        self._join_lock = threading.RLock()
        self._lock = threading.RLock()
        self._sessions: dict[str, GameSession] = {}  # by game id
        self._joined: dict[str, GameSession] = {}  # by socket id
        self._running: set[GameSession] = set()
        self._queue: dict[GameSession, Open] = {}  # in order of arrival
        self._stopped = threading.Event()

        self._recorder = Recorder(database.apart(), self._note_trouble)
        self._sender = Sender(emit)
        self.workers = Pool(settings, self._admit)
        self._roster.start(self)
        self._expiry = Expiry(database, self.discard)
        self.ready.set()
        self.workers.start(check)
        threading.Thread(target=self._keep_moving, name="queue", daemon=True).start()

    @property
    def queued(self) -> int:
        return len(self._queue)

    @property
    def troubled(self) -> bool:
        """Whether games are waiting for the database."""
        return self._recorder.troubled

    @property
    def can_start_games(self) -> bool:
        return bool(self.workers.available())

    def is_playing(self, sid: str) -> bool:
        """Whether this socket has a room, or a place in the queue."""
        session = self._joined.get(sid)
        return session is not None and session.feed.sid == sid and not session.over

    def join(self, sid: str, owners: Sequence[str], message: Join) -> None:
        """Attach this socket to its owner's game, in place of any older one."""
        with self._join_lock:
            if not self.ready.is_set():
                raise Refused("unavailable", RESTARTING)
            session, opening = self._sessions.get(message.game), None
            if session is None:
                session, opening = self._new_session(message.game, owners)
            elif session.game.owner not in owners:
                # A resume code may have moved the game to this browser since it was opened.
                with self._database.read() as db_session:
                    stored = db_session.get(Game, message.game)
                    if stored is None or stored.owner not in owners:
                        raise Refused("not_yours", NOT_YOURS)
                    session.game.owner = stored.owner
            with self._lock:
                if opening is None and not session.over and message.game not in self._sessions:
                    raise Refused("unavailable", "Please join again.")  # it just left the queue
                if opening and session.is_free and self._free_queue_is_full():
                    raise Refused("unavailable", FULL)
                if self._joined.get(sid) is not session:
                    self.leave(sid)
                self._sessions[message.game] = self._joined[sid] = session
                if opening:
                    self._queue[session] = opening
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
            if session and not session.over and not session.resign_if_begun():
                self.discard(game_id)
            return session is not None

    def discard(self, game_id: str) -> None:
        """Close this game without writing anything, as when its rows are being deleted."""
        self._close(game_id, "not_yours", N_("This game was closed."))

    def surrender(self, game_id: str) -> None:
        """Close a game that is no longer this server's. Joining again shows what became of it."""
        self._close(game_id, "unavailable", OUT_OF_REACH)

    def unfinished(self) -> list[str]:
        with self._lock:
            return [game_id for game_id, session in self._sessions.items() if not session.over]

    def progress(self) -> dict[str, Progress]:
        """The games that run here, by id."""
        with self._lock:
            return {session.game.id: session.progress for session in self._running}

    def snapshot(self) -> dict[str, Progress]:
        """The games that run on any server, by id."""
        return self._roster.elsewhere | self.progress()

    def stop(self) -> None:
        """Interrupt every game, and save and announce all that happened before."""
        with self._lock:
            self.ready.clear()
        self._stopped.set()
        self._expiry.stop()
        self.workers.stop()
        self._recorder.stop()
        self._sender.stop()
        self._roster.stop()

    def _new_session(self, game_id: str, owners: Sequence[str]) -> tuple[GameSession, Open | None]:
        """With nothing to open if the game is over."""
        self._roster.claim(game_id, owners)
        with self._database.read() as db_session:
            game = db_session.get(Game, game_id)
            if game is None or game.owner not in owners:
                raise Refused("not_yours", NOT_YOURS)
            if game.status in history.OVER:
                entries = history.stored_entries(db_session, game)
                session = GameSession(game, entries, self._recorder, self._sender)
                frame = history.last_frame(db_session, game_id, fog=True)
                session.feed.show({"frame": frame and frame.decode(), "holds": []})
                return session, None
            hashes: list[str] = []
            if game.participant_id:
                own = Participant.id == game.participant_id
                of_study = select(Study.checkpoints).join_from(Study, Participant).where(own)
                hashes += (db_session.scalar(of_study) or {}).values()
        if game.participant_id is None and not self._free_play:
            raise Refused("not_yours", SWITCHED_OFF)
        if game.server not in (None, self._roster.name):
            raise Elsewhere(game.server or "")
        if game.status == GameStatus.RUNNING:  # its room is gone
            self._roster.interrupt(game_id)
            raise Refused("unavailable", OUT_OF_REACH)
        row = {column.key: getattr(game, column.key) for column in Game.__mapper__.column_attrs}
        return GameSession(game, [], self._recorder, self._sender), Open(row, hashes)

    def _free_queue_is_full(self) -> bool:
        return sum(session.is_free for session in self._queue) >= FREE_QUEUE * self._capacity

    def _admit(self) -> None:
        """Participants come first."""
        with self._lock:
            line = sorted(self._queue, key=lambda session: session.is_free)
            while line and len(self._running) < self._capacity and self.ready.is_set():
                session = line[0]
                on_end = partial(self._note_end, session)
                workers = self.workers.available()
                if not any(session.open(each, self._queue[session], on_end) for each in workers):
                    break
                del self._queue[line.pop(0)]
                self._running.add(session)
                facts = {"game": session.game.id, "kind": session.game.kind}
                log.info("Game started", extra=facts)
            for place, session in enumerate(line, 1):
                if session.place != place:
                    session.place = place
                    session.feed.show({"place": place})

    def _keep_moving(self) -> None:
        while not self._stopped.wait(0.5):
            with self._lock:
                if self._queue:
                    self._admit()
                    self._make_room()

    def _make_room(self) -> None:
        """End as many idle games as there are people waiting. Their ends admit those people."""
        now = time.monotonic()
        leaving = sum(session.ending for session in self._running)
        coming = self._capacity - len(self._running) + leaving
        idle = [each for each in self._running if each.idle_since is not None and not each.ending]
        idle.sort(key=lambda each: (not each.is_free, each.begun, each.idle_since))
        for waiting in sorted(self._queue, key=lambda session: session.is_free)[max(0, coming) :]:
            found = next((each for each in idle if _gives_way(each, waiting, now)), None)
            if found is None:
                return
            idle.remove(found)
            found.interrupt(only_unbegun=not found.begun)

    def _note_end(self, session: GameSession, broken: bool) -> None:
        with self._lock:
            if session not in self._running:  # it was discarded
                return
            if broken:
                self._drop(session, "broken", BROKEN)
            elif session.begun:
                session.over = True
                self._running.discard(session)
                if session.feed.sid is None:
                    self._forget(session)
                self._admit()
            elif self.ready.is_set() and not session.lost:  # its row still waits for the next join
                self._drop(session, "idle", WAITING)
            else:
                self._drop(session, "unavailable", RESTARTING)

    def _close(self, game_id: str, code: str, words: str) -> None:
        with self._join_lock, self._lock:
            if session := self._sessions.get(game_id):
                session.discard()
                self._drop(session, code, words)

    def _drop(self, session: GameSession, code: str, words: str) -> None:
        """Tell the player why, and forget the game."""
        session.feed.refuse(code, words)
        if sid := session.feed.sid:
            self._joined.pop(sid, None)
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


def _gives_way(idle: GameSession, waiting: GameSession, now: float) -> bool:
    seconds = now - (idle.idle_since or now)
    if idle.is_free and not waiting.is_free:
        return not idle.begun or seconds >= IDLE_FREE_SECONDS
    return not idle.begun and seconds >= UNBEGUN_SECONDS and (idle.is_free or not waiting.is_free)


def lobby() -> Lobby:
    """The running app's lobby."""
    found: Lobby = current_app.extensions["play"]
    return found
