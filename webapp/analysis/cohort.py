"""Whose data counts. Volunteers, pilots and bots are analysed apart, and never pooled."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Select, and_, select
from sqlalchemy.orm import Session

from webapp.storage.models import Game, Participant
from webapp.storage.states import GameKind, GameStatus, ParticipantKind

Query: TypeAlias = "Select[*tuple[Any, ...]]"

NAMES = {
    ParticipantKind.HUMAN: "volunteers",
    ParticipantKind.PILOT: "pilots",
    ParticipantKind.BOT: "bots",
}
# Stamped on every page, figure and table that shows them.
WARNINGS = {
    ParticipantKind.PILOT: "Pilot data: not a result of the study",
    ParticipantKind.BOT: "Simulated bots: not a human result",
}

COMPARED = Game.kind.in_([GameKind.PRACTICE, GameKind.SCORED])  # the tutorial has no executor
# A command that got no answer looks disobeyed, so votes in such a game would measure the outage.
ANSWERED = and_(COMPARED, ~Game.executor_failed)
SCORED = and_(Game.kind == GameKind.SCORED, Game.status == GameStatus.FINISHED)


@dataclass(frozen=True)
class Cohort:
    study_id: int
    kind: ParticipantKind

    @property
    def enrolled(self) -> ColumnElement[bool]:
        return and_(Participant.study_id == self.study_id, Participant.kind == self.kind)

    @property
    def counted(self) -> ColumnElement[bool]:
        return and_(self.enrolled, Participant.exclusion.is_(None))

    def ids(self, session: Session) -> frozenset[str]:
        return frozenset(session.scalars(select(Participant.id).where(self.counted)))
