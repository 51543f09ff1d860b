"""A study's links, and the bonuses that its participants have earned."""

from flask import Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from webapp.core.refusal import Refusal
from webapp.storage import audit
from webapp.storage.database import database
from webapp.storage.models import Invitation, Participant, Study
from webapp.storage.states import ParticipantKind
from webapp.study.catalogue import study_or_404
from webapp.study.design import design_of
from webapp.study.recruiters.payments import bonus_lines, bonuses, total_in_words
from webapp.web.access import actor, admin_blueprint

blueprint = admin_blueprint("recruit")

MAX_INVITATIONS = 1000  # at a time
SHOWN_INVITATIONS = 50


@blueprint.get("/studies/<slug>/recruit")
def page(slug: str) -> str:
    with database().read() as session:
        study = study_or_404(session, slug)
        links = _unused_links(session, study)
        used = session.scalar(
            select(func.count()).where(Invitation.study_id == study.id, Invitation.used)
        )
        owed = {
            kind: bonuses(session, study, Participant.kind == kind)
            for kind in (ParticipantKind.HUMAN, ParticipantKind.PILOT)
        }
    return render_template(
        "admin/recruit.html",
        study=study,
        design=design_of(study),
        links=links[:SHOWN_INVITATIONS],
        unused=len(links),
        used=used,
        most=MAX_INVITATIONS,
        bonuses={
            kind: {"lines": bonus_lines(each), "total": total_in_words(each)}
            for kind, each in owed.items()
        },
    )


@blueprint.post("/studies/<slug>/invitations")
def invite(slug: str) -> ResponseReturnValue:
    count = request.form.get("count", 0, type=int)
    if not 1 <= count <= MAX_INVITATIONS:
        raise Refusal(f"Make from 1 to {MAX_INVITATIONS:,} invitations at a time.")
    with database().write() as session:
        study = study_or_404(session, slug)
        session.add_all(Invitation(study_id=study.id) for _ in range(count))
        audit.record(session, actor(), "invite", study.slug, f"{count} links")
    flash("The new invitation links are at the top of the list.")
    return redirect(url_for(".page", slug=slug), 303)


@blueprint.get("/studies/<slug>/invitations.txt")
def invitations(slug: str) -> Response:
    with database().read() as session:
        links = _unused_links(session, study_or_404(session, slug))
    return Response("".join(f"{link}\n" for link in links), mimetype="text/plain")


@blueprint.get("/studies/<slug>/bonuses-<any(human, pilot):kind>.txt")
def bonus_list(slug: str, kind: str) -> Response:
    with database().read() as session:
        owed = bonuses(session, study_or_404(session, slug), Participant.kind == kind)
    return Response("".join(bonus_lines(owed)), mimetype="text/plain")


def _unused_links(session: Session, study: Study) -> list[str]:
    entry = url_for("study.page", slug=study.slug, _external=True)
    codes = session.scalars(
        select(Invitation.code)
        .where(Invitation.study_id == study.id, ~Invitation.used)
        .order_by(Invitation.created_at.desc())
    )
    return [f"{entry}?invite={code}" for code in codes]
