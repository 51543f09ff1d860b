"""A participant's finished games, as they may recall them."""

from dataclasses import dataclass

from sqlalchemy import func, select

from webapp.storage.models import Command, Game, Rating, Vote
from webapp.storage.states import GameStatus, Outcome, Reason
from webapp.study.record import Record


@dataclass(frozen=True)
class Reminder:
    number: int
    label: str
    outcome: Outcome | None
    reason: Reason | None
    commands: int
    followed: int
    not_followed: int
    obedience: int | None
    note: str | None


def reminders(record: Record) -> list[Reminder]:
    """Of the games with an executor, in the order played."""
    rows = record.session.execute(
        select(
            Game.number,
            Game.label,
            Game.outcome,
            Game.reason,
            func.count(Command.text).label("commands"),
            func.count().filter(Vote.followed).label("followed"),
            func.count().filter(~Vote.followed).label("not_followed"),
            Rating.obedience,
            Rating.note,
        )
        .select_from(Game)
        .outerjoin(Rating)
        .outerjoin(Command)
        .outerjoin(Vote)
        .where(
            Game.participant_id == record.participant.id,
            Game.status == GameStatus.FINISHED,
            Game.position.is_not(None),
        )
        .group_by(Game.id, Rating.game_id)
        .order_by(Game.number)
    )
    return [Reminder(**row._asdict()) for row in rows]
