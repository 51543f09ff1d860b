"""`grounded serve`."""

import ipaddress
import math
import re
import socket
from urllib.parse import SplitResult, urlsplit

import click
import idna

from webapp.cli.options import storage_options
from webapp.core.capacity import default_capacity
from webapp.core.settings import Settings


def _check_speed(_context: click.Context, _option: click.Parameter, speed: float) -> float:
    if math.isnan(speed):  # NaN passes every range check
        raise click.BadParameter("nan is not a number.")
    return speed


def _check_origin(_context: click.Context, _option: click.Parameter, url: str | None) -> str | None:
    if url is None:
        return None
    try:
        parts = urlsplit(url.strip())
        address = _as_a_browser_writes(parts)
    except ValueError as error:
        raise click.BadParameter(f"its host or port is not valid ({error}).") from error
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise click.BadParameter("give a scheme and a host, such as https://study.example.org.")
    path = parts.path.rstrip("/")
    if parts.query or parts.fragment or not re.fullmatch(r"(/[\w~-][\w.~-]*)*", path, re.ASCII):
        raise click.BadParameter("after the host, give only a plain path, such as /lab/play.")
    return f"{parts.scheme}://{address}{path}"


def _as_a_browser_writes(parts: SplitResult) -> str:
    """The host and port, which must equal those in a browser's Origin and Referer."""
    host = parts.hostname or ""
    if ":" in host:
        host = f"[{ipaddress.IPv6Address(host)}]"
    elif not host.isascii():
        host = idna.encode(host, uts46=True).decode()
    usual = (None, 443 if parts.scheme == "https" else 80)
    return host if parts.port in usual else f"{host}:{parts.port}"


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on; 0 picks a free one.",
)
@storage_options
@click.option(
    "--speed",
    type=click.FloatRange(0, 1000, min_open=True),
    default=Settings.model_fields["speed"].default,
    show_default=True,
    callback=_check_speed,
    help="Multiplies the game clock, and is recorded with each game.",
)
@click.option(
    "--capacity",
    type=click.IntRange(1, 2000),
    default=default_capacity(),
    show_default=True,
    help="The most games that run at once. The default follows from this machine's cores.",
)
@click.option(
    "--abandon-seconds",
    type=click.IntRange(1),
    default=Settings.model_fields["abandon_seconds"].default,
    show_default=True,
    help="How long a game waits for an absent player before it counts as a loss.",
)
@click.option(
    "--public-url",
    metavar="URL",
    callback=_check_origin,
    help="The site's address at the reverse proxy, with any sub-path. With https, cookies are "
    "marked secure.",
)
@click.option(
    "--signups-per-hour",
    type=click.IntRange(1),
    default=Settings.model_fields["signups_per_hour"].default,
    show_default=True,
    help="From one address, which may also start ten times as many free games.",
)
@click.option(
    "--free-play/--no-free-play",
    default=Settings.model_fields["free_play"].default,
    show_default=True,
    help="Whether the front page offers games outside a study.",
)
@click.option(
    "--free-play-days",
    type=click.IntRange(1, 36500),
    default=Settings.model_fields["free_play_days"].default,
    show_default=True,
    help="How long a new free game is kept, as the front page says.",
)
@click.option(
    "--calls-per-day",
    type=click.IntRange(0, 100_000_000),
    default=Settings.model_fields["calls_per_day"].default,
    show_default=True,
    help="The most calls to chat models in a day (UTC). Free play may make half of them.",
)
@click.option(
    "--redis",
    metavar="URL",
    envvar="GROUNDED_REDIS",
    help="The queue of several servers that share a PostgreSQL database.",
)
@click.option(
    "--log-format",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="Text shows only trouble. JSON adds a line for each request and game.",
)
def command(host: str, port: int, **options: object) -> None:
    """Migrate the database, then serve free play, the studies and the dashboard."""
    # These bring in the whole app, which `grounded --help` should not wait for.
    from webapp.server import process, startup

    listener = process.listen(host, port)
    port = listener.getsockname()[1]
    settings = Settings.model_validate(options | {"name": f"{socket.gethostname()}:{port}"})
    shown_host = f"[{host}]" if ":" in host else host
    address = f"{shown_host}:{port}"
    settings, connections = startup.fit_to_open_files(settings)
    settings.make_data_folder()
    with startup.prepared(settings):
        process.run(settings, listener, address, connections)
