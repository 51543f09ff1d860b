"""Withdrawing from a study, which erases every row about the participant."""

import re
import secrets
from collections.abc import Callable

from sqlalchemy import select
from sqlalchemy.orm import Session

from webapp.storage.database import Database
from webapp.storage.erasures import erase_rows
from webapp.storage.models import Game, Participant, Study

_SYMBOLS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # none that is easily taken for another


def new_erasure_code() -> str:
    """78 random bits, too many to guess."""
    return _grouped("".join(secrets.choice(_SYMBOLS) for _ in range(16)))


def find_by_code(session: Session, study: Study, typed: str) -> Participant | None:
    """Letter case, spaces and hyphens do not matter."""
    code = _grouped(re.sub(r"[^0-9A-Z]", "", typed.upper()))
    return session.scalar(
        select(Participant).where(
            Participant.study_id == study.id, Participant.erasure_code == code
        )
    )


def erase(
    database: Database, participant_id: str, actor: str, close_room: Callable[[str], object]
) -> None:
    """The log keeps the random id, so that researchers can remove it from earlier downloads."""
    with database.read() as session:
        games = session.scalars(select(Game.id).where(Game.participant_id == participant_id)).all()
    erase_rows(database, "participants", [participant_id], actor)
    for game_id in games:
        close_room(game_id)


def _grouped(symbols: str) -> str:
    return "-".join(re.findall(".{1,4}", symbols))
