"""The queries behind an analysis. They sum in SQL, so that few rows are fetched."""

from collections import Counter
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, case, exists, func, select
from sqlalchemy.orm import Session

from webapp.analysis import hypotheses
from webapp.analysis.cohort import ANSWERED, COMPARED, SCORED, Cohort, Query
from webapp.analysis.dataset import Dataset
from webapp.analysis.findings import Analysis, Counts
from webapp.analysis.group_means import group_means
from webapp.analysis.reliability import reliabilities
from webapp.analysis.results import analyse
from webapp.analysis.tally import Tally
from webapp.analysis.win_model import win_model
from webapp.storage.models import Command, Game, Participant, Ranking, Rating, Study, Vote
from webapp.storage.states import GameKind, GameStatus, Outcome, Source
from webapp.study.analysis_plan import executor_sets, outcomes
from webapp.study.design import Design, design_of
from webapp.study.scale_scores import Score, read_scores


def read_analysis(session: Session, cohort: Cohort) -> Analysis:
    design = design_of(session.get_one(Study, cohort.study_id))
    scores = list(read_scores(session, design, cohort.counted))
    data = _dataset(session, cohort, design, scores)
    sets = executor_sets(design).items()
    return Analysis(
        kind=cohort.kind,
        counted=cohort.ids(session),
        counts=_counts(session, cohort, data),
        planned=hypotheses.planned(data),
        sets=tuple(analyse(data.observations(*each)) for each in sets),
        group_means=tuple(group_means(data)),
        between_groups=hypotheses.between_groups(data),
        win_models={
            conditions: win_model(data, executors, conditions)
            for executors, conditions in sets
            if design.scored_games and len(executors) * len(conditions) > 1
        },
        reliabilities=tuple(reliabilities(design, scores)),
    )


def _dataset(session: Session, cohort: Cohort, design: Design, scores: list[Score]) -> Dataset:
    about = select(Participant.id, Participant.condition, Participant.executors)
    people = session.execute(about.where(cohort.counted)).all()
    row_of = {person.id: row for row, person in enumerate(people)}
    executors = design.executors
    shape = (len(people), len(executors))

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
    typed = Command.source.in_([Source.TYPED, Source.PASTED])
    picked = Command.source == Source.PICKED
    votes = by_game(
        _times(typed & Vote.followed), _times(typed), _times(picked & Vote.followed), _times(picked)
    )
    ratings = by_game(func.sum(Rating.obedience), func.count()).join(Rating)
    hand_overs = by_game(_times(Command.hands_over.is_(True)), func.count(Command.hands_over))

    wins, autopilot = tallies(games.where(SCORED), 2)
    practised = (Game.kind == GameKind.PRACTICE) & (Game.status == GameStatus.FINISHED)
    _, practice_autopilot = tallies(games.where(practised), 2)
    typed_votes, picked_votes = tallies(votes.join(Command).join(Vote).where(ANSWERED), 2)
    found = {
        "rank": tallies(ranks, 1)[0],
        "win_rate": wins,
        "vote_share": typed_votes + picked_votes,
        "typed_vote_share": typed_votes,
        "picked_vote_share": picked_votes,
        "rating": tallies(ratings.where(COMPARED), 1)[0],
        "autopilot_share": autopilot,
        "practice_autopilot_share": practice_autopilot,
        "hand_over_share": tallies(hand_overs.join(Command).where(COMPARED), 1)[0],
    }
    return Dataset(
        design,
        conditions=[person.condition for person in people],
        orders=[person.executors.split() for person in people],
        tallies=found | _scale_tallies(design, scores, row_of),
    )


def _scale_tallies(design: Design, scores: list[Score], row_of: dict[str, int]) -> dict[str, Tally]:
    measured = outcomes(design)
    columns: dict[str, tuple[str | None, ...]] = {
        scale.id: design.executors if measured[scale.id].by_executor else (None,)
        for scale in design.scales
    }
    cells = {scale: np.zeros((2, len(row_of), len(about))) for scale, about in columns.items()}
    for each in scores:
        # A pilot's design may have had other scales, or asked them at other times.
        if each.score is not None and each.executor in columns.get(each.scale, ()):
            column = columns[each.scale].index(each.executor)
            cells[each.scale][:, row_of[each.participant_id], column] += (each.score, 1)
    return {measured[scale].key: Tally(*sums) for scale, sums in cells.items()}


def _times(condition: ColumnElement[bool]) -> ColumnElement[int]:
    return func.sum(case((condition, 1), else_=0))


def _counts(session: Session, cohort: Cohort, data: Dataset) -> Counts:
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
        query = select(Game.kind).join(Participant).where(cohort.counted, ANSWERED)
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
        analysed=data.analysed,
        ungrouped=len(data.orders) - sum(map(len, data.members.values())),
    )
