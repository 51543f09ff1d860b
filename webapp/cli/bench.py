"""`grounded bench`."""

import json
from dataclasses import asdict

import click


@click.group("bench")
def command() -> None:
    """Measure this machine."""


@command.command("live")
@click.option(
    "--games",
    type=click.IntRange(1, 2000),
    default=50,
    show_default=True,
    help="How many games to keep running at once.",
)
@click.option(
    "--seconds",
    type=click.IntRange(6, 86_400),
    default=60,
    show_default=True,
    help="How long to hold the load, once every player is seated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def live(games: int, seconds: int, as_json: bool) -> None:
    """Start a server on loopback, and load it with bots that command every five seconds or so."""
    from webapp.bench.live import measure

    report = measure(games, seconds, progress=lambda words: click.echo(words, err=True))
    if as_json:
        click.echo(json.dumps(asdict(report)))
    else:
        for name, value in asdict(report).items():
            click.echo(f"{name:<20}{value}")


@command.command("scale")
@click.option(
    "--participants",
    type=click.IntRange(1, 100_000),
    default=3000,
    show_default=True,
    help="How many to make up, with 12 games each.",
)
@click.option(
    "--commands",
    type=click.IntRange(1, 40),
    default=20,
    show_default=True,
    help="How many commands each game has.",
)
@click.option(
    "--games",
    type=click.IntRange(1, 1000),
    default=20,
    show_default=True,
    help="How many live games to keep running meanwhile.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def scale(participants: int, commands: int, games: int, as_json: bool) -> None:
    """Time the dashboard and the download of a large made-up study, in a temporary folder."""
    from webapp.bench.scale import measure

    report = measure(participants, commands, games, lambda words: click.echo(words, err=True))
    click.echo(json.dumps(asdict(report), indent=None if as_json else 2))
