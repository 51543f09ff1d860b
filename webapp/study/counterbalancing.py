"""Counterbalancing: each participant's condition, and the order in which they meet executors."""

import secrets
from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from webapp.core.texts import N_
from webapp.storage.columns import now
from webapp.storage.models import Game, Participant, Study
from webapp.storage.states import GameStatus, ParticipantKind
from webapp.study.design import Design

# Someone not in a game who has opened no page for this long frees their order and their place.
DROP_OUT_AFTER = timedelta(minutes=30)


def williams_square(size: int) -> list[tuple[int, ...]]:
    """Orders in which each item takes each position, and follows each other item, equally often.

    An odd size needs every row's mirror image too, so it has twice as many rows.
    """
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]
    rows = [tuple((item + shift) % size for item in first) for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 else rows


def executor_orders(executors: tuple[str, ...]) -> list[list[str]]:
    return [[executors[item] for item in row] for row in williams_square(len(executors))]


def has_dropped_out() -> ColumnElement[bool]:
    playing = select(Game.participant_id).where(
        Game.status == GameStatus.RUNNING, Game.participant_id.is_not(None)
    )
    idle = (Participant.last_seen_at < now() - DROP_OUT_AFTER) & Participant.id.not_in(playing)
    return Participant.finished_at.is_(None) & (idle | Participant.lapsed)


class Cell(NamedTuple):
    condition: str | None
    row: int


def cell_counts(session: Session, study: Study, kind: ParticipantKind) -> Counter[Cell]:
    """Finishers and recent starters. Each kind of participant is balanced on its own."""
    counts = session.execute(
        select(Participant.condition, Participant.order_row, func.count())
        .where(
            Participant.study_id == study.id,
            Participant.kind == kind,
            Participant.exclusion.is_(None),
            ~has_dropped_out(),
        )
        .group_by(Participant.condition, Participant.order_row)
    )
    return Counter({Cell(condition, row): count for condition, row, count in counts})


def orders_by_cell(design: Design) -> dict[Cell, list[str]]:
    return {
        Cell(condition, row): order
        for condition, group in design.groups.items()
        for row, order in enumerate(executor_orders(group.executors))
    }


def least_filled(counts: Counter[Cell], cells: Collection[Cell]) -> Cell:
    """The smallest condition, then its rarest order, then the study's rarest.

    Ties are drawn at random, so that nobody can foresee what the next person gets.
    """
    conditions: Counter[str | None] = Counter()
    rows: Counter[int] = Counter()
    for cell in cells:
        conditions[cell.condition] += counts[cell]
        rows[cell.row] += counts[cell]
    fill = {cell: (conditions[cell.condition], counts[cell], rows[cell.row]) for cell in cells}
    least = min(fill.values())
    return secrets.choice([cell for cell in cells if fill[cell] == least])


def label_at(position: int) -> str:
    """Labels follow the order of meeting, so they say nothing about the executor."""
    return N_("Executor {letter}", letter="ABCDEFGH"[position - 1])
