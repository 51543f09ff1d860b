"""The list of what has been erased, kept outside the database so that no backup can undo it.

Each line of `erasures.txt` is a table's name and a random id, or `folder` and an id that backups
inherit. The statements here use only columns of the first schema, since they also run on copies
that were never migrated.
"""

import logging
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from sqlalchemy import delete, select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from webapp.core.files import flush
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.storage import audit
from webapp.storage.columns import random_id
from webapp.storage.database import Database, cause_of
from webapp.storage.models import AuditEntry, Game, Participant, Study
from webapp.storage.states import ParticipantKind

log = logging.getLogger(__name__)

Table = Literal["participants", "games"]
Erasure = tuple[str, str]  # a table's name and a row's id

HEADING = "# Erased from Grounded Play. Keep this file: restoring a backup needs it."
BACKUP, RESTORE = "backup", "restore backup"  # actions in the log, whose detail is a folder
_BATCH = 500


def erase_rows(database: Database, table: Table, ids: Iterable[str], actor: str) -> None:
    """Delete these rows and their dependants, and list them so that a restore deletes them too."""
    erased = {(table, row) for row in ids}
    with database.write() as session:
        _delete(session, erased, actor)
        if database.data:  # before the commit, so that no erasure is missing from the list
            add_to_list(Settings(data=database.data).erasures, erased)
    database.scrub()
    _pass_on(database, erased)


def apply_erasures(database: Database, settings: Settings) -> None:
    """Erase whatever is on this folder's list, or on that of the folder it was copied from."""
    listed = start_list(settings)
    erased = listed | logged_erasures(database)
    if origin := origin_list(settings):
        erased |= read_list(origin)
    _erase_again(database, erased)
    if (unlisted := erased - listed) and settings.data.is_dir():
        add_to_list(settings.erasures, unlisted)
        _pass_on(database, unlisted)


def logged_erasures(database: Database) -> set[Erasure]:
    """The erasures in the audit log, which is the only record that the first release kept."""
    with database.read() as session:
        details = session.scalars(select(AuditEntry.detail).filter_by(action="erase"))
        return {("participants", detail.partition(" ")[0]) for detail in details}


def start_list(settings: Settings) -> set[Erasure]:
    """Returns the folder's list, which is made and given an id if need be."""
    if settings.data.is_dir() and not _folder_ids(settings.erasures):
        add_to_list(settings.erasures, [("folder", random_id())])
    return read_list(settings.erasures) if settings.erasures.exists() else set()


def are_related(one: Path, other: Path) -> bool:
    """Whether two lists share a folder id. A new data folder at the same path has another id."""
    return bool(_folder_ids(one) & _folder_ids(other))


def _folder_ids(path: Path) -> set[str]:
    return {row for name, row in read_list(path) if name == "folder"} if path.exists() else set()


def origin_list(backup: Settings) -> Path | None:
    """The list of the folder that `backup` was taken from, if that is still within reach."""
    with suppress(OSError):
        path = Settings(data=Path(backup.origin.read_text("utf-8").rstrip("\n"))).erasures
        if are_related(path, backup.erasures):
            return path
    return None


def read_list(path: Path) -> set[Erasure]:
    """The list's entries. A line that a crash cut short is harmless, since it matches no row."""
    text = path.read_text("utf-8-sig", "replace")
    if text.strip() and HEADING not in text:
        raise Refusal(f"{path} is not a list of erasures; that is a data folder's erasures.txt")
    lines = map(str.split, text.splitlines())
    return {(words[0], words[1]) for words in lines if len(words) == 2}


def add_to_list(path: Path, erased: Collection[Erasure]) -> None:
    path.touch(mode=0o600)
    with path.open("a", encoding="utf-8") as file:
        heading = "" if file.tell() else HEADING
        file.write(heading + "".join(f"\n{table} {row}" for table, row in sorted(erased)))
    flush(path)
    flush(path.parent)


def _pass_on(database: Database, erased: Collection[Erasure]) -> None:
    """Erase the rows from the safety copies now, and add them to each reachable backup's list."""
    if database.data:
        for folder in Settings(data=database.data).safety_copies.glob("*"):
            _erase_in_copy(Settings(data=folder), erased)
    with database.read() as session:
        taken = select(AuditEntry.detail).where(AuditEntry.action.in_((BACKUP, RESTORE)))
        backups = [Settings(data=Path(folder)) for folder in set(session.scalars(taken))]
    for backup in backups:
        with suppress(OSError):  # unplugged or read-only: `grounded restore` asks for the list
            if backup.database_file.exists():
                add_to_list(backup.erasures, erased)


def _erase_in_copy(copy: Settings, erased: Collection[Erasure]) -> None:
    if not copy.database_file.is_file():
        return
    try:
        add_to_list(copy.erasures, erased)
        with closing(Database(copy.database_url)) as database:
            _erase_again(database, erased)
    except (OSError, DBAPIError) as error:
        cause = cause_of(error) if isinstance(error, DBAPIError) else error
        log.error("Cannot erase from the copy %s (%s). Delete that folder.", copy.data, cause)


def _erase_again(database: Database, erased: Collection[Erasure]) -> None:
    with database.read() as session:  # nearly always none, and then no write lock is needed
        present = {
            (name, row)
            for name, column in (("participants", Participant.id), ("games", Game.id))
            for batch in _batches(erased, name)
            for row in session.scalars(select(column).where(column.in_(batch)))
        }
    if present:
        with database.write() as session:
            _delete(session, present, "list of erasures")
        database.scrub()


def _delete(session: Session, erased: Collection[Erasure], actor: str) -> None:
    for batch in _batches(erased, "games"):
        session.execute(delete(Game).where(Game.id.in_(batch)))
    for batch in _batches(erased, "participants"):
        people = select(Participant.id, Participant.kind, Participant.owner, Study.slug).join(Study)
        people = people.where(Participant.id.in_(batch)).with_for_update(of=Participant)
        for person, kind, owner, slug in session.execute(people).all():
            # Older releases kept free games under the same owner as a study's record.
            session.execute(delete(Game).filter_by(owner=owner, participant_id=None))
            # A researcher's reason for an exclusion may name or quote the person.
            about = AuditEntry.detail.startswith(f"{person}: ")
            session.execute(update(AuditEntry).where(about).values(detail=f"{person}: (erased)"))
            if kind != ParticipantKind.PREVIEW:
                audit.record(session, actor, "erase", slug, f"{person} ({kind})")
        session.execute(delete(Participant).where(Participant.id.in_(batch)))


def _batches(erased: Collection[Erasure], table: str) -> list[list[str]]:
    ids = sorted(row for name, row in erased if name == table)
    return [ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH)]
