"""`grounded eval`."""

import json
from dataclasses import asdict

import click

from agent.cli.options import (
    commander_option,
    executor_option,
    games_option,
    json_option,
    open_executor,
    open_opponent,
    opponent_option,
    seed_option,
)


@click.command("eval")
@executor_option
@commander_option("oracle")
@opponent_option
@games_option
@seed_option
@json_option
def command(
    executor: str, commander: str, opponent: str, games: int, seed: int, as_json: bool
) -> None:
    """Measure an executor's win rate under a commander."""
    from rich.console import Console
    from rich.progress import track

    from agent.evaluation.compliance import Compliance
    from agent.evaluation.protocol import play, win_rate

    enemy, watched = open_opponent(opponent), Compliance(open_executor(executor))
    speaker = enemy.commander(commander, seed)
    endings = play(watched, speaker, games, seed, opponent=enemy)
    result = win_rate(iter(track(endings, "games", games, console=Console(stderr=True))))
    as_told = watched.share if commander in ("oracle", "adversarial") else None
    if as_json:
        click.echo(json.dumps(asdict(result) | {"soldiers_as_told": as_told}))
        return
    low, high = result.ci95
    click.echo(
        f"{executor} under {commander} won {result.wins} of {games} against {opponent}: "
        f"{result.win_rate:.1%} (95% interval {low:.1%} to {high:.1%})"
    )
    for soldier, rate in result.by_enemy.items():
        click.echo(f"  against {soldier:9} {rate:6.1%}")
    if as_told is not None:
        click.echo(f"{as_told:.1%} of the soldiers trained under a command were the type asked for")
