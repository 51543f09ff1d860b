"""The live page: who is where, which games are running, and who has dropped out."""

from typing import Any

from flask import render_template, request
from sqlalchemy import func, select

from webapp.admin.census import STANDINGS, standing, take_census
from webapp.admin.executor_health import calls_of, health_of
from webapp.admin.flags import SLOW_CLOCK
from webapp.play.lobby import lobby
from webapp.storage.database import database
from webapp.storage.models import Game, Participant, Study
from webapp.storage.states import GameStatus, ParticipantKind, StudyStatus
from webapp.study.catalogue import study_or_404
from webapp.study.counterbalancing import orders_by_cell
from webapp.study.design import design_of
from webapp.study.steps.registry import STEP_KINDS
from webapp.web.access import admin_blueprint

blueprint = admin_blueprint("watch")

KINDS = (ParticipantKind.HUMAN, ParticipantKind.PILOT, ParticipantKind.BOT)
SHOWN_PEOPLE = 200


def chosen_kind(study: Study) -> ParticipantKind:
    """Pilots and bots are shown apart from the people who count, and only when asked for."""
    usual = ParticipantKind.PILOT if study.status == StudyStatus.PILOT else ParticipantKind.HUMAN
    return next((kind for kind in KINDS if kind == request.args.get("kind")), usual)


@blueprint.get("/studies/<slug>")
def page(slug: str) -> str:
    return render_template("admin/watch.html", **_look(slug))


@blueprint.get("/studies/<slug>/now")
def refresh(slug: str) -> str:
    return render_template("admin/watch_now.html", **_look(slug))


def _look(slug: str) -> dict[str, Any]:
    with database().read() as session:
        study = study_or_404(session, slug)
        design, kind = design_of(study), chosen_kind(study)
        own = Participant.study_id == study.id
        running = (Game.participant_id == Participant.id) & (Game.status == GameStatus.RUNNING)
        present = session.execute(
            select(Participant, Game)
            .outerjoin(Game, running)
            .where(own, Participant.kind == kind, standing() == "active")
            .order_by(Game.id.is_(None), Participant.created_at)
            .limit(SHOWN_PEOPLE)
        ).all()
        kinds = select(Participant.kind, func.count()).where(own).group_by(Participant.kind)
        heads = dict(session.execute(kinds).all())
        census = take_census(session, study, kind)
        health, calls = health_of(session, study), calls_of(session, study)
    rooms = lobby().snapshot()
    clocks = [room.clock_ratio for room in rooms.values() if room.clock_ratio is not None]
    return {
        "study": study,
        "design": design,
        "kind": kind,
        "heads": {each: heads.get(each, 0) for each in KINDS},
        "census": census,
        "standings": STANDINGS,
        "steps": list(STEP_KINDS),
        "orders": orders_by_cell(design),
        "present": present,
        "health": health,
        "calls": calls,
        "rooms": rooms,
        "slowest_clock": min(clocks, default=None),
        "slow_clock": SLOW_CLOCK,
    }
