"""`grounded backup` and `grounded restore`, on data folders with no server."""

import resource
import shutil
import signal
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from filelock import FileLock
from sqlalchemy import select

from agent.policy.registry import checkpoint_path
from tests.webapp.visitors import read_csv, run
from webapp.cli.options import create_database, existing_database
from webapp.core.settings import Settings
from webapp.storage.erasures import erase_rows
from webapp.storage.models import Participant, Study
from webapp.study.checkpoints import checkpoint_file

RELEASED = Path(__file__).with_name("released") / "0001"
(PERSON,) = (
    row["participant_id"] for row in read_csv((RELEASED / "participants.csv").read_bytes())
)


@pytest.fixture
def data(tmp_path):
    """As the first release left it, readable by all."""
    folder = tmp_path / "data"
    folder.mkdir()
    with closing(sqlite3.connect(folder / "grounded.sqlite")) as connection:
        connection.executescript((RELEASED / "database.sql").read_text("utf-8"))
        connection.execute("PRAGMA journal_mode = WAL")
    folder.chmod(0o755)
    (folder / "grounded.sqlite").chmod(0o644)
    return folder


def query(folder, statement, *values):
    with closing(sqlite3.connect(folder / "grounded.sqlite")) as connection, connection:
        connection.execute("PRAGMA foreign_keys = ON")
        return [row[0] for row in connection.execute(statement, values)]


def people(folder):
    """As any command or server sees them."""
    with closing(existing_database(Settings(data=folder))) as database, database.read() as session:
        return session.scalars(select(Participant.id)).all()


def erase(folder):
    with closing(existing_database(Settings(data=folder))) as database:
        erase_rows(database, "participants", [PERSON], "participant")


def refusal(*arguments):
    message = run(*arguments, status=1).stderr
    assert message.count("\n") == 1
    return message


def test_a_backup_leaves_the_schema_alone_and_a_migration_takes_one_first(data, tmp_path):
    run("backup", "--data", data, "--out", tmp_path / "backup")
    schema = "SELECT version_num FROM alembic_version"
    assert query(data, schema) == query(tmp_path / "backup", schema) == ["0001"]

    assert people(data) == people(data) == [PERSON]
    (copy,) = data.glob("safety-copies/*-before-migration")
    assert query(copy, schema) == ["0001"] != query(data, schema)
    assert query(copy, "SELECT id FROM participants") == [PERSON]

    erase(data)
    assert query(copy, "SELECT id FROM participants UNION SELECT game_id FROM commands") == []


