"""After the faults: the database against what the bots were told."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from game_server.minirts.rules import DECISION_TICKS
from webapp.bench.persistent_bot import Fact, PersistentBot
from webapp.play import history
from webapp.play.client import Entry
from webapp.storage.models import Answer, Game, Participant, Ranking, Rating
from webapp.storage.states import GameKind, GameStatus, Reason

# From just before the process that held the rooms was killed, to just after.
Cut = tuple[datetime, datetime]


@dataclass
class Audit:
    """Each list has a line for each failure."""

    games: int = 0
    interrupted: int = 0
    acknowledged: int = 0  # log entries, consents, ratings, rankings and answers
    lost: list[str] = field(default_factory=list)
    doubled: list[str] = field(default_factory=list)
    harmed_but_scored: list[str] = field(default_factory=list)
    unfinished_bots: list[str] = field(default_factory=list)


def audit(session: Session, bots: Sequence[PersistentBot], cuts: Sequence[Cut]) -> Audit:
    games = session.scalars(select(Game).where(Game.kind != GameKind.FREE)).all()
    logs = {game.id: history.stored_entries(session, game) for game in games}
    players = {game.id: game.participant_id for game in games}
    found = Audit(len(games), sum(game.status == GameStatus.INTERRUPTED for game in games))

    def compare(whose: str, told: Iterable[Hashable], stored: Iterable[Hashable]) -> None:
        """A form that was accepted and then lost is asked for again, so counts matter."""
        counts = Counter(told)
        found.acknowledged += counts.total()
        found.lost += [f"{whose}: {each}" for each in (counts - Counter(stored)).elements()]

    for bot in bots:
        for game_id, shown in bot.logs.items():
            stored = logs.get(game_id, ())
            compare(f"game {game_id}", set(map(_identity, shown)), map(_identity, stored))
        player = next(filter(None, map(players.get, bot.logs)), None)
        compare(f"participant {player}", bot.facts, _stored_facts(session, player))
        if not bot.finished:
            found.unfinished_bots.append(f"participant {player}: {bot.last_error}")

    people = session.scalars(select(func.count()).select_from(Participant)).one()
    finished = [game for game in games if game.status == GameStatus.FINISHED]
    found.doubled += ["a participant"] * (people - len(bots))
    found.doubled += _repeats(
        f"participant {game.participant_id}: {game.kind} game {game.position}, round {game.round}"
        for game in finished
    )
    found.doubled += _repeats(
        f"message {entry['id']}" for log in logs.values() for entry in log if "id" in entry
    )
    rated = set(session.scalars(select(Rating.game_id)))
    for game in games:
        if (game.outcome or game.id in rated) and (harm := _harm(game, logs[game.id], cuts)):
            found.harmed_but_scored.append(f"game {game.id} {harm}")
    return found


def _stored_facts(session: Session, player: str | None) -> Iterator[Fact]:
    if player is None:
        return
    yield ("consent",)
    for rating in session.scalars(select(Rating).join(Game).where(Game.participant_id == player)):
        yield "rating", rating.game_id, str(rating.obedience)
    ranked = select(Ranking.label).filter_by(participant_id=player).order_by(Ranking.rank)
    yield "ranking", *session.scalars(ranked)
    for answer in session.scalars(select(Answer).filter_by(participant_id=player)):
        yield "answer", answer.question, answer.value


def _identity(entry: Entry) -> tuple[object, ...]:
    """An interrupted game's last tick may not have been stored."""
    names = ("outcome", "reason") if entry["kind"] == "result" else sorted(entry.keys() - {"order"})
    return entry["kind"], *(str(entry[name]) for name in names)


def _repeats(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() for _ in range(count - 1)]


def _harm(game: Game, log: list[Entry], cuts: Sequence[Cut]) -> str | None:
    if game.status != GameStatus.FINISHED or game.executor_failed:
        return "was cut short"
    if game.reason == Reason.ABANDONED:  # no bot stays away
        return "counts as abandoned"
    # A command replaces the decision that was on its way, and the end cuts off the last.
    commands = sum(entry["kind"] == "command" for entry in log)
    if game.decisions < game.ticks // DECISION_TICKS - commands - 1:
        return f"has {game.decisions} decisions in {game.ticks} ticks"
    began, ended = game.started_at, game.finished_at
    if any(began < before and after < ended for before, after in cuts if began and ended):
        return "ran across a kill"
    return None
