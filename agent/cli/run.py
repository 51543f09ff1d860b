"""`grounded run`."""

import json
from pathlib import Path

import click

from agent.cli.options import executor_option, open_executor


@click.command("run")
@click.argument("episodes", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@executor_option
def command(episodes: Path, executor: str) -> None:
    """Play the commands in a JSON Lines file, and print every decision's state as JSON Lines."""
    from agent.evaluation.episodes import EpisodeError, read_episodes, run_episodes

    try:
        parsed = read_episodes(episodes)
    except EpisodeError as error:
        raise click.ClickException(str(error)) from error
    for result in run_episodes(open_executor(executor), parsed):
        click.echo(json.dumps(result))
