"""Options shared by the commands that play games without a browser."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from agent.policy.registry import SHIPPED, ExecutorError, LoadedExecutor, load_executor

if TYPE_CHECKING:
    from agent.evaluation.protocol import Opponent

COMMANDERS = ("oracle", "na", "random", "proxy", "adversarial", "novice", "expert")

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
opponent_option = click.option(
    "--opponent",
    default="medium",
    show_default=True,
    metavar="PLAYER",
    help="idle, strong, simple, medium, medium_towers or raid. The last four have each soldier"
    " type in turn, unless one is named, as in medium:archer or medium:random.",
)


def commander_option(default: str) -> Callable[[Any], Any]:
    return click.option(
        "--commander",
        type=click.Choice(COMMANDERS, case_sensitive=False),
        default=default,
        show_default=True,
        help="Who gives the commands; `na` gives none.",
    )


def open_opponent(name: str) -> "Opponent":
    from agent.evaluation.protocol import Opponent

    try:
        return Opponent.named(name)
    except ValueError as error:
        raise click.ClickException(str(error)) from error


def open_executor(name: str) -> LoadedExecutor:
    try:
        return load_executor(name)
    except ExecutorError as error:
        raise click.ClickException(str(error)) from error
