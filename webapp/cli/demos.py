"""`grounded demos export`, which joins the research commands of that name."""

import json
from contextlib import closing
from pathlib import Path

import click
from pydantic_core import to_jsonable_python

from agent.cli.demos import command as command
from agent.cli.demos import errors_as_one_line, output_options
from webapp.cli.options import COMMAND_LINE, existing_database, storage_options
from webapp.core.settings import Settings


@command.command("export")
@storage_options
@click.option("--study", "slug", metavar="SLUG", help="Only this study. By default, all.")
@click.option(
    "--free-play",
    is_flag=True,
    help="Add games played outside a study. Their players gave no consent: it is for your own.",
)
@output_options
def export_demos(
    data: Path,
    database: str | None,
    slug: str | None,
    free_play: bool,
    out: Path,
    replace: bool,
    as_json: bool,
) -> None:
    """Convert the games in which consenting, non-excluded volunteers were the executor."""
    from webapp.export.demonstrations import export_demonstrations
    from webapp.storage import audit
    from webapp.study.catalogue import require_study

    with closing(existing_database(Settings(data=data, database=database))) as opened:
        with opened.write() as session:
            study = None if slug is None else require_study(session, slug)
            detail = "demonstrations" + " with free play" * free_play
            audit.record(session, COMMAND_LINE, "export", study.slug if study else None, detail)
        with errors_as_one_line(), opened.read() as session:
            report = export_demonstrations(session, study, free_play, out, replace)
    if as_json:
        click.echo(json.dumps(to_jsonable_python(report)))
        return
    click.echo(
        f"Exported into {out}\n"
        f"Games: {report.games:,} ({report.free_play_games:,} from free play)\n"
        f"Participants: {report.participants:,}\n"
        f"Decisions: {report.frames:,} ({report.orders:,} with an order)"
    )
    for reason, count in report.games_skipped.items():
        click.echo(f"Games left out, {reason}: {count:,}")
