"""A study's link. One address shows whichever step the server holds for this browser."""

from collections.abc import Callable

from flask import Blueprint, Flask, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import Session

from webapp.core.refusal import Refusal
from webapp.core.settings import settings
from webapp.storage.database import database
from webapp.storage.models import Study
from webapp.storage.states import Step
from webapp.study import leaving, places, responses, visit
from webapp.study.catalogue import study_or_404
from webapp.study.design import design_of
from webapp.study.enrolment import (
    Arrival,
    NotAdmitted,
    check_admission,
    enrol,
    find_participant,
    recognise,
)
from webapp.study.journey import Journey
from webapp.study.pages import Page, consent_page, refusal_page, step_page
from webapp.study.versions import fingerprint
from webapp.web.access import require_login
from webapp.web.errors import offer_way_back

blueprint = Blueprint("study", __name__)
leaving.add_routes(blueprint)


def init_study(app: Flask) -> None:
    app.register_blueprint(blueprint, url_prefix="/s")
    app.register_blueprint(blueprint, url_prefix="/preview", name="preview")


@blueprint.url_value_preprocessor
def _lead_errors_back(_endpoint: str | None, values: dict[str, str] | None) -> None:
    if values:
        link = url_for(".page", slug=values["slug"]) + visit.link_query()
        offer_way_back(link, "Back to the study")


@blueprint.before_request
def _guard_preview() -> ResponseReturnValue | None:
    return require_login() if request.blueprint == "preview" else None


@blueprint.get("/<slug>")
def page(slug: str) -> ResponseReturnValue:
    arrival = visit.arrival()
    with database().write() as session:
        study = study_or_404(session, slug)
        participant = recognise(session, study, arrival)
        if participant is None:
            return _greet_stranger(session, study, arrival)
        if places.keep_place(session, study, participant):
            journey = Journey(session, settings(), study, participant)
            journey.advance()
            shown = step_page(journey)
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
        raise Refusal("To take part, tick the box to say that you agree.")
    arrival = visit.arrival()
    with database().write() as session:
        study = study_or_404(session, slug)
        session.refresh(study, with_for_update=True)  # no edit comes between check and enrolment
        if not recognise(session, study, arrival):
            design = design_of(study)
            if request.form.get("terms", fingerprint(design)) != fingerprint(design):
                changed = "This page changed while you had it open. Please read it again."
                return _greet_stranger(session, study, arrival, changed)
            try:
                participant = enrol(session, study, arrival)
            except NotAdmitted:
                return visit.back_to_link(slug)  # which says why
            Journey(session, settings(), study, participant).advance()
    return redirect(url_for(".page", slug=slug), 303)


@blueprint.post("/<slug>/rating")
def rating(slug: str) -> ResponseReturnValue:
    form = request.form
    obedience, note = form.get("obedience", ""), form.get("note", "")
    return _submit(slug, Step.RATING, lambda j: responses.rate(j, obedience, note, "again" in form))


@blueprint.post("/<slug>/again")
def again(slug: str) -> ResponseReturnValue:
    label = request.form.get("label", "")
    return _submit(slug, Step.RANKING, lambda journey: responses.practise_again(journey, label))


@blueprint.post("/<slug>/ranking")
def ranking(slug: str) -> ResponseReturnValue:
    labels = request.form.getlist("order")
    return _submit(slug, Step.RANKING, lambda journey: responses.rank(journey, labels))


@blueprint.post("/<slug>/answers")
def answers(slug: str) -> ResponseReturnValue:
    return _submit(slug, Step.QUESTIONS, lambda journey: responses.answer(journey, request.form))


def _greet_stranger(
    session: Session, study: Study, arrival: Arrival, error: str | None = None
) -> ResponseReturnValue:
    if leaving.has_withdrawn_from_prolific(study, arrival):
        return redirect(url_for(".withdrawn", slug=study.slug))
    try:
        check_admission(session, study, arrival)
    except NotAdmitted as refusal:
        return visit.show(study, refusal_page(refusal)), 403
    if find_participant(session, study, arrival):
        return visit.show(study, Page("study/occupied.html", {}))
    return visit.show(study, consent_page(design_of(study), bool(arrival.prolific_pid)), error)


def _submit(slug: str, step: Step, save: Callable[[Journey], None]) -> ResponseReturnValue:
    """Save a step's form once. A retry or an old tab is only sent to the current step."""
    with database().write() as session:
        study = study_or_404(session, slug)
        participant = recognise(session, study, visit.arrival())
        if participant and places.keep_place(session, study, participant):
            journey = Journey(session, settings(), study, participant)
            if (step, request.form.get("client_id")) == (participant.step, journey.client_id):
                try:
                    save(journey)
                except Refusal as refusal:
                    return visit.show(study, step_page(journey), str(refusal)), 400
                journey.advance()
    return visit.back_to_link(slug)
