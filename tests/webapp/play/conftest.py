import sys
from pathlib import Path

import pytest

from tests.conftest import Server
from webapp.play.client import GameClient, new_session, start_free_game


class Visitor:
    """Someone with their own cookies and a new free game."""

    def __init__(self, server, path="/play", **choices):
        self.server = server
        self.session = new_session()
        choices = {"opponent": "idle", "pace": "realtime", **choices}
        self.game_id = start_free_game(server.url, self.session, path, **choices)

    def client(self):
        return GameClient(self.server.url, self.session, self.game_id)

    def get(self, path, **query):
        return self.session.get(self.server.url + path.format(self.game_id), params=query)

    def rows(self, model):
        """The game's rows in one table, in the order of their keys."""
        with self.server.database.read() as session:
            key = model.__table__.primary_key.columns
            return session.query(model).where(key[0] == self.game_id).order_by(*key).all()


@pytest.fixture(scope="session")
def visitor():
    return Visitor


@pytest.fixture(scope="session")
def small_server(tmp_path_factory):
    """Two rooms, little patience, and an `rl` that raises and a `joint` that hangs."""
    small = Server(
        tmp_path_factory.mktemp("small"),
        *("--speed", "10", "--capacity", "2", "--abandon-seconds", "8"),
        program=[sys.executable, str(Path(__file__).with_name("faulty_server.py"))],
    )
    try:
        yield small.start()
    finally:
        small.kill()
