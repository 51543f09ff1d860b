"""After the faults: the database against what the bots were told."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from game_server.minirts.rules import DECISION_TICKS
from webapp.bench.persistent_bot import PersistentBot
from webapp.play import history
from webapp.play.client import Entry
from webapp.storage.models import Game, Participant, Rating
from webapp.storage.states import GameStatus

# From just before the process that held the rooms was killed, to just after.
Cut = tuple[datetime, datetime]


@dataclass
class Audit:
    games: int = 0
    interrupted: int = 0
    acknowledged: int = 0  # commands, orders, votes, results, ratings and rankings
    lost: int = 0
    doubled: int = 0
    harmed_but_scored: int = 0


def audit(session: Session, bots: Sequence[PersistentBot], cuts: Sequence[Cut]) -> Audit:
    games = {game.id: game for game in session.scalars(select(Game))}
    logs = {game.id: history.stored_entries(session, game) for game in games.values()}
    found = Audit(games=len(games))
    for bot in bots:
        for game_id, shown in bot.logs.items():
            stored = Counter(map(_identity, logs.get(game_id, ())))
            found.acknowledged += len(shown)
            found.lost += sum(_identity(entry) not in stored for entry in shown)
        # A form that was accepted and then lost would have been asked for, and accepted, again.
        own = select(func.count()).where(Rating.game_id.in_(bot.logs))
        found.acknowledged += bot.forms["rating"] + bot.forms["ranking"]
        found.lost += max(0, bot.forms["rating"] - session.scalars(own).one())
        found.lost += max(0, bot.forms["ranking"] - 1)
    finished = [game for game in games.values() if game.status == GameStatus.FINISHED]
    people = session.scalars(select(func.count()).select_from(Participant)).one()
    found.doubled = (
        max(0, people - len(bots))
        + _repeats((game.participant_id, game.kind, game.position, game.round) for game in finished)
        + sum(_repeats(entry["id"] for entry in log if "id" in entry) for log in logs.values())
    )
    found.interrupted = sum(game.status == GameStatus.INTERRUPTED for game in games.values())
    found.harmed_but_scored = sum(_was_harmed(game, logs[game.id], cuts) for game in finished)
    return found


def _identity(entry: Entry) -> tuple[object, ...]:
    """An interrupted game's last tick may not have been stored."""
    names = ("outcome", "reason") if entry["kind"] == "result" else sorted(entry.keys() - {"order"})
    return entry["kind"], *(str(entry[name]) for name in names)


def _repeats(values: Iterable[object]) -> int:
    return sum(count - 1 for count in Counter(values).values())


def _was_harmed(game: Game, log: list[Entry], cuts: Sequence[Cut]) -> bool:
    # A command replaces the decision that was on its way, and the end cuts off the last.
    commands = sum(entry["kind"] == "command" for entry in log)
    if game.decisions < game.ticks // DECISION_TICKS - commands - 1:
        return True
    began, ended = game.started_at, game.finished_at
    return any(began < before and after < ended for before, after in cuts if began and ended)
