"""What happens once before the server takes requests."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext

import click
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import select

from webapp.admin.accounts import FIRST_ACCOUNT, account_names, add_account
from webapp.core.capacity import capacity_within, claim_connections
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.storage.database import OUTAGES, Database, cause_of
from webapp.storage.erasures import origin_list
from webapp.storage.models import Study
from webapp.storage.schema import INSTALL_CLUSTER, open_data_folder
from webapp.storage.states import StudyStatus
from webapp.study.catalogue import DEMO, create_demo
from webapp.study.checkpoints import check_copies
from webapp.web.monitoring import init_logging


@contextmanager
def prepared(settings: Settings) -> Iterator[None]:
    """Servers on PostgreSQL share a data folder, and take turns to start.

    On SQLite a second server would take the first one's running games for a crash's, and end them.
    """
    init_logging(settings)
    alone = settings.database_url.startswith("sqlite")
    if settings.redis:
        _check_redis(settings.redis, alone)
    lock = _lock(settings)
    try:
        lock.acquire(timeout=3 if alone else -1)  # the 3 s let a server that is stopping finish
    except Timeout as error:
        raise Refusal(f"another server is using {settings.data}; give another --data") from error
    try:
        _prepare(settings, open_data_folder(settings))
        if not alone:
            lock.release()
        yield
    finally:
        lock.release()


def _check_redis(url: str, alone: bool) -> None:
    if alone:
        raise Refusal("--redis is for servers that share PostgreSQL; give --database too")
    try:
        from redis import RedisError

        from webapp.play.cluster.relay import connect
    except ImportError as error:
        raise Refusal(f"cannot use --redis: {error}. {INSTALL_CLUSTER}") from error
    try:
        with connect(url) as queue:
            queue.ping()
    except (RedisError, ValueError) as error:
        raise Refusal(f"cannot use --redis: {error}") from error


def _prepare(settings: Settings, database: Database) -> None:
    settings.secret_key()
    settings.metrics_token()
    if settings.origin.exists() and not origin_list(settings):
        click.echo(
            "This folder is a backup, and the one it was taken from is out of reach. People erased "
            "there since may be back: `grounded restore --erasures` removes them."
        )
    with closing(database), _refusing_outages():  # no connection may cross the server's fork
        _add_first_account(database)


def check_studies(settings: Settings) -> None:
    """Create the demo, and check every open study's executors. A game worker runs it."""
    with closing(Database(settings.database_url)) as database, _refusing_outages():
        database.data = settings.data
        turn = nullcontext() if database.is_sqlite else _lock(settings)
        with turn:
            with database.read() as session:
                studies = session.scalars(select(Study)).all()
            if not any(study.slug == DEMO for study in studies):
                create_demo(database, settings)
    for study in studies:
        if study.status == StudyStatus.OPEN:
            check_copies(settings, study)


def _lock(settings: Settings) -> BaseFileLock:
    return FileLock(settings.data / "server.lock", mode=0o600)


@contextmanager
def _refusing_outages() -> Iterator[None]:
    try:
        yield
    except OUTAGES as error:
        raise Refusal(f"cannot write to the database: {cause_of(error)}") from error


def _add_first_account(database: Database) -> None:
    with database.write() as session:
        if not account_names(session):
            password = add_account(session, FIRST_ACCOUNT, "first start")
            click.echo(
                "\nThe dashboard's first account. Keep the password: it is shown only once.\n"
                f"  Name        {FIRST_ACCOUNT}\n"
                f"  Password    {password}\n"
                "`grounded admin reset-password` makes a new one."
            )


def announce(settings: Settings, address: str) -> None:
    url = settings.public_url or f"http://{address}"
    click.echo(
        f"\nGrounded Play is running at {url}/\n"
        f"  Demo study  {url}/s/demo\n"
        f"  Dashboard   {url}/admin\n"
        f"  Data        {settings.data}\n"
        f"  Listening   {address}\n"
    )


def fit_to_open_files(settings: Settings) -> tuple[Settings, int]:
    """With a lower capacity if the system's limit demands it. Also how many connections fit."""
    connections = claim_connections(settings.capacity)
    games = capacity_within(connections)
    if games >= settings.capacity:
        return settings, connections
    advice = "Raise the hard limit on open files (ulimit -Hn)"
    if games < 1:
        raise Refusal(f"this process may open too few files to serve. {advice}")
    click.echo(
        f"This process may open too few files for {settings.capacity} games, so its capacity "
        f"is {games}. {advice} for more."
    )
    return settings.model_copy(update={"capacity": games}), connections
