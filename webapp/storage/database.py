"""Transactions: `read` sees one snapshot, and `write` has committed when its block ends."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from flask import current_app
from sqlalchemy import Connection, Engine, create_engine, event, exc, make_url
from sqlalchemy.orm import Session

SCRUB_RETRY_SECONDS = 2

# A database that is locked, full, read-only or out of reach. The same statement may work later.
OUTAGES = (exc.OperationalError, exc.InternalError, exc.TimeoutError)

_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # an acknowledged write survives a power cut
    "fullfsync = ON",  # on macOS too, where a plain fsync leaves it in the drive's cache
    "foreign_keys = ON",
    "secure_delete = ON",  # erased rows are overwritten
)


class Database:
    """Safe to share between threads. Rows stay readable after their block ends."""

    def __init__(self, url: str, lock_seconds: int = 30) -> None:
        """`lock_seconds` is how long a statement waits for a lock in PostgreSQL."""
        self._url = url
        self.data: Path | None = None  # the data folder, which keeps the list of erasures
        self.is_sqlite = make_url(url).get_backend_name() == "sqlite"
        self._reader: Engine
        self._writer: Engine
        self._write_turn: AbstractContextManager[object] = nullcontext()
        if self.is_sqlite:
            self.engine = create_engine(url, max_overflow=-1, hide_parameters=True)
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
            self._reader = self.engine
            self._writer = self.engine.execution_options(begin="BEGIN IMMEDIATE")
            # SQLite's own waiting polls, and starves some writers when many arrive at once.
            self._write_turn = threading.RLock()
        else:
            # By default a lock or a silent network would hold a caller for ever, with no error.
            patience = {
                "options": f"-c lock_timeout={lock_seconds}s",
                "connect_timeout": 5,
                "keepalives_idle": 5,
                "keepalives_interval": 2,
                "tcp_user_timeout": 10_000,
            }
            self.engine = create_engine(
                url, connect_args=patience, pool_pre_ping=True, hide_parameters=True
            )
            self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
            self._writer = self.engine

    def apart(self) -> "Database":
        """With PostgreSQL, a separate pool with a short lock timeout, so pages cannot block it."""
        return self if self.is_sqlite else Database(self._url, lock_seconds=3)

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self._reader) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Not to be nested. PostgreSQL lets writers overlap, so lock any row that you rely on."""
        with (
            self._write_turn,
            Session(self._writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    def scrub(self) -> None:
        """Empty SQLite's write-ahead log, which still holds copies of deleted rows.

        A reader, such as an export, keeps the log in use, and then this tries again later.
        """
        if not self.is_sqlite:
            return
        path = self.engine.url.database or ""
        with self._write_turn, closing(sqlite3.connect(path, timeout=0.05)) as connection:
            busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            retry = threading.Timer(SCRUB_RETRY_SECONDS, self.scrub)
            retry.daemon = True
            retry.start()

    def close(self) -> None:
        self.engine.dispose()


def database() -> Database:
    """The running app's database. Threads without an app context keep the object itself."""
    found: Database = current_app.extensions["database"]
    return found


def take_turn(session: Session, row: object) -> None:
    """Lock a row until the write ends, and read it afresh.

    Not FOR UPDATE: writes to a row's children hold a key-share lock on it, so two would deadlock.
    """
    session.refresh(row, with_for_update={"key_share": True})


def cause_of(error: exc.SQLAlchemyError) -> str:
    """The driver's own words, on one line."""
    return str(getattr(error, "orig", None) or error).partition("\n")[0]


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # Left to itself, the driver begins no transaction for reads, which then share no snapshot.
    connection.isolation_level = None
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    connection.exec_driver_sql(connection.get_execution_options().get("begin", "BEGIN"))
