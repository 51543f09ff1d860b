"""`grounded builds`."""

import json

import click

from agent.cli.options import (
    executor_option,
    games_option,
    json_option,
    open_executor,
    seed_option,
)


@click.command("builds")
@executor_option
@games_option
@seed_option
@json_option
def command(executor: str, games: int, seed: int, as_json: bool) -> None:
    """Measure how often each soldier type is built when asked for (the RED paper's Table 2)."""
    from agent.evaluation.protocol import build_success
    from game_server.minirts.rules import SOLDIERS

    loaded = open_executor(executor)
    success = {}
    for soldier in SOLDIERS:
        name = soldier.name.lower()
        success[name] = build_success(loaded, soldier, games, seed)
        click.echo(f"{name:9} {success[name]:6.1%}", err=as_json)
    if as_json:
        click.echo(json.dumps({"games": games, "success": success}))
