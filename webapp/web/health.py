"""Whether a game could start and be recorded now, for `/healthz` and the dashboard."""

import shutil
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, Protocol

from flask import Flask
from sqlalchemy import delete, insert, update

from webapp.core import supervisor
from webapp.core.settings import Settings
from webapp.storage.database import OUTAGES, Database, cause_of
from webapp.storage.models import Game, Server

PATIENCE_SECONDS = 3.0  # for a trial write
FRESH_SECONDS = 0.5  # for which one stands, since anyone may ask
LEAST_FREE_BYTES = 20_000_000

_DATABASE = "waiting for the database"


class Trouble(NamedTuple):
    """Anyone may read it, so it names no path, host or executor."""

    status: str
    cause: str


class Games(Protocol):
    """What this reads of `webapp.play.lobby.Lobby`."""

    ready: threading.Event

    @property
    def can_start_games(self) -> bool: ...

    @property
    def troubled(self) -> bool: ...

    @property
    def queued(self) -> int: ...


class Health:
    incidents = staticmethod(supervisor.incidents)

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._lock = threading.Lock()
        self._writer = ThreadPoolExecutor(1, "health")
        self._trial: Future[str | None] | None = None
        self._tried_at = 0.0

    @property
    def queued(self) -> int:
        games: Games = self._app.extensions["play"]
        return games.queued

    def trouble(self, patience: float = PATIENCE_SECONDS) -> Trouble | None:
        """With less patience, a write that is merely slow is not yet trouble."""
        games: Games = self._app.extensions["play"]
        if not games.ready.is_set():
            return Trouble("stopping", "The server is stopping")
        if cause := self._write_failure(patience):
            return Trouble(_DATABASE, cause)
        if games.troubled:
            return Trouble(_DATABASE, "Games are paused until the database takes their writes")
        if not games.can_start_games:
            return Trouble(
                "no game worker", "The game worker is not answering, or is being replaced"
            )
        return None

    def _write_failure(self, patience: float) -> str | None:
        with self._lock:
            stale = time.monotonic() > self._tried_at + FRESH_SECONDS
            if self._trial is None or (self._trial.done() and stale):
                self._trial, self._tried_at = self._writer.submit(self._try), time.monotonic()
            trial, overdue_at = self._trial, self._tried_at + PATIENCE_SECONDS
        try:
            return trial.result(min(patience, max(0.0, overdue_at - time.monotonic())))
        except TimeoutError:
            overdue = time.monotonic() >= overdue_at
            return "The database is locked, or does not answer" if overdue else None

    def _try(self) -> str | None:
        """Commit a real write, which leaves nothing behind."""
        settings: Settings = self._app.extensions["settings"]
        database: Database = self._app.extensions["database"]
        name = f"{settings.name} trial"
        try:
            folder = settings.database_file.parent if database.is_sqlite else None
            # SQLite's log is reused, so a small write can succeed on a disk that is full.
            if folder and shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
                return "The disk is full"
            with database.write() as session:
                connection = session.connection()
                connection.execute(update(Game).filter_by(id="").values(ticks=0))
                connection.execute(insert(Server).values(name=name, beat=0, rooms={}))
                connection.execute(delete(Server).filter_by(name=name))
        except OSError as error:
            return f"The data folder cannot be read: {error.strerror}"
        except OUTAGES as error:
            words = f": {cause_of(error)}" if database.is_sqlite else ""  # PostgreSQL's name hosts
            return f"The database takes no writes{words}"
        return None
