"""The list of studies, and what can be done to one as a whole."""

from io import BytesIO
from pathlib import Path

from flask import abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from webapp.admin.census import take_census
from webapp.admin.design_form.wording import explain
from webapp.core.refusal import Refusal
from webapp.core.settings import settings
from webapp.games.registry import DEFAULT_GAME, GAME_SPECS
from webapp.play.lobby import lobby
from webapp.storage.database import database
from webapp.storage.models import Study
from webapp.storage.states import ParticipantKind, StudyStatus
from webapp.study import catalogue, pictures
from webapp.study.catalogue import study_or_404
from webapp.study.checkpoints import check_sources
from webapp.study.design import Design, anchored, design_of, parse_design
from webapp.study.design_file import read_design, write_design
from webapp.study.enrolment import Arrival, find_participant
from webapp.study.erasure import erase
from webapp.web.access import actor, admin_blueprint
from webapp.web.identity import current_owner

blueprint = admin_blueprint("studies")


@blueprint.get("/")
@blueprint.get("")
def home(error: str | None = None) -> str:
    with database().read() as session:
        studies = [
            (study, design_of(study), take_census(session, study, ParticipantKind.HUMAN))
            for study in session.scalars(select(Study).order_by(Study.id.desc()))
        ]
    return render_template(
        "admin/home.html", studies=studies, games=GAME_SPECS.values(), error=error
    )


@blueprint.post("/studies")
def create() -> ResponseReturnValue:
    """As a copy of the study named by `source`, or from the defaults of the game after a colon."""
    with database().read() as session:
        source, _, world = request.form.get("source", "").partition(":")
        spec = GAME_SPECS.get(world, DEFAULT_GAME)
        blank = {**spec.blank_study, "world": world or spec.name}
        original = study_or_404(session, source) if source else None
    fields = original.design if original else blank
    try:
        design = parse_design(fields | {"title": request.form.get("title", "")})
        return _create(request.form.get("slug", ""), design, original)
    except Refusal as refusal:
        return home(explain(refusal, {}).sentence), 400


@blueprint.post("/import")
def import_file() -> ResponseReturnValue:
    upload = request.files["file"]
    name = Path(upload.filename or "")
    try:
        slug, design = read_design(upload.read(), Path())
        check_sources(settings(), design)
        return _create(request.form.get("import_slug") or slug or name.stem, design)
    except Refusal as refusal:
        return home(f"{name.name}: {refusal}"), 400


@blueprint.get("/studies/<slug>/study.toml")
def export_file(slug: str) -> ResponseReturnValue:
    with database().read() as session:
        study = study_or_404(session, slug)
    design = anchored(design_of(study), settings().data)
    content = BytesIO(write_design(study.slug, design).encode())
    return send_file(content, "application/toml", True, f"{study.slug}.toml")


@blueprint.post("/studies/<slug>/status")
def change_status(slug: str) -> ResponseReturnValue:
    if request.form.get("status") not in tuple(StudyStatus):
        abort(400, "Choose draft, pilot, open or closed.")
    status = StudyStatus(request.form["status"])
    with database().read() as session:
        study_or_404(session, slug)
    catalogue.change_status(database(), settings(), slug, status, actor())
    flash(f"The study's status is now {status}.")
    page = "designing.page" if status == StudyStatus.DRAFT else "recruit.page"
    return redirect(url_for(page, slug=slug), 303)


@blueprint.post("/studies/<slug>/delete")
def delete(slug: str) -> ResponseReturnValue:
    with database().write() as session:
        catalogue.delete_study(session, study_or_404(session, slug), actor())
    flash("The draft has been deleted.")
    return redirect(url_for(".home"), 303)


@blueprint.post("/studies/<slug>/preview")
def preview(slug: str) -> ResponseReturnValue:
    """Start a preview from the first page, in place of this browser's last one."""
    with database().write() as session:
        arrival = Arrival(current_owner(), preview=True)
        earlier = find_participant(session, study_or_404(session, slug), arrival)
    if earlier:
        erase(database(), earlier.id, actor(), lobby().discard)
    condition = request.form.get("condition")
    return redirect(url_for("preview.page", slug=slug, condition=condition), 303)


def _create(slug: str, design: Design, original: Study | None = None) -> ResponseReturnValue:
    with database().write() as session:
        study = catalogue.create_study(session, slug, design, actor())
        if original:
            pictures.copy_all(session, original, study)
    flash("The study has been created as a draft.")
    return redirect(url_for("designing.page", slug=study.slug), 303)
