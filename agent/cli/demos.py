"""`grounded demos`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click
from pydantic_core import to_jsonable_python

from agent.cli.options import json_option

F = TypeVar("F", bound=Callable[..., None])


@click.group("demos")
def command() -> None:
    """Make demonstrations for `grounded train --demos`."""


def output_options(function: F) -> F:
    out = click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        required=True,
        help="The folder to write to.",
    )
    replace = click.option("--replace", is_flag=True, help="Replace the demonstrations in it.")
    return out(replace(json_option(function)))


@command.command("import")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@output_options
def import_demos(path: Path, out: Path, replace: bool, as_json: bool) -> None:
    """Convert PATH: a file, folder or archive of the public MiniRTS dataset."""
    from agent.demonstrations.public.importer import import_dataset
    from agent.demonstrations.public.orders import EXPLANATIONS

    with errors_as_one_line(), _progress_bar() as progress:
        report = import_dataset(path, out, replace, progress)
    if as_json:
        click.echo(json.dumps(to_jsonable_python(report)))
        return
    click.echo(
        f"Imported into {out}\n"
        f"Games: {report.games:,} ({report.validation_games:,} held out for validation); "
        f"left out {report.duplicate_games:,} copies and "
        f"{report.games_without_orders:,} without a usable order\n"
        f"Frames: {report.frames:,} read, {report.decisions:,} written"
    )
    if report.files_without_frames or report.entries_without_tick:
        click.echo(
            f"Skipped {report.files_without_frames:,} files without a frame and "
            f"{report.entries_without_tick:,} entries without a tick"
        )
    for skipped, count in report.frames_skipped.most_common():
        click.echo(f"{count:>11,}  {skipped.replace('_', ' ')}")
    click.echo(f"Orders: {report.orders_kept:,} kept, {report.orders_dropped.total():,} dropped")
    for dropped, count in report.orders_dropped.most_common():
        click.echo(f"{count:>11,}  {EXPLANATIONS[dropped]}")


@contextmanager
def errors_as_one_line() -> Iterator[None]:
    from agent.demonstrations.dataset import DemonstrationsError

    try:
        yield
    except DemonstrationsError as error:
        raise click.ClickException(str(error)) from error


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("importing", total=None)
        yield lambda read, total: bar.update(task, completed=read, total=total)
