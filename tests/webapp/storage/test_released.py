"""Each folder of `released/` holds a database of that schema, as SQL, and its export then."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.webapp.visitors import read_csv, run
from webapp.core.paths import MIGRATIONS
from webapp.play import history
from webapp.storage.models import Game
from webapp.storage.schema import open_database

RELEASED = sorted(Path(__file__).with_name("released").iterdir())


def test_the_first_schema_and_only_real_ones_have_fixtures():
    """A release may hold several revisions, and only its last is ever on a user's disk."""
    revisions = [path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/*.py")]
    assert {min(revisions)} <= {folder.name for folder in RELEASED} <= set(revisions)


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_a_released_database_migrates_and_exports_whole(folder, tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "grounded.sqlite")) as connection:
        connection.executescript((folder / "database.sql").read_text("utf-8"))
    run("export", "--data", tmp_path, "--study", "kept", "--out", tmp_path, "--include-bots")
    tables = {path.name: read_csv(path.read_bytes()) for path in folder.glob("*.csv")}
    assert len(tables) == 8 and all(tables.values())
    for name, then in tables.items():
        now = read_csv((tmp_path / name).read_bytes())
        assert [{column: row[column] for column in then[0]} for row in now] == then, name

    with closing(open_database(f"sqlite:///{file}")) as database, database.read() as session:
        for row in tables["games.csv"]:
            entries = history.stored_entries(session, session.get(Game, row["game_id"]))
            assert (entries[-1]["outcome"], bool(entries[-1]["armies"])) == (row["outcome"], True)
