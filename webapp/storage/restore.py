"""Making a backup the content of a data folder, without those who have since been erased."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout
from sqlalchemy.exc import DBAPIError

from webapp.core.executor_copies import store_checkpoint
from webapp.core.files import flush
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.storage import audit, erasures
from webapp.storage.backup import snapshot, take_safety_copy
from webapp.storage.database import Database
from webapp.storage.schema import open_data_folder


def newer_lists(backup: Settings, target: Settings) -> list[Path]:
    """The lists of erasures within reach that may have grown since the backup was taken."""
    found = (erasures.origin_list(backup), target.erasures)
    return [path for path in found if path and erasures.are_related(path, backup.erasures)]


def restore(backup: Settings, target: Settings, lists: list[Path], actor: str) -> Path | None:
    """Returns the safety copy of the database that `target` held, if it held one."""
    own = [path for path in (backup.erasures, target.erasures) if path.exists()]
    erased = {erasure for path in (*lists, *own) for erasure in erasures.read_list(path)}
    target.make_data_folder()
    try:
        with (
            FileLock(target.data / "server.lock", timeout=0, mode=0o600),
            TemporaryDirectory(prefix=".unfinished-", dir=target.data) as scratch,
        ):
            if target.database_file.exists():
                erased |= _logged_in(target)
            # Prepared in a scratch folder, so that a failure leaves the target as it was.
            ready = Settings(data=Path(scratch))
            snapshot(backup.database_file, ready.database_file)
            erasures.add_to_list(ready.erasures, erased)
            with closing(open_data_folder(ready)) as database, database.write() as session:
                audit.record(session, actor, erasures.RESTORE, None, str(backup.data))
            copies = backup.checkpoints
            for source in (*copies.glob("*.safetensors"), *copies.glob("*.toml")):
                if store_checkpoint(target.checkpoints, source).name != source.name:
                    raise Refusal(f"{source} is damaged; put a whole copy there, or remove it")
            erasures.add_to_list(target.erasures, erased)
            replaced = _set_aside(target) if target.database_file.exists() else None
            for suffix in ("-wal", "-shm"):
                Path(f"{target.database_file}{suffix}").unlink(missing_ok=True)
            ready.database_file.replace(target.database_file)
            flush(target.data)
            open_data_folder(target)
    except Timeout as error:
        raise Refusal(f"a server is using {target.data}; stop it first") from error
    except sqlite3.Error as error:
        raise Refusal(f"cannot restore {backup.database_file}: {error}") from error
    return replaced


def _logged_in(target: Settings) -> set[erasures.Erasure]:
    with closing(Database(target.database_url)) as database:
        try:
            return erasures.logged_erasures(database)
        except DBAPIError:
            return set()  # a damaged database: `_set_aside` will refuse it next


def _set_aside(target: Settings) -> Path:
    try:
        return take_safety_copy(target, "restore")
    except Refusal as cause:
        advice = "If that database is damaged, move grounded.sqlite* out of its folder first"
        raise Refusal(f"{cause}. {advice}") from cause
