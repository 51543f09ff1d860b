"""Erasing games played outside a study: when they expire, or when someone asks."""

import logging
import threading
from collections.abc import Callable

from sqlalchemy import ColumnElement, select

from webapp.storage.columns import now
from webapp.storage.database import Database
from webapp.storage.erasures import erase_rows
from webapp.storage.models import Game

log = logging.getLogger(__name__)

SWITCHED_OFF = "Free play is switched off on this site. For a study, open the link you were given."
SWEEP_SECONDS = 60
BATCH_GAMES = 50  # in one transaction, so that running games never wait long for the database


def erase_free_games(
    database: Database,
    which: ColumnElement[bool],
    close_room: Callable[[str], object] = lambda _game_id: None,
) -> int:
    """Delete these games with their commands, votes and replays. Returns how many there were."""
    batch = select(Game.id).where(Game.participant_id.is_(None), which).limit(BATCH_GAMES)
    erased = 0
    while True:
        with database.read() as session:
            games = session.scalars(batch).all()
        if not games:
            return erased
        erase_rows(database, "games", games, "free play")
        for game_id in games:
            close_room(game_id)
        erased += len(games)


class Expiry:
    """A thread that erases expired games, at once and then every minute."""

    def __init__(self, database: Database, close_room: Callable[[str], object]) -> None:
        self._database, self._close_room = database, close_room
        self._stopped = threading.Event()
        threading.Thread(target=self._run, name="expiry", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                erase_free_games(self._database, Game.expires_at <= now(), self._close_room)
            except Exception as error:
                log.error("Expired free games could not be erased yet: %s", error)
            self._stopped.wait(SWEEP_SECONDS)
