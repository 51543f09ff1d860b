"""What `grounded export` and `grounded report` share: all of their options and most of the work."""

from contextlib import closing
from pathlib import Path

import click

from webapp.analysis.cohort import NAMES
from webapp.cli.options import COMMAND_LINE, existing_database, storage_options
from webapp.core.settings import Settings
from webapp.export.bundle import Request, files
from webapp.export.delivery import write_folder
from webapp.export.participant_tables import RECRUITER_IDS
from webapp.storage import audit
from webapp.study.catalogue import require_study


def bundle_command(name: str, summary: str, *, report: bool) -> click.Command:
    @click.command(name, help=summary)
    @storage_options
    @click.option("--study", "slug", metavar="SLUG", required=True, help="The study to write.")
    @click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        required=True,
        help="The folder to write to. Files of the same names are replaced.",
    )
    @click.option("--include-bots", is_flag=True, help="Add bots' rows, marked as such.")
    @click.option("--include-pilots", is_flag=True, help="Add pilots' rows, marked as such.")
    @click.option("--include-recruiter-ids", is_flag=True, help="Add recruiters' ids, in one file.")
    @click.option("--raw", is_flag=True, help="Write text exactly, with no guard for spreadsheets.")
    def command(data: Path, database: str | None, slug: str, out: Path, **flags: bool) -> None:
        settings = Settings(data=data, database=database)
        request = Request(slug, report=report, **flags)
        with closing(existing_database(settings)) as opened, opened.write() as session:
            study = require_study(session, slug)
            audit.record(session, COMMAND_LINE, "export", study.slug, request.describe())
        names = write_folder(files(settings, request), out)
        click.echo(f"Wrote {len(names)} files to {out} ({request.describe()}).")
        _warn_of_leftovers(out, names)

    return command


def _warn_of_leftovers(out: Path, names: list[str]) -> None:
    """Files from an earlier export may name people who have since withdrawn."""
    written = {Path(name).parts[0] for name in names}
    for name in (RECRUITER_IDS.file_name, "datapackage.json", *NAMES.values()):
        if name not in written and (out / name).exists():
            click.echo(f"Warning: {out / name} is left from an earlier export.", err=True)
