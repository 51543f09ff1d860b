"""Downloads. Each that holds participants' data is entered in the log."""

from flask import Response, abort, request

from webapp.core.settings import settings
from webapp.export.bundle import Request
from webapp.export.delivery import stream_archive
from webapp.export.episodes import episode_lines
from webapp.export.preregistration import design_json, preregistration
from webapp.storage import audit
from webapp.storage.database import database
from webapp.storage.models import Game, Participant
from webapp.study.catalogue import study_or_404
from webapp.web.access import actor, admin_blueprint

blueprint = admin_blueprint("downloads")

_OPTIONS = ("include_bots", "include_pilots", "include_recruiter_ids", "raw")


@blueprint.get("/studies/<slug>/<any(report, data):contents>.zip")
def archive(slug: str, contents: str) -> Response:
    options = {name: request.args.get(name) == "1" for name in _OPTIONS}
    with database().write() as session:
        slug = study_or_404(session, slug).slug
        wanted = Request(slug, report=contents == "report", **options)
        audit.record(session, actor(), "export", slug, wanted.describe())
    response = Response(stream_archive(settings(), wanted), mimetype="application/zip")
    return _attachment(response, f"{slug}-{contents}.zip")


@blueprint.get("/studies/<slug>/games/<game_id>.jsonl")
def episode(slug: str, game_id: str) -> Response:
    if not game_id.isalnum():
        abort(404)
    with database().write() as session:
        study = study_or_404(session, slug)
        lines = list(
            episode_lines(session, (Participant.study_id == study.id) & (Game.id == game_id))
        )
        if not lines:
            abort(404, "This study has no such practice or scored game that has begun.")
        audit.record(session, actor(), "export", study.slug, f"episode of game {game_id}")
    return _attachment(Response(lines, mimetype="application/jsonl"), f"{game_id}.jsonl")


@blueprint.get("/studies/<slug>/preregistration.md")
def preregistration_file(slug: str) -> Response:
    with database().read() as session:
        study = study_or_404(session, slug)
    text = preregistration(study)
    return _attachment(Response(text, mimetype="text/markdown"), "preregistration.md")


@blueprint.get("/studies/<slug>/design.json")
def design_file(slug: str) -> Response:
    with database().read() as session:
        content = design_json(study_or_404(session, slug))
    return _attachment(Response(content, mimetype="application/json"), "design.json")


def _attachment(response: Response, name: str) -> Response:
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
