"""The list of a study's participants, and each one's own page."""

import math
from collections import defaultdict

from flask import abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from webapp.admin.census import STANDINGS, standing
from webapp.admin.flags import find_flags, is_flagged
from webapp.admin.watch import KINDS, chosen_kind
from webapp.play.lobby import lobby
from webapp.storage.database import database
from webapp.storage.models import (
    Answer,
    AuditEntry,
    Command,
    Game,
    Participant,
    Ranking,
    Rating,
    Recruitment,
    Study,
    Vote,
)
from webapp.study import erasure, exclusions
from webapp.study.catalogue import study_or_404
from webapp.study.design import design_of
from webapp.study.exclusion_categories import CATEGORIES, with_category
from webapp.study.text import checked_text
from webapp.web.access import actor, admin_blueprint

blueprint = admin_blueprint("participants")

PAGE_SIZE = 50
SHOWS = ("flagged", *STANDINGS)
ONE = "/studies/<slug>/participants/<participant_id>"


@blueprint.get("/studies/<slug>/participants")
def index(slug: str) -> str:
    show = request.args.get("show", "")
    search = checked_text(request.args.get("search", "").strip(), "The search", 100)
    with database().read() as session:
        study = study_or_404(session, slug)
        kind = chosen_kind(study)
        wanted = [Participant.study_id == study.id, Participant.kind == kind]
        if show in SHOWS:
            wanted.append(is_flagged() if show == "flagged" else standing() == show)
        if search:
            recruited = select(Recruitment.participant_id).filter_by(prolific_pid=search)
            wanted.append(
                Participant.id.startswith(search.lower(), autoescape=True)
                | Participant.id.in_(recruited)
            )
        total = session.scalars(select(func.count(Participant.id)).where(*wanted)).one()
        pages = max(1, math.ceil(total / PAGE_SIZE))
        number = min(max(1, request.args.get("page", 1, type=int)), pages)
        people = session.execute(
            select(Participant, standing())
            .where(*wanted)
            .order_by(Participant.created_at.desc())
            .offset((number - 1) * PAGE_SIZE)
            .limit(PAGE_SIZE)
        ).all()
        flags = find_flags(session, [participant.id for participant, _ in people])
    return render_template(
        "admin/participants.html",
        study=study,
        design=design_of(study),
        people=people,
        flags=flags,
        total=total,
        number=number,
        pages=pages,
        filters={"kind": kind, "show": show, "search": search},
        kinds=KINDS,
        shows=SHOWS,
    )


@blueprint.get(ONE)
def page(slug: str, participant_id: str) -> str:
    with database().read() as session:
        study, participant = _find(session, slug, participant_id)
        own_games = Game.participant_id == participant.id
        commands = defaultdict(list)
        for command, vote in session.execute(
            select(Command, Vote.followed)
            .join(Game)
            .outerjoin(Vote)
            .where(own_games)
            .order_by(Command.number)
        ):
            commands[command.game_id].append((command, vote))
        games = select(Game, Rating).outerjoin(Rating).where(own_games).order_by(Game.number)
        ranking = select(Ranking).filter_by(participant_id=participant.id).order_by(Ranking.rank)
        answers = session.scalars(select(Answer).filter_by(participant_id=participant.id))
        decisions = select(AuditEntry).where(AuditEntry.detail.startswith(participant.id))
        return render_template(
            "admin/participant.html",
            study=study,
            design=design_of(study),
            participant=participant,
            standing=session.scalar(select(standing()).where(Participant.id == participant.id)),
            recruitment=session.get(Recruitment, participant.id),
            games=session.execute(games).all(),
            commands=commands,
            ranking=session.scalars(ranking).all(),
            answers=sorted(answers, key=lambda answer: answer.created_at),
            flags=find_flags(session, [participant.id]),
            categories=CATEGORIES,
            decisions=session.scalars(decisions.order_by(AuditEntry.id)).all(),
        )


@blueprint.post(f"{ONE}/<any(exclude, restore):decision>")
def decide(slug: str, participant_id: str, decision: str) -> ResponseReturnValue:
    change = exclusions.exclude if decision == "exclude" else exclusions.restore
    reason = request.form.get("reason", "")
    if decision == "exclude" and "category" in request.form:
        reason = with_category(request.form["category"], reason)
    with database().write() as session:
        _, participant = _find(session, slug, participant_id)
        change(session, participant, reason, actor())
    flash(f"The participant has been {decision}d.")
    return redirect(url_for(".page", slug=slug, participant_id=participant_id), 303)


@blueprint.post(f"{ONE}/erase")
def erase(slug: str, participant_id: str) -> ResponseReturnValue:
    with database().read() as session:
        _, participant = _find(session, slug, participant_id)
    erasure.erase(database(), participant.id, actor(), lobby().discard)
    flash("The participant's records have been erased.")
    return redirect(url_for(".index", slug=slug, kind=participant.kind), 303)


def _find(session: Session, slug: str, participant_id: str) -> tuple[Study, Participant]:
    study = study_or_404(session, slug)
    participant = session.get(Participant, participant_id) if participant_id.isalnum() else None
    if participant is None or participant.study_id != study.id:
        abort(404, "This study has no such participant. They may have erased their records.")
    return study, participant
