"""The queries behind an analysis. They sum in SQL, so that few rows are fetched."""

from collections import Counter
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, case, exists, func, select
from sqlalchemy.orm import Session

from webapp.analysis.cohort import COMPARED, SCORED, Cohort, Query
from webapp.analysis.findings import Analysis, Counts
from webapp.analysis.results import Observations, analyse
from webapp.analysis.tally import Tally
from webapp.storage.models import Command, Game, Participant, Ranking, Rating, Study, Vote
from webapp.storage.states import GameKind, GameStatus, Outcome, Source
from webapp.study.design import design_of


def read_analysis(session: Session, cohort: Cohort) -> Analysis:
    executors = design_of(session.get_one(Study, cohort.study_id)).executors
    results = analyse(_observations(session, cohort, executors))
    return Analysis(cohort.kind, cohort.ids(session), _counts(session, cohort), results)


def _observations(session: Session, cohort: Cohort, executors: tuple[str, ...]) -> Observations:
    people = session.execute(select(Participant.id, Participant.executors).where(cohort.counted))
    orders = {person: order.split() for person, order in people}
    row_of = {person: row for row, person in enumerate(orders)}
    shape = (len(orders), len(executors))

    def tallies(query: Query, how_many: int) -> list[Tally]:
        """The query gives a participant, an executor, then a total and a count for each tally."""
        cells = np.zeros((*shape, 2 * how_many))
        for person, executor, *sums in session.execute(query.where(cohort.counted)):
            cells[row_of[person], executors.index(executor)] = sums
        return [Tally(cells[..., 2 * i], cells[..., 2 * i + 1]) for i in range(how_many)]

    def by_game(*sums: ColumnElement[Any]) -> Query:
        keys = (Participant.id, Game.executor)
        return select(*keys, *sums).select_from(Participant).join(Game).group_by(*keys)

    ranks = select(Participant.id, Ranking.executor, Ranking.rank, func.count())
    ranks = ranks.join(Ranking).group_by(Participant.id, Ranking.executor, Ranking.rank)
    games = by_game(
        _times(Game.outcome == Outcome.WIN),
        func.count(),
        func.sum(Game.autopilot_ticks),
        func.sum(Game.ticks),
    )
    typed, picked = Command.source == Source.TYPED, Command.source == Source.PICKED
    votes = by_game(
        _times(typed & Vote.followed), _times(typed), _times(picked & Vote.followed), _times(picked)
    )
    ratings = by_game(func.sum(Rating.obedience), func.count()).join(Rating)

    wins, autopilot = tallies(games.where(SCORED), 2)
    practised = (Game.kind == GameKind.PRACTICE) & (Game.status == GameStatus.FINISHED)
    _, practice_autopilot = tallies(games.where(practised), 2)
    typed_votes, picked_votes = tallies(votes.join(Command).join(Vote).where(COMPARED), 2)
    met = [[executors.index(name) for name in order] for order in orders.values()]
    return Observations(
        executors=executors,
        orders=np.array(met, dtype=np.intp).reshape(shape),
        ranks=tallies(ranks, 1)[0],
        wins=wins,
        typed_votes=typed_votes,
        picked_votes=picked_votes,
        ratings=tallies(ratings.where(COMPARED), 1)[0],
        autopilot=autopilot,
        practice_autopilot=practice_autopilot,
    )


def _times(condition: ColumnElement[bool]) -> ColumnElement[int]:
    return func.sum(case((condition, 1), else_=0))


def _counts(session: Session, cohort: Cohort) -> Counts:
    consented, excluded = session.execute(
        select(func.count(), func.count(Participant.exclusion)).where(cohort.enrolled)
    ).one()
    finished = session.scalar(select(func.count(Participant.finished_at)).where(cohort.counted))
    keys = (Game.kind, Game.status, Game.reason, Game.speed)
    games = select(*keys, func.count()).join(Participant).where(cohort.counted).group_by(*keys)
    endings: Counter[str] = Counter()
    speeds = set()
    for kind, status, reason, speed, count in session.execute(games):
        speeds.add(speed)
        if kind == GameKind.SCORED and status in (GameStatus.FINISHED, GameStatus.INTERRUPTED):
            endings[str(reason if status == GameStatus.FINISHED else status)] += count
    known_speeds = tuple(sorted(speed for speed in speeds if speed))

    def kinds_with(model: type[Vote] | type[Rating]) -> tuple[GameKind, ...]:
        query = select(Game.kind).join(Participant).where(cohort.counted, COMPARED)
        query = query.where(exists().where(model.game_id == Game.id))
        return tuple(sorted(session.scalars(query.distinct())))

    return Counts(
        consented=consented,
        excluded=excluded,
        finished=finished or 0,
        scored_endings=dict(endings),
        voted_in=kinds_with(Vote),
        rated_in=kinds_with(Rating),
        speeds=known_speeds,
    )
