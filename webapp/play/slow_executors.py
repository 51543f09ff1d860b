"""What changes in a live game whose executor keeps state, or whose study has a reaction time."""

from dataclasses import replace

from agent.policy.registry import is_executor_file
from game_server.live.protocols import Executor, Listener, Stateful, Timing
from webapp.play.calls import CallLog, LoggedListener
from webapp.storage.models import Game

STORAGE_SECONDS = 2.0  # beyond an executor's deadline, for counting and storing its call


def join_game(
    loaded: object, executor: Executor | None, row: Game, timing: Timing, calls: CallLog
) -> tuple[Listener | None, Executor | None, Timing]:
    """Who hears the commands, who gives the orders, and how long the game waits for them.

    For a chat model, `executor` is the network that carries its commands out.
    """
    timing = replace(timing, reaction_seconds=row.reaction_seconds or 0.0)
    if not isinstance(loaded, Stateful):
        return None, executor, timing
    listener, own = loaded.start(row.id)
    timing = replace(timing, hear_seconds=loaded.deadline_seconds + STORAGE_SECONDS)
    if row.participant_id:  # a lost command would be rated as disobedience
        timing = replace(timing, max_unheard=1)
    if is_executor_file(row.checkpoint or row.executor):
        return LoggedListener(listener, row, calls, capped=True), executor, timing
    timing = replace(timing, deadline_seconds=loaded.deadline_seconds, patient=True)
    return LoggedListener(listener, row, calls, capped=False), own, timing
