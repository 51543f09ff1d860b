"""Options shared by the commands that play games without a browser."""

import click

from agent.policy.registry import SHIPPED, ExecutorError, LoadedExecutor, load_executor

executor_option = click.option(
    "--executor",
    required=True,
    metavar="NAME|PATH",
    help=f"{', '.join(SHIPPED)}, an installed plug-in, or the path of a checkpoint.",
)
games_option = click.option("--games", type=click.IntRange(min=1), default=1200, show_default=True)
seed_option = click.option(
    "--seed", type=int, default=0, show_default=True, help="Game n has this seed plus n."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def open_executor(name: str) -> LoadedExecutor:
    try:
        return load_executor(name)
    except ExecutorError as error:
        raise click.ClickException(str(error)) from error
