"""Opening a data folder, and bringing its database up to this release's schema."""

import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from webapp.core.files import keep_private
from webapp.core.paths import MIGRATIONS
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.storage.backup import take_safety_copy
from webapp.storage.database import Database, cause_of
from webapp.storage.erasures import apply_erasures

INSTALL_CLUSTER = 'Install the drivers with: pip install "psycopg[binary]" redis'


def open_data_folder(settings: Settings) -> Database:
    """The folder's database: private, migrated, and without anyone who has been erased."""
    return open_database(settings.database_url, settings)


def open_database(url: str, settings: Settings | None = None) -> Database:
    """Connect and migrate. A database from a newer release is refused untouched."""
    try:
        if make_url(url).get_backend_name() not in ("sqlite", "postgresql"):
            raise ArgumentError("only SQLite and PostgreSQL are supported")
        database = Database(url)
    except ImportError as error:
        raise Refusal(f"cannot use the database URL: {error}. {INSTALL_CLUSTER}") from error
    except (ArgumentError, ValueError) as error:
        raise Refusal(f"cannot use the database URL: {error}") from error
    try:
        if database.is_sqlite:
            _make_private(Path(database.engine.url.database or ""))
        _migrate(database, settings)
        if settings:
            database.data = settings.data
            if settings.data.is_dir():
                settings.make_data_folder()
            apply_erasures(database, settings)
    except DBAPIError as error:
        cause = cause_of(error)
        raise Refusal(f"cannot open the database {database.engine.url}: {cause}") from error
    finally:
        database.close()  # no connection may cross the server's fork
    return database


def _make_private(file: Path) -> None:
    """Create the file private, since SQLite copies its mode to the -wal and -shm files."""
    if not file.exists():  # closing a file that is in use would drop this process's locks on it
        with suppress(OSError):  # opening the database will report the cause
            file.touch(mode=0o600)
    for suffix in ("", "-wal", "-shm"):
        keep_private(Path(f"{file}{suffix}"))


def _migrate(database: Database, settings: Settings | None) -> None:
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    scripts = ScriptDirectory.from_config(config)
    with database.read() as session:
        current = MigrationContext.configure(session.connection()).get_current_revision()
    if current == scripts.get_current_head():
        return
    if current and current not in {script.revision for script in scripts.walk_revisions()}:
        raise Refusal(
            f"the database {database.engine.url} is from a newer release of Grounded Play "
            f"(schema {current}); upgrade to use it"
        )
    copy = None
    if current and settings and database.is_sqlite:
        settings.make_data_folder()
        copy = take_safety_copy(settings, "migration")
    try:
        _upgrade(database, config)
    except Exception:
        # The migration was rolled back. A copy for each failed start would fill the disk.
        if copy:
            shutil.rmtree(copy)
        raise


def _upgrade(database: Database, config: Config) -> None:
    """Migrate with foreign keys off: SQLite alters a table by dropping it, which would cascade."""

    def without_cascades(connection: sqlite3.Connection, _record: object) -> None:
        if database.is_sqlite:
            connection.execute("PRAGMA foreign_keys = OFF")

    database.close()
    event.listen(database.engine, "connect", without_cascades)
    try:
        with database.write() as session:
            config.attributes["connection"] = session.connection()
            command.upgrade(config, "head")
    finally:
        event.remove(database.engine, "connect", without_cascades)
        database.close()
