"""`grounded backup`."""

from contextlib import closing
from pathlib import Path

import click

from webapp.cli.options import COMMAND_LINE, require_database, storage_options
from webapp.core.settings import Settings
from webapp.storage import audit
from webapp.storage.backup import back_up
from webapp.storage.database import OUTAGES, Database, cause_of
from webapp.storage.erasures import BACKUP


@click.command("backup")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="A new folder for the copy.",
)
@storage_options
def command(out: Path, data: Path, database: str | None) -> None:
    """Copy the database and the studies' checkpoints. Safe while the server runs."""
    settings = Settings(data=data, database=database)
    require_database(settings)
    warnings = back_up(settings, out)
    try:
        with closing(Database(settings.database_url)) as source, source.write() as session:
            audit.record(session, COMMAND_LINE, BACKUP, None, str(out.resolve()))
    except OUTAGES as error:  # a full or locked database is when a backup is needed most
        warnings.append(f"the backup is whole, but is not in the log: {cause_of(error)}")
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(f"Copied to {out}. To restore it, run: grounded restore {out} --data NEW_FOLDER")
