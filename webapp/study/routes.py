"""A study's link. One address shows whichever step the server holds for this browser."""

from contextlib import suppress

from flask import Blueprint, Flask, Response, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from sqlalchemy.orm import Session

from webapp.core.refusal import Refusal
from webapp.core.settings import settings
from webapp.storage.database import OUTAGES, database, take_turn
from webapp.storage.models import Participant, Study
from webapp.study import leaving, pictures, places, visit
from webapp.study.catalogue import find_study, study_or_404
from webapp.study.checkpoints import has_chat_model
from webapp.study.design import design_of
from webapp.study.enrolment import (
    Arrival,
    NotAdmitted,
    check_admission,
    drop_preview_of_other_condition,
    enrol,
    find_participant,
    recognise,
)
from webapp.study.journey import advance
from webapp.study.pages import consent_page, refusal_page
from webapp.study.steps.base import Page
from webapp.study.steps.registry import STEP_KINDS
from webapp.study.versions import fingerprint
from webapp.web.access import require_login
from webapp.web.errors import offer_way_back
from webapp.web.identity import current_owner
from webapp.web.language import _, speak_as

blueprint = Blueprint("study", __name__)
leaving.add_routes(blueprint)


def init_study(app: Flask) -> None:
    app.register_blueprint(blueprint, url_prefix="/s")
    app.register_blueprint(blueprint, url_prefix="/preview", name="preview")


@blueprint.url_value_preprocessor
def _enter_study(_endpoint: str | None, values: dict[str, str] | None) -> None:
    """Runs before any guard, so that error pages too are in the study's language and lead back."""
    if values:
        with suppress(*OUTAGES), database().read() as session:  # the view reports an outage
            if study := find_study(session, values["slug"]):
                speak_as(study.design)
        link = url_for(".page", slug=values["slug"]) + visit.link_query()
        offer_way_back(link, _("Back to the study"))


@blueprint.before_request
def _guard_preview() -> ResponseReturnValue | None:
    return require_login() if request.blueprint == "preview" else None


@blueprint.get("/<slug>")
def page(slug: str) -> ResponseReturnValue:
    with database().write() as session:
        study = study_or_404(session, slug)
        arrival = visit.arrival(study)
        drop_preview_of_other_condition(session, study, arrival)
        participant = recognise(session, study, arrival)
        if participant is None:
            return _greet_stranger(session, study, arrival)
        if places.keep_place(session, study, participant):
            shown = advance(session, settings(), study, participant).page()
        else:
            shown = Page("study/lapsed.html", {})
    return visit.show(study, shown)


@blueprint.get("/<slug>/", defaults={"elsewhere": ""})
@blueprint.get("/<slug>/<path:elsewhere>")
def other_page(slug: str, elsewhere: str) -> ResponseReturnValue:
    return visit.back_to_link(slug)


@blueprint.post("/<slug>/consent")
def consent(slug: str) -> ResponseReturnValue:
    if not request.form.get("agree"):
        raise Refusal(_("To take part, tick the box to say that you agree."))
    with database().write() as session:
        study = study_or_404(session, slug)
        arrival = visit.arrival(study)
        take_turn(session, study)  # no edit comes between check and enrolment
        if not recognise(session, study, arrival):
            terms = fingerprint(design_of(study), has_chat_model(settings(), study))
            if request.form.get("terms", terms) != terms:
                changed = _("This page changed while you had it open. Please read it again.")
                return _greet_stranger(session, study, arrival, changed)
            try:
                participant = enrol(session, study, arrival)
            except NotAdmitted:
                return visit.back_to_link(slug)  # which says why
            advance(session, settings(), study, participant)
    return redirect(url_for(".page", slug=slug), 303)


@blueprint.post("/<slug>/<action>")
def submit(slug: str, action: str) -> ResponseReturnValue:
    """Save a step's form once. A retry or an old tab is only sent to the current step."""
    if not any(action in kind.actions for kind in STEP_KINDS.values()):
        abort(405)
    with database().write() as session:
        study = study_or_404(session, slug)
        participant = recognise(session, study, visit.arrival(study))
        if participant and places.keep_place(session, study, participant):
            journey = advance(session, settings(), study, participant)
            try:
                journey.submit(action, request.form)
            except Refusal as refusal:
                return visit.show(study, journey.page(), str(refusal)), 400
    return visit.back_to_link(slug)


@blueprint.get("/<slug>/pictures/<name>")
def picture(slug: str, name: str) -> ResponseReturnValue:
    """For the study's participants, and through the preview's address for researchers."""
    with database().read() as session:
        study = study_or_404(session, slug)
        own = select(Participant.id).filter_by(study_id=study.id, owner=current_owner())
        allowed = request.blueprint == "preview" or session.scalar(own)
        found = pictures.find(session, study, name) if allowed else None
    if found is None:
        abort(404, "There is no such picture.")
    return Response(found.content, mimetype=pictures.media_type(name))


def _greet_stranger(
    session: Session, study: Study, arrival: Arrival, error: str | None = None
) -> ResponseReturnValue:
    if leaving.has_withdrawn_with_an_id(study, arrival):
        return redirect(url_for(".withdrawn", slug=study.slug))
    try:
        check_admission(session, study, arrival)
    except NotAdmitted as refusal:
        return visit.show(study, refusal_page(refusal)), 403
    if find_participant(session, study, arrival):
        return visit.show(study, Page("study/occupied.html", {}))
    chat_model = has_chat_model(settings(), study)
    shown = consent_page(design_of(study), bool(arrival.ids.person), chat_model)
    return visit.show(study, shown, error)
