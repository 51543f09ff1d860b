import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select
from sqlalchemy.dialects import postgresql
from sqlalchemy.schema import CreateTable

from tests.conftest import POSTGRES, new_postgres_database
from webapp.core.refusal import Refusal
from webapp.storage.columns import Base
from webapp.storage.models import Study
from webapp.storage.schema import open_database


@pytest.fixture
def file(tmp_path):
    return tmp_path / "test.sqlite"


@pytest.fixture
def database(file):
    url = new_postgres_database() if POSTGRES else f"sqlite:///{file}"
    with closing(open_database(url)) as opened:
        yield opened


def count(session):
    return session.scalar(select(func.count(Study.id)))


def test_the_migrations_build_the_tables_that_the_models_describe(database):
    with database.read() as session:
        context = MigrationContext.configure(session.connection())
        assert compare_metadata(context, Base.metadata) == []


def test_every_table_compiles_for_postgresql_with_no_type_of_its_own():
    for table in Base.metadata.sorted_tables:
        assert "ENUM" not in str(CreateTable(table).compile(dialect=postgresql.dialect()))


def test_a_read_sees_one_snapshot_while_others_write(database):
    with database.read() as reader:
        assert count(reader) == 0
        with database.write() as writer:
            writer.add(Study(slug="new", design={}))
        assert count(reader) == 0
    with database.read() as reader:
        assert count(reader) == 1


def test_writers_that_lock_and_read_first_never_lose_an_update(database):
    def add_next(_):
        with database.write() as session:
            session.scalars(select(Study).filter_by(slug="s0").with_for_update()).one()
            session.add(Study(slug=f"s{count(session)}", design={}))

    with database.write() as session:
        session.add(Study(slug="s0", design={}))
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(add_next, range(40)))
    with database.read() as session:
        assert count(session) == 41


def test_times_come_back_as_the_same_moment_in_utc(database):
    moment = datetime(2026, 3, 1, 9, 30, tzinfo=timezone(timedelta(hours=9)))
    with database.write() as session:
        session.add(Study(slug="tokyo", design={}, created_at=moment))
    with database.read() as session:
        assert session.scalar(select(Study.created_at)).isoformat() == "2026-03-01T00:30:00+00:00"


def test_a_database_from_a_newer_release_is_refused_untouched(file):
    open_database(f"sqlite:///{file}")
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = file.read_bytes()
    with pytest.raises(Refusal, match="from a newer release"):
        open_database(f"sqlite:///{file}")
    assert file.read_bytes() == before


def test_a_file_that_is_no_database_is_named(file):
    file.write_text("participant,rank\n" * 100)
    with pytest.raises(Refusal, match=r"test\.sqlite: file is not a database"):
        open_database(f"sqlite:///{file}")
