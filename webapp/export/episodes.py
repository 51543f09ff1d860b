"""Logged games as input for `grounded run`, to try their commands on another executor."""

import json
from collections.abc import Iterator
from itertools import groupby

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from game_server.minirts.rules import DECISION_TICKS, MAX_DECISIONS
from webapp.analysis.cohort import COMPARED
from webapp.export.csv_text import ROWS_AT_ONCE
from webapp.games.registry import GAME_SPECS
from webapp.storage.models import Command, Game, Participant
from webapp.storage.states import GameStatus


def episode_lines(session: Session, which: ColumnElement[bool]) -> Iterator[bytes]:
    """One line for each practice or scored game that has begun, if `grounded run` can play it."""
    runnable = [name for name, spec in GAME_SPECS.items() if spec.runs_offline]
    query = (
        select(Game.id, Game.seed, Game.opponent, Game.ticks, Command.tick, Command.text)
        .select_from(Participant)
        .join(Game)
        .outerjoin(Command)
        .where(which, COMPARED, Game.world.in_(runnable), Game.status != GameStatus.WAITING)
        .order_by(Participant.created_at, Participant.id, Game.number, Command.number)
        .execution_options(yield_per=ROWS_AT_ONCE)
    )
    rows = session.connection().execute(query)
    for (game_id, seed, opponent, ticks), own in groupby(rows, lambda row: row[:4]):
        commands = by_step([(tick, text) for *_, tick, text in own if tick is not None])
        steps = max(-(-ticks // DECISION_TICKS), max(commands, default=0) + 1)
        episode = {
            "id": game_id,
            "seed": seed,
            "opponent": opponent,
            "steps": steps,
            "commands": [{"step": step, "text": text} for step, text in commands.items()],
        }
        yield json.dumps(episode).encode() + b"\n"


def by_step(commands: list[tuple[int, str | None]]) -> dict[int, str | None]:
    """A live command may come at any tick; an episode's come at decisions, one at a time.

    Each takes the nearest decision, or else the next free one, so that every command is heard.
    """
    steps = {}
    step = -1
    for tick, text in commands:
        step = max(step + 1, (tick + DECISION_TICKS // 2) // DECISION_TICKS)
        if step < MAX_DECISIONS:
            steps[step] = text
    return steps
