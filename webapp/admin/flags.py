"""Signs of rushing, or of an unfair trial. A flag excludes nobody; it asks for a look."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, exists, func, or_, select
from sqlalchemy.orm import Session, aliased

from game_server.minirts.rules import DECISION_TICKS
from webapp.storage.models import Answer, Command, Game, PageVisit, Participant, Rating, Recruitment
from webapp.storage.states import GameKind, GameStatus, IdProblem, Reason
from webapp.study.steps.questionnaire import Questionnaire

LONG_ABSENCE_SECONDS = 60
SLOW_CLOCK = 0.95
QUICK_RESIGNATION_SECONDS = 15  # on the game's clock
SAME_ANSWERS = 4  # fewer are often alike by chance

GAME_FLAGS: dict[str, ColumnElement[bool]] = {
    "no commands": (Game.status == GameStatus.FINISHED)
    & ~exists().where(Command.game_id == Game.id, Command.text.is_not(None)),
    "resigned at once": (Game.reason == Reason.RESIGNED)
    & (Game.ticks < QUICK_RESIGNATION_SECONDS * DECISION_TICKS),
    "long absence": Game.absent_seconds >= LONG_ABSENCE_SECONDS,
    "interrupted": Game.status == GameStatus.INTERRUPTED,
    "abandoned": Game.reason == Reason.ABANDONED,
    "slow clock": Game.clock_ratio < SLOW_CLOCK,
}
_COMPARED = Game.kind != GameKind.TUTORIAL


def _repeats_recruiter_id() -> ColumnElement[bool]:
    own, other, person = aliased(Recruitment), aliased(Recruitment), aliased(Participant)
    return exists().where(
        own.participant_id == Participant.id,
        other.prolific_pid == own.prolific_pid,
        other.participant_id != own.participant_id,
        person.id == other.participant_id,
        person.study_id == Participant.study_id,
    )


def _rates_all_alike() -> ColumnElement[bool]:
    game = aliased(Game)
    ratings = select(game.participant_id).join(Rating).where(game.participant_id == Participant.id)
    alike = func.min(Rating.obedience) == func.max(Rating.obedience)
    return (
        ratings.group_by(game.participant_id).having(func.count() >= SAME_ANSWERS, alike).exists()
    )


def _answers_a_page_alike() -> ColumnElement[bool]:
    """Questionnaires only: the right answers to a comprehension check may well be alike."""
    answers = select(Answer.page).where(
        Answer.participant_id == Participant.id,
        Answer.value != "",
        PageVisit.participant_id == Answer.participant_id,
        PageVisit.page == Answer.page,
        PageVisit.game_number == Answer.game_number,
        PageVisit.step == Questionnaire.name,
    )
    alike = func.min(Answer.value) == func.max(Answer.value)
    by_page = answers.group_by(Answer.page, Answer.game_number)
    return by_page.having(func.count() >= SAME_ANSWERS, alike).exists()


PARTICIPANT_FLAGS: dict[str, ColumnElement[bool]] = {
    "failed check": Participant.failed_check.is_(True),
    "failed comprehension": Participant.failed_comprehension.is_(True),
    "same rating everywhere": _rates_all_alike(),
    "same answer down a page": _answers_a_page_alike(),
    "repeated Prolific id": _repeats_recruiter_id()
    | (Participant.id_problem == IdProblem.REPEATED),
    "no real Prolific id": Participant.id_problem == IdProblem.PLACEHOLDER,
}


def is_flagged() -> ColumnElement[bool]:
    """A condition on participants."""
    own_game = Game.participant_id == Participant.id
    in_a_game = exists().where(own_game, _COMPARED, or_(*GAME_FLAGS.values()))
    return or_(in_a_game, *PARTICIPANT_FLAGS.values())


def find_flags(session: Session, participant_ids: Sequence[str]) -> dict[str, list[str]]:
    """Flags by participant id and by game id. A participant has their games' flags too."""
    found: dict[str, list[str]] = defaultdict(list)
    people = select(Participant.id, *PARTICIPANT_FLAGS.values())
    for person, *raised in session.execute(people.where(Participant.id.in_(participant_ids))):
        found[person] = [flag for flag, on in zip(PARTICIPANT_FLAGS, raised, strict=True) if on]
    games = select(Game.participant_id, Game.id, *GAME_FLAGS.values()).where(
        Game.participant_id.in_(participant_ids), _COMPARED
    )
    for player, game, *raised in session.execute(games):
        assert player
        found[game] = [flag for flag, on in zip(GAME_FLAGS, raised, strict=True) if on]
        found[player] += [flag for flag in found[game] if flag not in found[player]]
    return found
