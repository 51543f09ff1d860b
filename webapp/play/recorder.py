"""The one thread that writes live games to the database, so that the clock never waits for it."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from queue import SimpleQueue
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, insert, update
from sqlalchemy.orm import Session

from webapp.storage.columns import Base
from webapp.storage.database import OUTAGES, Database, cause_of
from webapp.storage.models import Game, Vote
from webapp.storage.states import GameStatus
from webapp.web import metrics

log = logging.getLogger(__name__)

BATCH_SECONDS = 0.1  # the least time between commits, each of which has a fixed cost
RETRY_SECONDS = 0.5
STOP_SECONDS = 8.0

FollowUp = Callable[[], None] | None

# A server that was taken for dead may wake, and must not score a game that was offered again.
_CHANGE_GAME = update(Game).where(
    Game.id == bindparam("game_id"), Game.status != GameStatus.INTERRUPTED
)
_insert_into = cache(insert)  # a statement that is kept also keeps its key to SQLAlchemy's cache


@dataclass(frozen=True)
class Condition:
    """Checked in the write's own transaction. If it fails, `otherwise` runs in place of `then`."""

    holds: Callable[[Session], bool]
    otherwise: Callable[[], None]


class Write(NamedTuple):
    """A row of a game's record, or changes to the game's own. `then` runs once it is committed."""

    game_id: str
    table: type[Base]
    values: dict[str, Any]
    then: FollowUp = None
    condition: Condition | None = None


class Recorder:
    """Commits writes in order, and keeps trying for as long as the database is out of reach."""

    def __init__(self, database: Database, on_trouble: Callable[[bool], None]) -> None:
        self.troubled = False
        self._database = database
        self._on_trouble = on_trouble
        self._writes: SimpleQueue[Write | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def submit(self, write: Write) -> None:
        self._writes.put(write)

    def stop(self) -> None:
        """Commit what was submitted, unless the database stays out of reach."""
        self._writes.put(None)
        self._thread.join(STOP_SECONDS)

    def _run(self) -> None:
        while True:
            taken = [self._writes.get()]
            taken += [self._writes.get() for _ in range(self._writes.qsize())]
            began = time.monotonic()
            self._save([write for write in taken if write])
            if None in taken:
                return
            time.sleep(max(0.0, began + BATCH_SECONDS - time.monotonic()))

    def _save(self, writes: list[Write]) -> None:
        try:
            follow_ups = self._commit_patiently(writes)
        except Exception:
            # Most likely a game was erased while it ran. The others' writes must not go with it.
            if len(writes) == 1:
                log.exception("A write to game %s was dropped", writes[0].game_id)
            else:
                for write in writes:
                    self._save([write])
            return
        for write, follow_up in zip(writes, follow_ups, strict=True):
            if "finished_at" in write.values:
                metrics.GAMES_ENDED.labels(write.values["status"]).inc()
            try:
                if follow_up:
                    follow_up()
            except Exception:
                log.exception("A write to game %s could not be announced", write.game_id)

    def _commit_patiently(self, writes: list[Write]) -> list[FollowUp]:
        while True:
            try:
                with metrics.COMMIT_SECONDS.time():
                    follow_ups = self._commit(writes)
            except OUTAGES as error:
                if not self.troubled:
                    log.error("Games are paused until the database answers: %s", cause_of(error))
                self._set_troubled(True)
                time.sleep(RETRY_SECONDS)
            except Exception:
                self._set_troubled(False)
                raise
            else:
                self._set_troubled(False)
                return follow_ups

    def _commit(self, writes: list[Write]) -> list[FollowUp]:
        # Statements for many rows at once cost a fraction of the ORM's work for each row.
        new: defaultdict[type[Base], list[dict[str, Any]]] = defaultdict(list)
        changes: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        with self._database.write() as session:
            # Conditions take their locks first, in the order that an erasure does.
            unmet = [
                write.condition if write.condition and not write.condition.holds(session) else None
                for write in writes
            ]
            for write, condition in zip(writes, unmet, strict=True):
                if condition:
                    continue
                row = {"game_id": write.game_id, **write.values}
                if write.table is Game:
                    changes[write.game_id] |= row
                elif write.table is Vote and row["followed"] is None:  # withdrawn
                    own = {name: row[name] for name in ("game_id", "command_number")}
                    session.execute(delete(Vote).filter_by(**own))
                # A vote may replace one, and a commit whose answer was lost may have succeeded.
                elif write.table is Vote or self.troubled:
                    session.merge(write.table(**row))
                else:
                    new[write.table].append(row)
            connection = session.connection()
            for table, rows in new.items():
                connection.execute(_insert_into(table), rows)
            for _, alike in groupby(sorted(changes.values(), key=sorted), key=sorted):
                connection.execute(_CHANGE_GAME, list(alike))
        return [
            condition.otherwise if condition else write.then
            for write, condition in zip(writes, unmet, strict=True)
        ]

    def _set_troubled(self, troubled: bool) -> None:
        if troubled != self.troubled:
            self.troubled = troubled
            self._on_trouble(troubled)
