"""The account of what slow executors are asked: every call is stored, and paid ones are capped."""

import json
import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy import select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from agent.policy.errors import ExecutorError
from game_server.live.listening import plain_text
from game_server.live.protocols import Answer, Listener
from game_server.minirts.state import Records
from webapp.core.settings import Settings
from webapp.storage.columns import now
from webapp.storage.database import OUTAGES, Database
from webapp.storage.models import Call, CallCount, Game, Participant, Study

log = logging.getLogger(__name__)

CALLS_PER_PLACE = 500  # a study's default cap, for each participant of its target
RETRY_SECONDS = 0.5
STORE_SECONDS = 1.0  # for which an answer waits for its row


class _Spent(Exception):
    """A cap is reached."""


def study_cap(study: Study) -> int:
    cap: int = study.design.get("max_calls") or CALLS_PER_PLACE * study.design["target_size"]
    return cap


def study_scope(study: Study) -> str:
    """With its birth, since SQLite gives a deleted study's id to the next."""
    return f"study {study.id} {study.created_at:%Y%m%d%H%M%S}"


class CallLog:
    """Counts are kept apart from the calls, so that an erasure gives nothing back."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def database(self) -> Database:
        return Database(self._settings.database_url)

    def spend(self, game: Game) -> str | None:
        """Count one call, or say which cap forbids it."""
        today, per_day = f"day {now():%Y-%m-%d}", self._settings.calls_per_day
        caps = {today: (per_day, f"the server's cap of {per_day:,} calls a day (--calls-per-day)")}
        with self.database.read() as session:
            own = select(Study).join(Participant).where(Participant.id == game.participant_id)
            if study := session.scalar(own):
                cap = study_cap(study)
                caps[study_scope(study)] = cap, f"the study's cap of {cap:,} calls (max_calls)"
            else:  # so that strangers cannot use up what a study needs
                caps[f"free {today}"] = per_day // 2, "free play's half of --calls-per-day"
            unopened = [scope for scope in caps if not session.get(CallCount, scope)]
        for scope in unopened:
            with suppress(IntegrityError), self.database.write() as session:
                session.add(CallCount(scope=scope, calls=0))
        try:
            with self.database.write() as session:
                for scope, (cap, name) in caps.items():
                    _count(session, scope, cap, name)
        except _Spent as spent:
            return f"not called: {spent} is reached"
        return None


def _count(session: Session, scope: str, cap: int, name: str) -> None:
    below = update(CallCount).where(CallCount.scope == scope, CallCount.calls < cap)
    if not session.connection().execute(below.values(calls=CallCount.calls + 1)).rowcount:
        raise _Spent(name)


@dataclass(frozen=True)
class LoggedListener:
    """It writes for itself, so that an answer is stored even if its game has ended meanwhile."""

    listener: Listener
    game: Game
    calls: CallLog
    capped: bool
    _ended: threading.Event = field(default_factory=threading.Event)

    def hear(self, observation: Records, command: str, number: int) -> Answer:
        forbidden = self._spend() if self.capped else None
        asked_at, began = now(), time.monotonic()
        try:
            answer = (
                Answer(failure=forbidden)
                if forbidden
                else self.listener.hear(observation, command, number)
            )
        except ExecutorError as error:
            answer = Answer(failure=plain_text(str(error), 1000))
        call = Call(
            game_id=self.game.id,
            command_number=number,
            prompt=answer.prompt and json.dumps(answer.prompt, ensure_ascii=False),
            answer=answer.text,
            command=answer.command,
            say=answer.say or None,
            unreadable=answer.unreadable,
            failure=answer.failure,
            seconds=time.monotonic() - began,
            prompt_tokens=answer.prompt_tokens,
            answer_tokens=answer.answer_tokens,
            created_at=asked_at,
        )
        if answer.failure:  # its cause may quote the player, so it is kept where erasure reaches
            log.warning("Game %s: the executor %s gave no answer", self.game.id, self.game.executor)
        storing = threading.Thread(target=self._store, args=(call,), name="call", daemon=True)
        storing.start()
        storing.join(STORE_SECONDS)
        return answer

    def end(self, outcome: str | None) -> None:
        self._ended.set()
        self.listener.end(outcome)

    def _spend(self) -> str | None:
        """No call is made uncounted, so the game waits for the database."""
        while True:
            with suppress(*OUTAGES):
                return self.calls.spend(self.game)
            if self._ended.wait(RETRY_SECONDS):
                return "not called: the game ended while the database was out of reach"

    def _store(self, call: Call) -> None:
        while True:
            try:
                # The game may have been erased, or a commit whose answer was lost have succeeded.
                with suppress(IntegrityError), self.calls.database.write() as session:
                    session.add(call)
            except OUTAGES:
                time.sleep(RETRY_SECONDS)
            else:
                return
