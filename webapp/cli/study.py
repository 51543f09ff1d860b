"""`grounded study`."""

from pathlib import Path

import click
from sqlalchemy import select

from webapp.cli.options import COMMAND_LINE, create_database, existing_database, storage_options
from webapp.core.files import write_whole
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.storage.models import Study
from webapp.storage.states import StudyStatus


@click.group("study")
def command() -> None:
    """Load, save, list, open and close studies."""


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--slug", help="The name in the study's link. By default the file's own, or its name."
)
@click.option("--replace", is_flag=True, help="Replace the design of a study not yet opened.")
@storage_options
def import_study(
    file: Path, slug: str | None, replace: bool, data: Path, database: str | None
) -> None:
    """Create a draft study from the TOML file FILE."""
    from webapp.study import catalogue, pictures
    from webapp.study.checkpoints import check_sources
    from webapp.study.design_file import MAX_BYTES, read_design

    settings = Settings(data=data, database=database)
    with file.open("rb") as opened:
        content = opened.read(MAX_BYTES + 1)
    try:
        own_slug, design = read_design(content, file.resolve().parent)
        check_sources(settings, design)
        slug = slug or own_slug or file.stem
        with create_database(settings).write() as session:
            if replace and (study := catalogue.find_study(session, slug)):
                catalogue.redesign(session, study, design, COMMAND_LINE)
            else:
                study = catalogue.create_study(session, slug, design, COMMAND_LINE)
            pictures.read_files(session, study, file.parent)
            missing = pictures.missing(session, study)
    except Refusal as refusal:
        raise Refusal(f"{file}: {refusal}") from refusal
    click.echo(f"Imported {study.slug} ({study.status}). Its link is /s/{study.slug}.")
    if missing:
        click.echo(f"Pictures not found, and needed to open it: {', '.join(missing)}", err=True)


@command.command("export")
@click.argument("slug")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="The file to write. By default, standard output.",
)
@storage_options
def export_study(slug: str, out: Path, data: Path, database: str | None) -> None:
    """Write the design of the study SLUG as TOML. With --out, its pictures go beside the file."""
    from webapp.study import pictures
    from webapp.study.catalogue import require_study
    from webapp.study.design import anchored, design_of
    from webapp.study.design_file import write_design

    with existing_database(Settings(data=data, database=database)).read() as session:
        study = require_study(session, slug)
        shown = pictures.contents(session, study)
    content = write_design(study.slug, anchored(design_of(study), data)).encode()
    if str(out) == "-":
        click.echo(content, nl=False)
    elif out.exists() and not out.is_file():  # a pipe or a device
        out.write_bytes(content)
    else:
        pictures.write_files(shown, out.resolve().parent)
        write_whole(out.resolve(), content)


@command.command("status")
@click.argument("slug")
@click.argument("status", type=click.Choice([s.value for s in StudyStatus], case_sensitive=False))
@storage_options
def set_status(slug: str, status: str, data: Path, database: str | None) -> None:
    """Change the status of the study SLUG. Opening it freezes its design for good."""
    from webapp.study.catalogue import change_status

    settings = Settings(data=data, database=database)
    change_status(existing_database(settings), settings, slug, StudyStatus(status), COMMAND_LINE)
    click.echo(f"{slug.lower()} is now {StudyStatus(status)}.")


@command.command("list")
@storage_options
def list_studies(data: Path, database: str | None) -> None:
    """Print each study's slug, status and title."""
    with existing_database(Settings(data=data, database=database)).read() as session:
        for study in session.scalars(select(Study).order_by(Study.id)):
            click.echo(f"{study.slug}\t{study.status}\t{study.design['title']}")
