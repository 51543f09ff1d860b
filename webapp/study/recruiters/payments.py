"""The bonuses that finishers have earned. Exclusion from the results has no say in them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from webapp.storage.models import DesignVersion, Game, Participant, Recruitment, Study
from webapp.storage.states import GameKind, GameStatus, Outcome, ParticipantKind
from webapp.study.design import Design
from webapp.study.recruiters.bonus import Bonus


@dataclass(frozen=True)
class Payment:
    payee: str  # their id at the recruiter, or else here
    amount: Decimal
    rule: Bonus  # as they were promised it


def bonuses(session: Session, study: Study, among: ColumnElement[bool]) -> list[Payment]:
    """In the order of finishing. A study with a recruiter pays only those whom it sent."""
    versions = session.scalars(select(DesignVersion).filter_by(study_id=study.id))
    designs = {each.number: Design.model_validate(each.design) for each in versions}
    paying = [number for number, design in designs.items() if design.bonus.per_win]
    wins = select(func.count(Game.id)).where(
        Game.participant_id == Participant.id,
        Game.kind == GameKind.SCORED,
        Game.status == GameStatus.FINISHED,
        Game.outcome == Outcome.WIN,
    )
    finishers = (
        select(Participant, Recruitment.prolific_pid, wins.scalar_subquery())
        .outerjoin(Recruitment)
        .where(Participant.study_id == study.id, Participant.design_version.in_(paying), among)
        .where(Participant.finished_at.is_not(None))
        .order_by(Participant.finished_at, Participant.id)
    )
    payments = []
    for person, recruiter_id, won in session.execute(finishers):
        design = designs[person.design_version or 0]
        if recruiter_id or not design.needs_recruiter_id or person.kind == ParticipantKind.PREVIEW:
            payee = recruiter_id or person.id
            payments.append(Payment(payee, design.bonus.amount(won), design.bonus))
    return payments


def bonus_lines(payments: Iterable[Payment]) -> list[str]:
    """As Prolific's bulk payment takes them. No id has a comma, a space or a bracket."""
    return [f"{each.payee},{each.amount:.2f}\n" for each in payments if each.amount]


def total_in_words(payments: Iterable[Payment]) -> str:
    """A pilot's currency may have been changed part-way."""
    totals: dict[str | None, Decimal] = defaultdict(Decimal)
    for each in payments:
        totals[each.rule.currency] += each.amount
    return " and ".join(Bonus(currency=sign).in_words(total) for sign, total in totals.items())
