"""A consistent copy of a data folder, taken while games go on.

It reads the database with plain SQL, so that it copies any release's schema as it is.
"""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from agent.policy import registry
from webapp.core.executor_copies import copy_in, store_checkpoint
from webapp.core.files import flush, write_whole
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.storage.columns import now
from webapp.storage.erasures import add_to_list, start_list


def back_up(settings: Settings, folder: Path) -> list[str]:
    """Returns a warning for each checkpoint that is missing or damaged: records matter more.

    The copy is itself a data folder. It has no secret key, so a server on it makes a new one.
    """
    if not settings.database_url.startswith("sqlite"):
        raise Refusal("only an SQLite database is copied; for PostgreSQL use pg_dump")
    if folder.exists() and any(folder.iterdir()):
        raise Refusal(f"{folder} is not empty; give a new folder for each backup")
    copy = Settings(data=folder)
    try:
        with _emptied_on_failure(folder):
            copy.make_data_folder()
            unfinished = copy.database_file.with_suffix(".part")
            snapshot(settings.database_file, unfinished)
            # After the snapshot, since a study's checkpoints are copied before it is marked open.
            with closing(sqlite3.connect(unfinished)) as connection, connection:
                warnings = list(_gather_checkpoints(connection, settings, copy))
            add_to_list(copy.erasures, start_list(settings))
            write_whole(copy.origin, os.fsencode(settings.data.resolve()))
            unfinished.rename(copy.database_file)
            flush(folder)
    except (sqlite3.Error, OSError) as error:
        raise Refusal(f"cannot copy {settings.data} to {folder}: {error}") from error
    return warnings


def take_safety_copy(settings: Settings, occasion: str) -> Path:
    """A backup inside the data folder, before its database is migrated or replaced."""
    settings.safety_copies.mkdir(mode=0o700, exist_ok=True)
    folder = settings.safety_copies / f"{now():%Y%m%d-%H%M%S-%f}-before-{occasion}"
    back_up(settings, folder)
    return folder


def snapshot(source: Path, target: Path) -> None:
    """Copy a database consistently, leaving out deleted rows, and without blocking writers."""
    target.touch(mode=0o600)
    with closing(sqlite3.connect(source)) as connection:
        connection.execute("VACUUM INTO ?", [str(target)])
    flush(target)


def _gather_checkpoints(
    connection: sqlite3.Connection, settings: Settings, copy: Settings
) -> Iterator[str]:
    """Copy the weights that each study plays, and point its design at the copies."""
    studies = connection.execute("SELECT slug, design, checkpoints FROM studies").fetchall()
    for slug, design_json, frozen_json in studies:
        design, frozen = json.loads(design_json), json.loads(frozen_json)
        own = design.get("checkpoints", {})
        for name in design.get("executors", ()):
            shipped = name in (*registry.SHIPPED, *registry.SHIPPED_FOR_BABYAI)
            if name not in own and (registry.is_plugin(name) or (shipped and not frozen)):
                continue  # it comes with the installed software
            if name in frozen:
                source = copy_in(settings.checkpoints, frozen[name])
            else:
                source = settings.data / own.get(name, registry.checkpoint_path(name))
            if not (os.access(source, os.R_OK) and source.is_file()):
                yield f"the executor {name} of {slug} is left out, since {source} cannot be read"
                continue
            try:
                stored = store_checkpoint(copy.checkpoints, source)
            except registry.ExecutorError as error:
                yield f"the executor {name} of {slug} is left out: {error}"
                continue
            if name in frozen and stored.name != source.name:
                yield f"the executor {name} of {slug} is left out, since {source} is damaged"
            elif name in own or not (shipped or frozen):
                own[name] = str(stored.relative_to(copy.data))
        if own:
            portable = json.dumps(design | {"checkpoints": own})
            connection.execute("UPDATE studies SET design = ? WHERE slug = ?", [portable, slug])


@contextmanager
def _emptied_on_failure(folder: Path) -> Iterator[None]:
    existed = folder.exists()
    try:
        yield
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        if existed:
            folder.mkdir(mode=0o700, exist_ok=True)
        raise
