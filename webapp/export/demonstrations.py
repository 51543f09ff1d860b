"""Games in which a person was the executor, written as demonstrations."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import dropwhile, groupby
from pathlib import Path

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from agent.demonstrations.dataset import Source
from agent.demonstrations.human import Decision, Ordered, Said, rebuild
from agent.demonstrations.writer import write_demonstrations
from game_server.minirts.observation import OBSERVATION
from game_server.minirts.orders import ORDER
from game_server.minirts.rules import RULES_VERSION, OrderKind
from webapp.core.refusal import Refusal
from webapp.storage.models import Command, Game, Order, Study
from webapp.storage.states import GameKind, GameStatus, Outcome
from webapp.study.demonstrations import demonstration_games

FREE_PLAY = (
    select(Game)
    .filter_by(kind=GameKind.DEMONSTRATION, status=GameStatus.FINISHED, participant_id=None)
    .order_by(Game.created_at, Game.id)
)


@dataclass
class Report:
    games: int = 0
    frames: int = 0  # one for each decision written
    orders: int = 0
    participants: int = 0
    free_play_games: int = 0
    games_skipped: dict[str, int] = field(default_factory=dict)  # by reason


def export_demonstrations(
    session: Session, study: Study | None, free_play: bool, out: Path, replace: bool
) -> Report:
    """The folder holds no id of a participant or a game."""
    games = list(session.scalars(demonstration_games(study.id if study else None)))
    games += session.scalars(FREE_PLAY) if free_play else ()
    report, participants = Report(), set()
    with write_demonstrations(out, Source.STUDY, replace) as writer:
        for game in games:
            try:
                decisions, texts = _replay(session, game)
            except ValueError as reason:
                report.games_skipped[str(reason)] = report.games_skipped.get(str(reason), 0) + 1
                continue
            orders = np.array([decision.order for decision in decisions], ORDER)
            writer.add_game(
                np.array([decision.observation for decision in decisions], OBSERVATION),
                orders,
                [texts[decision.command - 1] for decision in decisions],
                # Many of the scripted commander's commands are poor on purpose.
                planned=game.outcome == Outcome.WIN,
            )
            report.games += 1
            report.orders += int((orders["kind"] != OrderKind.CONTINUE).sum())
            report.free_play_games += game.participant_id is None
            participants.add(game.participant_id)
        if not report.games:
            raise Refusal(_why_empty(report, free_play))
        report.frames, report.participants = writer.decisions, len(participants - {None})
        writer.details = {"study": study.slug if study else None, **asdict(report)}
    return report


def _replay(session: Session, game: Game) -> tuple[list[Decision], list[str]]:
    """Raises ValueError with the reason for which the game cannot be used."""
    if game.rules_version != RULES_VERSION:
        raise ValueError("played under other rules")
    commands = session.scalars(select(Command).filter_by(game_id=game.id).order_by(Command.number))
    said = [Said(command.tick, command.text or "") for command in commands]
    orders = session.scalars(select(Order).filter_by(game_id=game.id).order_by(Order.number))
    ordered = [Ordered(order.tick, order.command_number or 0, order.given) for order in orders]
    try:
        decisions = rebuild(game.seed, game.opponent, said, ordered, game.ticks)
    except ValueError as error:
        raise ValueError("not replayable") from error
    if not (prompt := list(_without_reading_time(decisions))):
        raise ValueError("without orders")
    return prompt, [command.text for command in said]


def _without_reading_time(decisions: Iterable[Decision]) -> Iterator[Decision]:
    """Start each command at its first order, or the network would learn to dawdle as people do."""
    for command, run in groupby(decisions, lambda decision: decision.command):
        acting = dropwhile(lambda decision: decision.order["kind"] == OrderKind.CONTINUE, run)
        for count, decision in enumerate(acting if command else ()):
            decision.observation["progress"]["decisions"] = count
            yield decision


def _why_empty(report: Report, free_play: bool) -> str:
    if report.games_skipped:
        counts = ", ".join(f"{count} {why}" for why, count in report.games_skipped.items())
        return f"no game can be used: {counts}"
    return (
        "no volunteer has finished a game as the executor; bots, pilots and excluded people do "
        "not count" + ("" if free_play else ", and games outside a study need --free-play")
    )
