"""Options that several subcommands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TypeVar, cast

import click
from platformdirs import user_data_path

from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.storage.database import OUTAGES, Database, cause_of
from webapp.storage.schema import open_data_folder

F = TypeVar("F", bound=Callable[..., None])

COMMAND_LINE = "command line"  # the actor in the audit log


def storage_options(function: F) -> F:
    """Adds the parameters `data` and `database`, and reports a database error in one line."""

    @wraps(function)
    def guarded(*arguments: object, **options: object) -> None:
        try:
            function(*arguments, **options)
        except OUTAGES as error:
            raise Refusal(f"the database failed: {cause_of(error)}") from error

    data = click.option(
        "--data",
        type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
        default=user_data_path("grounded-play"),
        envvar="GROUNDED_DATA",
        show_default=True,
        help="The folder for the database, the secret key and studies' checkpoints.",
    )
    database = click.option(
        "--database",
        metavar="URL",
        envvar="GROUNDED_DATABASE",
        help="An SQLAlchemy URL, to use instead of SQLite in the data folder.",
    )
    return data(database(cast(F, guarded)))


def create_database(settings: Settings) -> Database:
    settings.make_data_folder()
    return open_data_folder(settings)


def existing_database(settings: Settings) -> Database:
    require_database(settings)
    return open_data_folder(settings)


def require_database(settings: Settings) -> None:
    """Refuse a data folder with no database, which usually means a mistyped path."""
    if settings.database_url.startswith("sqlite") and not settings.database_file.exists():
        raise Refusal(f"{settings.data} holds no database; give the --data of `grounded serve`")
