"""`grounded admin`."""

from pathlib import Path

import click

from webapp.cli.options import COMMAND_LINE, existing_database, storage_options
from webapp.core.settings import Settings


@click.group("admin")
def command() -> None:
    """Manage the dashboard's accounts, and erase free games."""


@command.command("reset-password")
@click.argument("name", default="admin")
@storage_options
def reset_password(name: str, data: Path, database: str | None) -> None:
    """Print a new password for NAME (by default, admin), and sign the account out everywhere."""
    from webapp.admin.accounts import new_password, set_password

    password = new_password()
    with existing_database(Settings(data=data, database=database)).write() as session:
        set_password(session, name, password, COMMAND_LINE)
    click.echo(password)


@command.command("add")
@click.argument("name")
@storage_options
def add(name: str, data: Path, database: str | None) -> None:
    """Add the account NAME and print its password."""
    from webapp.admin.accounts import add_account

    with existing_database(Settings(data=data, database=database)).write() as session:
        password = add_account(session, name, COMMAND_LINE)
    click.echo(password)


@command.command("remove")
@click.argument("name")
@storage_options
def remove(name: str, data: Path, database: str | None) -> None:
    """Remove the account NAME."""
    from webapp.admin.accounts import remove_account

    with existing_database(Settings(data=data, database=database)).write() as session:
        remove_account(session, name, COMMAND_LINE)


@command.command("list")
@storage_options
def list_accounts(data: Path, database: str | None) -> None:
    """Print the accounts' names."""
    from webapp.admin.accounts import account_names

    with existing_database(Settings(data=data, database=database)).read() as session:
        click.echo("\n".join(account_names(session)))


@command.command("erase-free-play")
@click.option("--undated", is_flag=True, help="Only those from version 0.1, which never expire.")
@storage_options
def erase_free_play(undated: bool, data: Path, database: str | None) -> None:
    """Erase the games that were played outside a study."""
    from sqlalchemy import true

    from webapp.play.free_games import erase_free_games
    from webapp.storage import audit
    from webapp.storage.models import Game

    stored = existing_database(Settings(data=data, database=database))
    count = erase_free_games(stored, Game.expires_at.is_(None) if undated else true())
    words = f"{count} free game{'' if count == 1 else 's'}"
    with stored.write() as session:
        audit.record(session, COMMAND_LINE, "erase free play", None, words)
    click.echo(f"Erased {words}.")
