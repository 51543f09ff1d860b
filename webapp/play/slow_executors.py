"""What changes in a live game whose executor keeps state, or whose study has one that does."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from agent.policy.registry import is_executor_file
from game_server.live.listening import NOTHING_ASKED
from game_server.live.protocols import Answer, Executor, Listener, Stateful, Timing
from game_server.minirts.state import Records
from webapp.games.spec import Match, Reading
from webapp.play.calls import CallLog, LoggedListener
from webapp.storage.models import Game

STORAGE_SECONDS = 2.0  # beyond an executor's deadline, for counting and storing its call
OUTAGE_SECONDS = 3600.0  # for which a command waits for the database to count its call


def without_notices(match: Match) -> Match:
    """What the networks do not understand, a chat model may: the player is told nothing of it."""
    read = match.read
    return replace(
        match,
        recognises=lambda text: None,
        read=lambda text: replace(read(text), not_understood=()),
    )


def start_stateful(
    loaded: Stateful, row: Game, match: Match, timing: Timing, calls: CallLog
) -> tuple[Listener, Executor, Timing]:
    """Who hears the commands, who gives the orders, and how long the game waits for them."""
    listener, executor = loaded.start(row.id)
    is_chat = is_executor_file(row.checkpoint or row.executor)
    timing = replace(timing, hear_seconds=loaded.deadline_seconds + STORAGE_SECONDS)
    if row.participant_id:  # a lost command would be rated as disobedience
        timing = replace(timing, max_unheard=1)
    if is_chat:  # its client keeps the deadline, from when the database has counted the call
        timing = replace(timing, hear_seconds=timing.hear_seconds + OUTAGE_SECONDS)
    else:  # it makes every decision itself, and may be slow at each
        timing = replace(timing, deadline_seconds=loaded.deadline_seconds, patient=True)
    if row.autopilot_limit is not None:
        listener = _NoHandOver(listener, match.read)
    return LoggedListener(listener, row, calls, capped=is_chat), executor, timing


@dataclass(frozen=True)
class _NoHandOver:
    """Where autopilot is limited, a model may not reword a command into a hand-over."""

    listener: Listener
    read: Callable[[str], Reading]

    def hear(self, observation: Records, command: str, number: int) -> Answer:
        answer = self.listener.hear(observation, command, number)
        hands_over = answer.command and self.read(answer.command).hands_over
        if hands_over and not self.read(command).hands_over:
            return replace(answer, command=NOTHING_ASKED)
        return answer

    def end(self, outcome: str | None) -> None:
        self.listener.end(outcome)
