"""Counting a study's participants by how far they have come."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import Session

from webapp.storage.models import Participant, Study
from webapp.storage.states import ParticipantKind
from webapp.study.counterbalancing import has_dropped_out

STANDINGS = ("finished", "active", "dropped out", "excluded")


def standing() -> ColumnElement[str]:
    """Each participant has exactly one of STANDINGS."""
    return case(
        (Participant.exclusion.is_not(None), "excluded"),
        (Participant.finished_at.is_not(None), "finished"),
        (has_dropped_out(), "dropped out"),
        else_="active",
    )


class Cell(NamedTuple):
    standing: str
    step: str
    condition: str | None
    row: int


@dataclass(frozen=True)
class Census:
    cells: Counter[Cell]

    def count(self, **wanted: object) -> int:
        """How many match every given field of Cell."""
        return sum(n for cell, n in self.cells.items() if wanted.items() <= cell._asdict().items())


def take_census(session: Session, study: Study, kind: ParticipantKind) -> Census:
    people = (
        select(
            standing().label("standing"),
            Participant.step,
            Participant.condition,
            Participant.order_row,
        )
        .where(Participant.study_id == study.id, Participant.kind == kind)
        .subquery()
    )
    rows = session.execute(select(people, func.count()).group_by(*people.c))
    return Census(Counter({Cell(*cell): count for *cell, count in rows}))
