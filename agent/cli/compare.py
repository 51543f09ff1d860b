"""`grounded compare`."""

import json
from dataclasses import asdict

import click

from agent.cli.options import (
    commander_option,
    games_option,
    json_option,
    open_executor,
    open_opponent,
    opponent_option,
    seed_option,
)


@click.command("compare")
@click.argument("executors", nargs=-1, metavar="E1 E2 [E3]...")
@commander_option("novice")
@opponent_option
@games_option
@seed_option
@json_option
def command(
    executors: tuple[str, ...], commander: str, opponent: str, games: int, seed: int, as_json: bool
) -> None:
    """Play the same games with each executor, and compare their wins and their orders."""
    from rich.console import Console
    from rich.progress import track

    from agent.evaluation.comparison import Comparison

    if len(executors) < 2 or len(set(executors)) < len(executors):
        raise click.ClickException("name at least two executors, each once")
    enemy = open_opponent(opponent)
    comparison = Comparison({name: open_executor(name) for name in executors})
    endings = comparison.play(lambda: enemy.commander(commander, seed), games, seed, enemy)
    list(track(endings, "games", games * len(executors), console=Console(stderr=True)))
    if as_json:
        pairs = list(map(asdict, comparison.pairs()))
        click.echo(json.dumps({"games": games, "win_rates": comparison.win_rates, "pairs": pairs}))
        return
    click.echo(f"{games} games each under {commander}, against {opponent}")
    for name, rate in comparison.win_rates.items():
        click.echo(f"  {name} won {rate:.1%}")
    for pair in comparison.pairs():
        points, low, high = (100 * share for share in (pair.difference, *pair.ci95))
        same = "" if pair.same_orders is None else f"; {pair.same_orders:.1%} of orders the same"
        interval = f"95% interval {low:+.1f} to {high:+.1f}"
        click.echo(f"{pair.a} less {pair.b}: {points:+.1f} points ({interval}){same}")
