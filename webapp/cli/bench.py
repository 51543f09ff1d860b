"""`grounded bench`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from webapp.core.refusal import Refusal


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
@click.option(
    "--against",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A checkout of another version, which then gets the same load, to compare CPU time.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def live(games: int, seconds: int, against: Path | None, as_json: bool) -> None:
    """Start a server on loopback, and load it with bots that command every five seconds or so."""
    from webapp.bench.live import measure

    if against and not (against / "webapp" / "__main__.py").is_file():
        raise Refusal(f"--against: {against} is not a checkout of Grounded Play")
    report = asdict(measure(games, seconds, _progress))
    if against:
        other = measure(games, seconds, _progress, against)
        report["against"] = asdict(other)
        report["cpu_ratio"] = round(report["server_cpu_percent"] / other.server_cpu_percent, 2)
    _print(report, as_json)


@command.command("faults")
@click.option(
    "--faults",
    "count",
    type=click.IntRange(1, 10_000),
    default=16,
    show_default=True,
    help="How many to cause. Every eight have one of each kind.",
)
@click.option(
    "--bots",
    type=click.IntRange(1, 100),
    default=6,
    show_default=True,
    help="How many take the study at once.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Chooses the faults.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def faults(count: int, bots: int, seed: int, as_json: bool) -> None:
    """Start a server on loopback, harm it while bots take a study, and then check its records."""
    from webapp.bench.faults import FAILURES, measure

    report = measure(count, bots, seed, _progress)
    _print(report, as_json)
    if failures := [f"{name} is {report[name]}" for name in FAILURES if report[name]]:
        raise Refusal(f"the server did not withstand the faults: {', '.join(failures)}")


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

    report = measure(participants, commands, games, _progress)
    click.echo(json.dumps(asdict(report), indent=None if as_json else 2))


def _progress(words: str) -> None:
    click.echo(words, err=True)


def _print(report: dict[str, Any], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(report))
    else:
        for name, value in report.items():
            click.echo(f"{name:<24}{value}")
