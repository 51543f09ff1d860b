"""Each participant's scores on a design's named scales."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from webapp.storage.models import Answer, DesignVersion, Game, Participant
from webapp.storage.states import GameKind
from webapp.study.design import Design
from webapp.study.text import read_number


class Score(NamedTuple):
    participant_id: str
    condition: str | None
    scale: str
    stage: GameKind | None  # these three are of the game that it was asked after
    executor: str | None
    game_number: int  # 0 if it was asked once
    score: float | None  # None with too few answers
    items: tuple[float | None, ...]  # reversed items are turned round already


def read_scores(session: Session, design: Design, where: ColumnElement[bool]) -> Iterator[Score]:
    """For the participants that `where` picks from one study, in the order that they began.

    A pilot is scored by the design that they consented to, which may be older than `design`.
    """
    designs = _versions(session, where)
    wanted = {
        item
        for each in (design, *designs.values())
        for scale in each.scales
        for item in scale.items
    }
    if not wanted:
        return
    after = (Game.participant_id == Participant.id) & (Game.number == Answer.game_number)
    person = (Participant.id, Participant.condition, Participant.design_version)
    answers = session.execute(
        select(*person, Game.kind, Game.executor, Answer.game_number, Answer.question, Answer.value)
        .select_from(Participant)
        .join(Answer)
        .outerjoin(Game, after)
        .where(where, Answer.question.in_(wanted))
        .order_by(Participant.created_at, Participant.id, Answer.game_number, Answer.attempt)
    )
    questions = {number: each.all_items for number, each in designs.items()}
    questions[None] = design.all_items
    for (who, condition, version, *game), rows in groupby(answers, lambda row: row[:6]):
        given = {row.question: read_number(row.value) for row in rows}
        values = {item: float(value) for item, value in given.items() if value is not None}
        for scale in designs.get(version, design).scales:
            if given.keys() & scale.items:
                items = scale.keyed(values, questions[version])
                score = scale.score_of(items, questions[version])
                yield Score(who, condition, scale.id, game[0], game[1], game[2], score, items)


def _versions(session: Session, where: ColumnElement[bool]) -> dict[int | None, Design]:
    studies = select(Participant.study_id).where(where)
    versions = session.scalars(select(DesignVersion).where(DesignVersion.study_id.in_(studies)))
    return {each.number: Design.model_validate(each.design) for each in versions}
