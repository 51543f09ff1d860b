"""The exported tables about a study's pages: who saw them, their answers, and scales' scores."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from webapp.analysis.cohort import Query
from webapp.export.participant_tables import CONDITION, STEPS, WHO
from webapp.export.schema import Column, Table
from webapp.storage.models import Answer, Game, PageVisit, Participant
from webapp.study.design import Design
from webapp.study.scale_scores import read_scores

_ONCE = "not about a game"
_GAME_NUMBER = Column(
    "game_number",
    "integer",
    "Which of the participant's games it is about, as in games.csv, or 0 for none. After an "
    "executor's games, it is the last planned one.",
)
_ATTEMPT = Column("attempt", "integer", "The try at a comprehension check, from 1. Otherwise 1.")
_PAGE = Column("page", "string", "The page's id in the design.")
_STAGE = Column("stage", "string", "That game's kind: practice or scored.", Game.kind, empty=_ONCE)
_EXECUTOR = Column("executor", "string", "That game's executor.", Game.executor, empty=_ONCE)


def _with_games(query: Query, table: type[Answer] | type[PageVisit]) -> Query:
    about = (Game.participant_id == Participant.id) & (Game.number == table.game_number)
    return query.join(table).outerjoin(Game, about)


QUESTIONNAIRES = Table(
    "questionnaires",
    "One row for each time that a participant was asked a question or an item of a grid.",
    key=("participant_id", "question", "game_number", "attempt"),
    rows=lambda query: _with_games(query, Answer).order_by(
        Answer.question, Answer.game_number, Answer.attempt
    ),
    columns=(
        *WHO,
        Column("question", "string", "The item's id. The codebook lists them.", Answer.question),
        Column(
            "answer",
            "string",
            "As chosen or typed, and never reversed. Several choices are one a line.",
            Answer.value,
            empty="skipped or declined",
            holds_numbers=True,
        ),
        Column("answered_at", "datetime", "When the answer was saved.", Answer.created_at),
        Column(
            "wording", "string", "The item as it was asked.", Answer.wording, empty="not recorded"
        ),
        Column(
            "choices",
            "string",
            "The options in the order shown, or the scale's labels, one a line.",
            Answer.choices,
            empty="typed, or not recorded",
        ),
        Column("declined", "boolean", "Whether they preferred not to say.", Answer.declined),
        replace(_PAGE, source=Answer.page),
        Column(
            "place",
            "integer",
            "Where the item stood on the page as shown, from 1.",
            Answer.place,
            empty="not recorded",
        ),
        replace(_ATTEMPT, source=Answer.attempt),
        replace(_GAME_NUMBER, source=Answer.game_number),
        _STAGE,
        _EXECUTOR,
    ),
)

PAGES = Table(
    "pages",
    "One row for each showing of instructions, a questionnaire or a comprehension check.",
    key=("participant_id", "page", "game_number", "attempt"),
    rows=lambda query: _with_games(query, PageVisit).order_by(PageVisit.shown_at),
    columns=(
        *WHO,
        replace(_PAGE, source=PageVisit.page),
        Column("step", "string", "The kind of page.", PageVisit.step, values=STEPS),
        replace(_ATTEMPT, source=PageVisit.attempt),
        replace(_GAME_NUMBER, source=PageVisit.game_number),
        _STAGE,
        _EXECUTOR,
        Column("shown_at", "datetime", "When it became their step.", PageVisit.shown_at),
        Column("sent_at", "datetime", "When they went on.", PageVisit.sent_at, empty="not yet"),
        Column(
            "passed",
            "boolean",
            "Whether every answer of this try at a comprehension check was right.",
            PageVisit.passed,
            empty="no try: another kind of page, one not sent, or the right answers being shown",
        ),
    ),
)

SCALES = Table(
    "scales",
    "One row for each time that a participant was asked a named scale.",
    key=("participant_id", "scale", "game_number"),
    columns=(
        *WHO,
        CONDITION,
        Column("scale", "string", "The scale's id. The codebook gives its items and its rule."),
        _GAME_NUMBER,
        _STAGE,
        _EXECUTOR,
        Column("score", "number", "By the scale's rule.", empty="too few items were answered"),
        Column("items_answered", "integer", "How many of its items have a value."),
    ),
)


def scale_rows(
    session: Session, design: Design, chosen: ColumnElement[bool]
) -> Iterator[tuple[Any, ...]]:
    people = select(Participant.id, Participant.kind, Participant.exclusion.is_not(None))
    who = {person[0]: person for person in session.execute(people.where(chosen))}
    for each in read_scores(session, design, chosen):
        occasion = (each.game_number, each.stage, each.executor)
        answered = sum(item is not None for item in each.items)
        yield *who[each.participant_id], each.condition, each.scale, *occasion, each.score, answered
