"""A cohort's commands, gathered by wording and executor, worst first."""

import sys
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from webapp.analysis.cohort import ANSWERED, Cohort
from webapp.storage.models import Command, Game, Participant, Vote

MOMENTS = 5  # kept for each wording
PAGE_SIZE = 50
_WORST_FIRST = {False: 0, True: 1, None: 2}


class Moment(NamedTuple):
    game_id: str
    tick: int
    followed: bool | None  # None: no vote


@dataclass(slots=True)
class Wording:
    text: str  # as someone typed it
    folded: str
    executor: str
    given: int = 0
    followed: int = 0
    not_followed: int = 0
    moments: list[Moment] = field(default_factory=list)

    @property
    def votes(self) -> int:
        return self.followed + self.not_followed

    def add(self, moment: Moment) -> None:
        self.given += 1
        self.followed += moment.followed is True
        self.not_followed += moment.followed is False
        self.moments.append(moment)
        self.moments.sort(key=lambda each: _WORST_FIRST[each.followed])
        del self.moments[MOMENTS:]


@dataclass(frozen=True)
class Page:
    counted: frozenset[str]  # participants' ids
    rows: list[Wording]
    matches: int
    number: int  # from 1
    last: int


@dataclass(frozen=True)
class CommandTable:
    counted: frozenset[str]
    rows: list[Wording]

    def page(self, search: str, executor: str, number: int) -> Page:
        """The rows that hold every word of `search`. An empty `executor` means any."""
        rows = [row for row in self.rows if row.executor == executor] if executor else self.rows
        for word in set(fold(search).split()):
            rows = [row for row in rows if word in row.folded]
        last = max(1, -(-len(rows) // PAGE_SIZE))
        number = min(max(number, 1), last)
        shown = rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        return Page(self.counted, shown, len(rows), number, last)


def fold(text: str) -> str:
    """Case, stray spaces and trailing punctuation do not change what a command means."""
    spaced = " ".join(text.casefold().split())
    return spaced.rstrip(".,;:!? ") or spaced


def read_command_table(session: Session, cohort: Cohort) -> CommandTable:
    commands = (
        select(Command.text, Game.executor, Game.id, Command.tick, Vote.followed)
        .select_from(Participant)
        .join(Game)
        .join(Command)
        .outerjoin(Vote)
        .where(cohort.counted, ANSWERED, Command.text.is_not(None))
        .execution_options(yield_per=2000)
    )
    wordings: dict[tuple[str, str], Wording] = {}
    for text, executor, game_id, tick, followed in session.connection().execute(commands):
        assert text is not None
        key = (fold(text), sys.intern(executor))
        if key not in wordings:
            wordings[key] = Wording(text, *key)
        wordings[key].add(Moment(sys.intern(game_id), tick, followed))
    return CommandTable(cohort.ids(session), sorted(wordings.values(), key=_badness))


def _badness(row: Wording) -> tuple[bool, float, int, str, str]:
    # Laplace smoothing sorts "0 of 9 followed" ahead of "0 of 1".
    share = (row.followed + 1) / (row.votes + 2)
    return (row.votes == 0, share, -row.given, row.folded, row.executor)
