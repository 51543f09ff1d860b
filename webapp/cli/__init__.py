"""The `grounded` command. It joins the web and research commands, loading each when used."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from agent import cli as research
from agent.policy.errors import ExecutorError
from webapp.core.refusal import Refusal

# Each is a module here with a `command`.
COMMANDS = (
    "admin",
    "backup",
    "bench",
    "bots",
    "demos",
    "export",
    "report",
    "restore",
    "serve",
    "study",
)


@contextmanager
def _errors_as_one_line() -> Iterator[None]:
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except BrokenPipeError:
        raise  # click ends quietly when the reader of a pipe has gone
    except (Refusal, ExecutorError, OSError) as error:
        _fail(str(error), 1)


def _fail(message: str, status: int) -> None:
    click.echo("Error: " + " ".join(line.strip() for line in message.splitlines()), err=True)
    sys.exit(status)


def _packages() -> dict[str, str]:
    """For each subcommand, the package that has a module of its name."""
    packages = dict.fromkeys(research.COMMANDS, research.__name__)
    return packages | dict.fromkeys(COMMANDS, __name__)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_packages())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (package := _packages().get(cmd_name)) is None:
            return None
        command: click.Command = importlib.import_module(f"{package}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _errors_as_one_line():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:  # noqa: ANN401
        with _errors_as_one_line():
            return super().invoke(ctx)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="grounded-play")
def main() -> None:
    """Command neural executors in MiniRTS, and run blind studies of them."""
