"""When the votes on a study's game close, so that a published result cannot change."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from webapp.core.texts import N_
from webapp.storage.models import Game, Participant, Rating, Study
from webapp.storage.states import StudyStatus

CLOSED = N_("Voting on this game has closed. Your earlier votes stand.")


def are_open(session: Session, game_id: str) -> bool:
    """Until the game is rated, its player goes on without a rating, or the study closes after it.

    The participant's row is locked, so that a rating comes wholly before a vote or wholly after.
    """
    game = session.get(Game, game_id)
    if game is None:
        return False
    participant = session.get(Participant, game.participant_id, with_for_update=True)
    if participant is None or participant.finished_at:
        return False
    study = session.get_one(Study, participant.study_id)
    closed_at = study.closed_at if study.status == StudyStatus.CLOSED else None
    if closed_at and game.finished_at and game.finished_at <= closed_at:
        return False
    later = select(Game.id).where(Game.participant_id == participant.id, Game.number > game.number)
    return session.get(Rating, game_id) is None and session.scalar(later.limit(1)) is None
