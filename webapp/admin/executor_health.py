"""Whether a study's executors answer, and in time. The games of pilots and bots count too."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from webapp.play.calls import study_cap, study_scope
from webapp.storage.database import database
from webapp.storage.models import Call, CallCount, Game, Participant, Study
from webapp.storage.states import GameStatus, StudyStatus

NO_CAUSE = "its decisions raised an error or came too late; the server's log has the details"
NEARLY_SPENT = 0.9


@dataclass(frozen=True)
class Health:
    executor: str
    games: int
    overruns: int
    failed: int
    last_failure: datetime | None
    last_success: datetime | None

    @property
    def is_failing(self) -> bool:
        """No game that began after its last failure has been played to its end."""
        failure, success = self.last_failure, self.last_success
        return failure is not None and (success is None or success < failure)


@dataclass(frozen=True)
class Calls:
    made: int
    cap: int


def health_of(session: Session, study: Study) -> list[Health]:
    rows = session.execute(
        select(
            Game.executor,
            func.count(),
            func.sum(Game.overruns),
            func.count().filter(Game.executor_failed),
            func.max(Game.finished_at).filter(Game.executor_failed),
            func.max(Game.started_at).filter(Game.status == GameStatus.FINISHED),
        )
        .join(Participant)
        .where(_played_in(study))
        .group_by(Game.executor)
        .order_by(Game.executor)
    )
    return [Health(*row) for row in rows]


def calls_of(session: Session, study: Study) -> Calls | None:
    count = session.get(CallCount, study_scope(study))
    return Calls(count.calls, study_cap(study)) if count else None


def alerts(study: Study) -> list[str]:
    """What a researcher should act on now. The dashboard's templates call it."""
    if study.status == StudyStatus.CLOSED:
        return []
    with database().read() as session:
        found = [
            f"{each.executor} is failing, and has interrupted {each.failed} of its {each.games} "
            f"games. The last cause: {_last_cause(session, study, each.executor)}"
            for each in health_of(session, study)
            if each.is_failing
        ]
        calls = calls_of(session, study)
    if calls and calls.made >= NEARLY_SPENT * calls.cap:
        found.append(
            f"{calls.made:,} of the study's {calls.cap:,} calls are used. At that cap its chat "
            "models' games fail: close it, and go on with a copy that has a higher max_calls."
        )
    return found


def _played_in(study: Study) -> ColumnElement[bool]:
    with_executor = Game.position.is_not(None) & Game.started_at.is_not(None)
    return (Participant.study_id == study.id) & with_executor


def _last_cause(session: Session, study: Study, executor: str) -> str:
    own = select(Game.id).join(Participant).where(_played_in(study), Game.executor == executor)
    last = own.where(Game.executor_failed).order_by(Game.finished_at.desc()).limit(1)
    failures = select(Call.failure).where(
        Call.game_id == last.scalar_subquery(), Call.failure.is_not(None)
    )
    return session.scalar(failures.order_by(Call.command_number.desc()).limit(1)) or NO_CAUSE
