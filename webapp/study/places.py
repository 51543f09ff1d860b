"""A study's places. Finishers keep theirs, and starters hold one until they go idle."""

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from webapp.storage.database import take_turn
from webapp.storage.models import Participant, Study
from webapp.storage.states import ParticipantKind, StudyStatus
from webapp.study.catalogue import close_if_full
from webapp.study.counterbalancing import has_dropped_out
from webapp.study.design import Design, design_of


def has_fixed_places(design: Design) -> bool:
    """Whoever comes from a recruiter that counts its own places has been promised one."""
    counted_elsewhere = design.needs_recruiter_id and design.recruited_by.counts_places
    return design.close_at_target and not counted_elsewhere


def has_room(session: Session, study: Study, returning: str = "") -> bool:
    """Whether a newcomer, or the participant with the id `returning`, can have a place.

    Lock the study's row first if the place is to be taken.
    """
    design = design_of(study)
    if not has_fixed_places(design):
        return True
    holders = (
        Participant.study_id == study.id,
        Participant.kind == ParticipantKind.HUMAN,
        Participant.exclusion.is_(None),
        ~Participant.lapsed,
        Participant.id != returning,
    )
    # Marked, so that starting a game from an old page cannot bring back a place given away.
    # A locked row is someone's who is coming back just now.
    idle = (
        select(Participant.id).where(*holders, has_dropped_out()).with_for_update(skip_locked=True)
    )
    if ids := session.scalars(idle).all():
        session.execute(update(Participant).where(Participant.id.in_(ids)).values(lapsed=True))
    counts = select(func.count(), func.count(Participant.finished_at)).where(*holders)
    held, finished = session.execute(counts).one()
    reopened_past_target = study.status == StudyStatus.OPEN and finished >= design.target_size
    return held < design.target_size or reopened_past_target


def keep_place(session: Session, study: Study, participant: Participant) -> bool:
    """Whether they may go on. Someone back from being idle needs a place again."""
    if participant.exclusion:
        return True
    if session.scalar(select(has_dropped_out()).where(Participant.id == participant.id)):
        claim_place(session, study, participant)
    return not participant.lapsed


def claim_place(session: Session, study: Study, participant: Participant) -> None:
    if participant.kind == ParticipantKind.HUMAN:
        take_turn(session, study)
        participant.lapsed = not has_room(session, study, returning=participant.id)


def count_finisher(session: Session, study: Study, participant: Participant) -> None:
    participant.lapsed = False
    if has_fixed_places(design_of(study)):
        close_if_full(session, study, participant)
