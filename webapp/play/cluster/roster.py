"""Which server holds each game, and what becomes of the games of one that has died.

Each server on PostgreSQL counts beats in its row of `servers`. Another takes it for dead when that
count stands still over several beats of its own, so neither a wrong clock nor an outage of the
database makes a live server look dead. An SQLite file has one server, and needs none of this.
"""

import logging
import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Protocol

from sqlalchemy import ColumnElement, delete, select, true, update
from sqlalchemy.orm import Session

from webapp.storage.columns import now
from webapp.storage.database import Database
from webapp.storage.models import Game, Server
from webapp.storage.states import GameStatus

log = logging.getLogger(__name__)

BEAT_SECONDS = 2.0
SILENT_BEATS = 8


@dataclass(frozen=True)
class Progress:
    """A running game, as the dashboard shows it."""

    tick: int
    clock_ratio: float | None
    paused: bool


class Host(Protocol):
    def progress(self) -> dict[str, Progress]: ...
    def unfinished(self) -> list[str]: ...
    def surrender(self, game_id: str) -> None: ...


class Roster:
    def __init__(self, database: Database, name: str) -> None:
        """Ends what an earlier run under this name left behind."""
        self.name = name
        self.shared = not database.is_sqlite
        self.elsewhere: dict[str, Progress] = {}  # the other servers' games, by id
        self._database = database.apart()  # a rush on the pages must not delay a beat
        self._beat = secrets.randbits(48)  # so that a restart never repeats a count
        self._silences: dict[str, tuple[int, int]] = {}  # each one's count, and beats since
        self._stopped = threading.Event()
        with self._database.write() as session:
            _release(session, Game.server == name if self.shared else true())
            if self.shared:
                session.merge(Server(name=name, beat=self._beat, rooms={}))

    def start(self, host: Host) -> None:
        if self.shared:
            threading.Thread(target=self._run, args=(host,), name="roster", daemon=True).start()

    def stop(self) -> None:
        """Sign off, so that the others need not wait to learn of it."""
        self._stopped.set()
        if self.shared:
            with self._database.write() as session:
                session.execute(delete(Server).filter_by(name=self.name))
                _release(session, Game.server == self.name)

    def claim(self, game_id: str, owners: Sequence[str]) -> None:
        """Make a game that has not begun this server's, unless another was first."""
        if self.shared:
            free = update(Game).filter_by(id=game_id, server=None).where(Game.owner.in_(owners))
            with self._database.write() as session:
                session.execute(free.filter_by(status=GameStatus.WAITING).values(server=self.name))

    def interrupt(self, game_id: str) -> None:
        with self._database.write() as session:
            _release(session, Game.id == game_id)

    def _run(self, host: Host) -> None:
        steps: tuple[Callable[[Host], None], ...] = (self._report, self._sweep, self._audit)
        failing = False
        while not self._stopped.wait(BEAT_SECONDS):
            try:
                for step in steps:
                    step(host)
            except Exception as error:
                if not failing:
                    log.error("This server cannot report to the others: %s", error)
                failing = True
                self._silences.clear()
            else:
                failing = False

    def _report(self, host: Host) -> None:
        self._beat += 1
        rooms = {game_id: asdict(room) for game_id, room in host.progress().items()}
        with self._database.write() as session:
            session.merge(Server(name=self.name, beat=self._beat, rooms=rooms))

    def _sweep(self, _host: Host) -> None:
        with self._database.write() as session:
            others = session.scalars(select(Server).where(Server.name != self.name)).all()
            self._silences = {other.name: self._silence(other) for other in others}
            for name, (beat, silent) in self._silences.items():
                if silent >= SILENT_BEATS:
                    log.error("Server %s is silent, so its games are interrupted", name)
                    dead = select(Server.name).filter_by(name=name, beat=beat)
                    unlocked = dead.with_for_update(skip_locked=True)
                    session.execute(delete(Server).where(Server.name.in_(unlocked)))
            _release(session, Game.server.not_in(select(Server.name)) & Game.server.is_not(None))
        self.elsewhere = {
            game_id: Progress(**room) for other in others for game_id, room in other.rooms.items()
        }

    def _silence(self, other: Server) -> tuple[int, int]:
        beat, silent = self._silences.get(other.name, (None, 0))
        return other.beat, silent + 1 if other.beat == beat else 0

    def _audit(self, host: Host) -> None:
        """Give up games that were erased elsewhere, or taken while this server seemed dead."""
        if held := host.unfinished():
            own = select(Game.id).where(Game.id.in_(held), Game.server == self.name)
            with self._database.read() as session:
                kept = set(session.scalars(own.where(Game.status != GameStatus.INTERRUPTED)))
            for game_id in set(held) - kept:
                host.surrender(game_id)


def _release(session: Session, which: ColumnElement[bool]) -> None:
    """Interrupt these games if they are running, and free them for any server if they wait."""
    for status, changes in (
        (GameStatus.RUNNING, {"status": GameStatus.INTERRUPTED, "finished_at": now()}),
        (GameStatus.WAITING, {"server": None}),
    ):
        # A frozen server may still lock its rows. They are left for a later beat.
        rows = select(Game.id).where(Game.status == status, which).with_for_update(skip_locked=True)
        session.execute(update(Game).where(Game.id.in_(rows)).values(changes))
