"""`grounded match`."""

import json
from dataclasses import asdict

import click

from agent.cli.options import games_option, json_option, seed_option


@click.command("match")
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@games_option
@seed_option
@json_option
def command(first: str, second: str, games: int, seed: int, as_json: bool) -> None:
    """Play two scripted players against each other, and report the engine's speed.

    A player is idle, strong, simple[:TYPE], medium[:TYPE], medium_towers[:TYPE] or raid[:TYPE],
    where TYPE is a soldier type or random.
    """
    from game_server.minirts.match import play_match
    from game_server.minirts.players import parse_player

    try:
        players = parse_player(first), parse_player(second)
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    result = play_match(*players, games, seed)
    if as_json:
        click.echo(json.dumps(asdict(result)))
        return
    click.echo(f"{first} won {result.wins[0]}, {second} won {result.wins[1]}, {result.draws} drawn")
    click.echo(f"Median length: {result.median_ticks:,.0f} ticks")
    click.echo(f"Speed: {result.ticks_per_cpu_second:,.0f} ticks per CPU-second")
