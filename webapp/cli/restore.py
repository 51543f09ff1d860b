"""`grounded restore`."""

from pathlib import Path

import click

from webapp.cli.options import COMMAND_LINE, storage_options
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.storage.restore import newer_lists, restore


@click.command("restore")
@click.argument(
    "backup", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)
@click.option(
    "--erasures",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The newest erasures.txt, if the folder that was backed up is out of reach.",
)
@click.option(
    "--erasures-lost",
    is_flag=True,
    help="Go on with only the backup's own list. People erased since may come back.",
)
@click.option("--replace", is_flag=True, help="Replace the data folder's database, keeping a copy.")
@storage_options
def command(
    backup: Path,
    erasures: Path | None,
    erasures_lost: bool,
    replace: bool,
    data: Path,
    database: str | None,
) -> None:
    """Restore the folder BACKUP into the data folder, and apply later erasures again."""
    source, target = Settings(data=backup), Settings(data=data)
    if database:
        raise Refusal(
            "only a data folder's own database is restored; for PostgreSQL use pg_restore"
        )
    if not source.database_file.is_file():
        raise Refusal(f"{backup} holds no database; give a folder made by `grounded backup`")
    if backup == data:
        raise Refusal("--data is the backup itself; give the folder to restore it into")
    if target.database_file.exists() and not replace:
        raise Refusal(f"{data} already holds a database; give a new --data, or --replace")
    lists = newer_lists(source, target) + ([erasures] if erasures else [])
    if not (lists or erasures_lost):
        raise Refusal(
            "cannot tell who was erased after this backup. Give --erasures with the newest "
            "erasures.txt of the folder that was backed up, or --erasures-lost"
        )
    if replaced := restore(source, target, lists, COMMAND_LINE):
        click.echo(f"The database that was there is kept in {replaced}.")
    applied = ", ".join(dict.fromkeys(map(str, lists))) or "the backup alone"
    click.echo(f"Restored, with the erasures of {applied}. Run: grounded serve --data {data}")