def test_everything_is_for_its_owner_only_even_in_folders_that_were_there(data, tmp_path):
    (backup := tmp_path / "backup").mkdir(mode=0o755)
    with closing(existing_database(Settings(data=data))) as database, database.read() as session:
        session.scalar(select(Study.id))
        run("backup", "--data", data, "--out", backup)
        run("restore", backup, "--data", tmp_path / "restored")
        assert (data / "grounded.sqlite-wal").exists()
        assert [path for path in tmp_path.rglob("*") if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("lost", ["the original", "the backup's address"])
def test_an_erased_person_does_not_come_back_when_a_backup_is_served(data, tmp_path, lost):
    run("backup", "--data", data, "--out", backup := tmp_path / "backup")
    if lost == "the backup's address":
        backup = backup.rename(tmp_path / "moved")
    erase(data)
    if lost == "the original":
        shutil.rmtree(data)
    assert query(backup, "SELECT id FROM participants") == [PERSON]
    assert people(backup) == []


def test_restoring_far_from_the_original_needs_its_list_of_erasures(data, tmp_path):
    run("backup", "--data", data, "--out", tmp_path / "backup")
    backup = (tmp_path / "backup").rename(tmp_path / "moved")
    erase(data)
    kept = (data / "erasures.txt").rename(tmp_path / "kept.txt")
    shutil.rmtree(data)
    create_database(Settings(data=data))  # a new installation, at the old address

    restore = ("restore", backup, "--data", new := tmp_path / "new")
    assert "Give --erasures" in refusal(*restore)
    assert "not a list of erasures" in refusal(*restore, "--erasures", RELEASED / "games.csv")
    assert "Give --erasures" in refusal("restore", backup, "--data", data, "--replace")
    assert not new.exists()
    run(*restore, "--erasures", kept)
    assert query(new, "SELECT id FROM participants") == []
    assert query(backup, "SELECT id FROM participants") == [PERSON]

    run("restore", backup, "--data", tmp_path / "other", "--erasures-lost")
    assert people(tmp_path / "other") == [PERSON]


def test_restoring_in_place_keeps_the_old_database_and_the_first_releases_erasures(data, tmp_path):
    run("backup", "--data", data, "--out", backup := tmp_path / "backup")
    (backup / "origin.txt").unlink()
    query(data, "DELETE FROM audit_entries WHERE action = 'backup'")
    query(data, "DELETE FROM participants")
    entry = "INSERT INTO audit_entries (actor, action, detail, created_at) VALUES (?, ?, ?, ?)"
    query(data, entry, "participant", "erase", f"{PERSON} (bot)", "2026-01-01 00:00:00")
    query(data, "UPDATE studies SET slug = 'later' WHERE slug = 'kept'")

    assert "--replace" in refusal("restore", backup, "--data", data)
    with FileLock(data / "server.lock"):
        assert "stop it first" in refusal("restore", backup, "--data", data, "--replace")
    run("restore", backup, "--data", data, "--replace")
    assert "kept" in query(data, "SELECT slug FROM studies")
    assert people(data) == []
    (copy,) = data.glob("safety-copies/*-before-restore")
    assert "later" in query(copy, "SELECT slug FROM studies")


@pytest.mark.parametrize("status", ["pilot", "open"])
def test_ones_own_checkpoint_goes_with_the_backup(tmp_path, status):
    (lab := tmp_path / "lab").mkdir()
    shutil.copy(checkpoint_path("bc"), lab / "mine.safetensors")
    (lab / "own.toml").write_text('title = "t"\nexecutors = ["red", "mine.safetensors"]')
    run("study", "import", lab / "own.toml", "--data", lab / "data")
    run("study", "status", "own", status, "--data", lab / "data")
    assert run("backup", "--data", lab / "data", "--out", tmp_path / "backup").stderr == ""
    shutil.rmtree(lab)

    run("restore", tmp_path / "backup", "--data", tmp_path / "new", "--erasures-lost")
    moved = Settings(data=(tmp_path / "new").rename(tmp_path / "moved"))
    with closing(existing_database(moved)) as database, database.read() as session:
        study = session.scalars(select(Study)).one()
    assert not Path(study.design["checkpoints"]["mine"]).is_absolute()
    assert checkpoint_file(moved, study, "mine").read_bytes() == checkpoint_path("bc").read_bytes()
    run("study", "status", "own", "open", "--data", moved.data)
    run("study", "export", "own", "--data", moved.data, "--out", tmp_path / "again.toml")
    run("study", "import", tmp_path / "again.toml", "--slug", "again", "--data", moved.data)

    checkpoint_file(moved, study, "mine").unlink()
    warned = run("backup", "--data", moved.data, "--out", tmp_path / "second").stderr
    assert "the executor mine of own is left out" in warned


@contextmanager
def files_limited_to(size):
    """A write past it fails, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("size", [100, 40_000])
@pytest.mark.parametrize("command", ["backup", "restore"])
def test_a_full_disk_gives_one_line_and_no_partial_file(data, tmp_path, command, size):
    people(data)
    out = tmp_path / "out"
    arguments = ("--data", data, "--out", out) if command == "backup" else (data, "--data", out)
    with files_limited_to(size):
        refusal(command, *arguments)
    assert {path.name for path in out.rglob("*")} <= {"server.lock"}


def test_a_full_disk_stops_an_export_in_one_line_with_no_partial_file(data, tmp_path):
    people(data)
    with files_limited_to(100):
        refusal("export", "--data", data, "--study", "kept", "--out", tmp_path / "out")
        refusal("study", "export", "kept", "--data", data, "--out", tmp_path / "study.toml")
    assert [path for path in tmp_path.rglob("*") if data not in (path, *path.parents)] == []


def test_a_locked_database_stops_an_export_in_one_line_and_is_still_backed_up(data, tmp_path):
    people(data)
    with closing(sqlite3.connect(data / "grounded.sqlite")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        place = ("--data", data, "--out", tmp_path / "out")
        assert "locked" in refusal("export", "--study", "kept", *place)
        assert not (tmp_path / "out").exists()
        assert "not in the log" in run("backup", *place).stderr
    assert people(tmp_path / "out") == [PERSON]
