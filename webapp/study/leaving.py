"""The ways out of a study and back in: declining, withdrawing, handing over and resuming."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, current_app, redirect, request, url_for
from flask import session as cookie
from flask.typing import ResponseReturnValue
from flask_login import logout_user

from webapp.core.texts import N_
from webapp.storage.database import database
from webapp.storage.models import Study
from webapp.storage.states import ParticipantKind
from webapp.study import erasure, visit
from webapp.study.catalogue import study_or_404
from webapp.study.completion import PREVIEW_ID, Completion, earned
from webapp.study.design import design_of
from webapp.study.enrolment import (
    Arrival,
    NotAdmitted,
    check_admission,
    find_participant,
    move_to_browser,
    recognise,
)
from webapp.study.steps.base import Page
from webapp.web.identity import become_stranger, signed_by_browser
from webapp.web.language import _

NO_SUCH_CODE = N_("No records match that code. Either it is mistyped or they are already erased.")


def add_routes(blueprint: Blueprint) -> None:
    blueprint.get("/<slug>/declined")(declined)
    blueprint.get("/<slug>/withdraw")(withdrawal_page)
    blueprint.post("/<slug>/withdraw")(withdraw)
    blueprint.get("/<slug>/withdrawn")(withdrawn)
    blueprint.post("/<slug>/next")(next_participant)
    blueprint.get("/<slug>/resume")(resume_page)
    blueprint.post("/<slug>/resume")(resume)


def declined(slug: str) -> ResponseReturnValue:
    with database().write() as session:
        study = study_or_404(session, slug)
        arrival = visit.arrival(study)
        if recognise(session, study, arrival):
            return visit.back_to_link(slug)
        try:
            check_admission(session, study, arrival)
        except NotAdmitted:
            return visit.back_to_link(slug)
    unpaid = design_of(study).needs_recruiter_id and not (arrival.ids.person or arrival.preview)
    completion = Completion(None if arrival.bot or unpaid else "no_consent", arrival.ids.person)
    return visit.show(study, Page("study/left.html", completion.shown(study)))


def withdrawal_page(slug: str) -> ResponseReturnValue:
    with database().write() as session:
        study = study_or_404(session, slug)
        participant = recognise(session, study, visit.arrival(study))
    # Once someone has finished, whoever opens this page may be the next person at the computer.
    under_way = participant and not participant.finished_at
    context = {
        "own_code": participant.erasure_code if participant and under_way else None,
        "holds_record": participant is not None,
    }
    return visit.show(study, Page("study/withdraw.html", context))


def withdraw(slug: str) -> ResponseReturnValue:
    code = request.form.get("code", "")
    with database().read() as session:
        study = study_or_404(session, slug)
        participant = erasure.find_by_code(session, study, code)
        completion = participant and earned(session, study, participant)
    if participant and completion:
        discard = current_app.extensions["play"].discard
        erasure.erase(database(), participant.id, "participant", discard)
        # Nothing is left in the database, so the browser's signed cookie keeps the outcome.
        cookie["withdrawal"] = {
            "study": signed_by_browser(study.slug),
            "code": signed_by_browser(f"code {code}"),
            "ending": completion.ending,
            "person": completion.person,
        }
    elif _withdrawal(study).get("code") != signed_by_browser(f"code {code}"):
        return visit.show(study, Page("study/withdraw.html", {}), _(NO_SUCH_CODE)), 400
    return redirect(url_for(".withdrawn", slug=slug), 303)


def withdrawn(slug: str) -> ResponseReturnValue:
    with database().read() as session:
        study = study_or_404(session, slug)
    if not (kept := _withdrawal(study)):
        return visit.back_to_link(slug)
    completion = Completion(kept["ending"], kept.get("person", ""))
    return visit.show(study, Page("study/left.html", completion.shown(study) | {"erased": True}))


def has_withdrawn_with_an_id(study: Study, arrival: Arrival) -> bool:
    """Such a person cannot start again, so the study's link leads them to their code."""
    person = _withdrawal(study).get("person")
    if not person or person == PREVIEW_ID:
        return False
    own_link = person.lower() == arrival.ids.person.lower()
    return own_link or (not arrival.ids.person and design_of(study).needs_recruiter_id)


def next_participant(slug: str) -> ResponseReturnValue:
    with database().write() as session:
        study = study_or_404(session, slug)
        leaver = recognise(session, study, replace(visit.arrival(study), preview=False))
    if leaver and not leaver.finished_at and not request.form.get("confirmed"):
        return visit.show(study, Page("study/hand_over.html", {"own_code": leaver.erasure_code}))
    become_stranger()
    logout_user()  # the next person must not find the dashboard open
    return redirect(url_for("study.page", slug=slug) + visit.link_query(), 303)


def resume_page(slug: str) -> ResponseReturnValue:
    with database().read() as session:
        return visit.show(study_or_404(session, slug), Page("study/resume.html", {}))


def resume(slug: str) -> ResponseReturnValue:
    with database().write() as session:
        study = study_or_404(session, slug)
        participant = erasure.find_by_code(session, study, request.form.get("code", ""))
        if participant is None or participant.kind == ParticipantKind.PREVIEW:
            return visit.show(study, Page("study/resume.html", {}), _(NO_SUCH_CODE)), 400
        session.refresh(participant, with_for_update=True)
        held = find_participant(session, study, replace(visit.arrival(study), preview=False))
        if held and held is not participant:
            if not held.finished_at and not request.form.get("confirmed"):
                return visit.show(study, Page("study/resume.html", {"occupied": True}))
            become_stranger()
        move_to_browser(session, study, participant, visit.arrival(study))
    return redirect(url_for("study.page", slug=slug), 303)


def _withdrawal(study: Study) -> dict[str, Any]:
    """Empty for another study, and once the browser has been handed to the next person."""
    kept: dict[str, Any] = cookie.get("withdrawal", {})
    return kept if kept.get("study") == signed_by_browser(study.slug) else {}
