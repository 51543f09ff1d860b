"""Commands on their way to a listener. Each has a thread, so a slow one delays only its game."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from game_server.live.protocols import Answer, Listener

log = logging.getLogger(__name__)

MAX_DEADLINE_SECONDS = 300
MAX_REPLY_LENGTH = 500
NOTHING_ASKED = ""  # a command that asks for nothing; None would mean autopilot


@dataclass(frozen=True, eq=False)
class Hearing:
    """One command to hear. The deadline is on the monotonic clock."""

    listener: Listener
    observation: NDArray[np.void]
    command: str
    number: int
    deadline: float


def in_force_after(answer: Answer, before: str | None) -> str | None:
    """The words that replace `before`, or None if it goes on. Any command ends autopilot."""
    if answer.command is None and before is None:
        return NOTHING_ASKED
    return answer.command


def plain_text(text: str, limit: int) -> str:
    """One line that any database and page can hold."""
    printable = "".join(each if each.isprintable() else " " for each in text[: 4 * limit])
    return " ".join(printable.split())[:limit]


def hear(hearing: Hearing, reply: Callable[[Answer], None]) -> None:
    def run() -> None:
        try:
            answer = hearing.listener.hear(hearing.observation, hearing.command, hearing.number)
        except Exception as error:
            log.exception("An executor failed to hear a command")
            answer = Answer(failure=str(error) or type(error).__name__)
        reply(answer)

    threading.Thread(target=run, name="listener", daemon=True).start()


def say_goodbye(listener: Listener, outcome: str | None) -> None:
    def run() -> None:
        try:
            listener.end(outcome)
        except Exception:
            log.exception("An executor failed at the end of its game")

    threading.Thread(target=run, name="listener", daemon=True).start()
