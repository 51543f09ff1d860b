"""Runs one rehearsal at a time in a process of its own, and keeps the results.

All state is in files, so servers that share a data folder see the same. The server that runs a
rehearsal holds a lock, which the system frees if that server dies.
"""

import logging
import os
import sys
import threading
import time
from contextlib import closing, suppress
from multiprocessing.connection import Connection

import psutil
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from agent.policy.errors import ExecutorError
from webapp.analysis.rehearsal.plan import Plan
from webapp.analysis.rehearsal.result import DRIVERS, Rehearsal
from webapp.core import supervisor
from webapp.core.files import write_whole
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings

log = logging.getLogger(__name__)

NICENESS = 5  # live games and reports come first
LOOK_SECONDS = 0.5  # between notes of progress, and looks for a request to stop
STOP_SECONDS = 10


class Progress(BaseModel):
    slug: str
    done: int = 0
    total: int


class Rehearsals:
    def __init__(self, settings: Settings) -> None:
        self._folder = settings.data / "rehearsals"
        self._progress, self._stop = self._folder / "running.json", self._folder / "stop"

    def result(self, plan: Plan) -> Rehearsal | None:
        with suppress(FileNotFoundError, ValidationError):
            return Rehearsal.model_validate_json((self._folder / f"{plan.key}.json").read_bytes())
        return None

    def failure(self, plan: Plan) -> str | None:
        """Why the plan's last rehearsal did not finish."""
        with suppress(FileNotFoundError):
            return (self._folder / f"{plan.key}.failed").read_text("utf-8")
        return None

    def running(self) -> Progress | None:
        if self._progress.exists():
            with suppress(Timeout), self._lock(0):
                self._progress.unlink(missing_ok=True)  # left by a server that died
        with suppress(FileNotFoundError):
            return Progress.model_validate_json(self._progress.read_bytes())
        return None

    def start(self, slug: str, plan: Plan, games: int) -> None:
        """Asking twice for one study starts it once."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        lock = self._lock(LOOK_SECONDS)
        try:
            lock.acquire()
        except Timeout:
            if (running := self.running()) and running.slug == slug:
                return
            raise Refusal("Another study is being rehearsed. Wait for it, or stop it.") from None
        each = (len(one.executors) * sum(one.games_against(games).values()) for one in plan.lineups)
        progress = Progress(slug=slug, total=len(DRIVERS) * sum(each))
        try:
            self._stop.unlink(missing_ok=True)
            # Written first, since a server that dies cannot say so.
            self._note_failure(plan, "the server stopped")
            self._note(progress)
            arguments = (lock, plan, games, progress)
            threading.Thread(target=self._run, args=arguments, daemon=True).start()
        except BaseException:
            lock.release()
            raise

    def stop(self, slug: str) -> None:
        if (running := self.running()) and running.slug == slug:
            self._stop.touch()
            with suppress(Timeout), self._lock(STOP_SECONDS):
                pass

    def _run(self, lock: BaseFileLock, plan: Plan, games: int, progress: Progress) -> None:
        try:
            outcome = self._attend(plan, games, progress)
            if isinstance(outcome, Rehearsal):
                write_whole(self._folder / f"{plan.key}.json", outcome.model_dump_json().encode())
            if isinstance(outcome, str):
                self._note_failure(plan, outcome)
            else:
                (self._folder / f"{plan.key}.failed").unlink(missing_ok=True)
        except (EOFError, OSError):
            log.exception("The rehearsal of %s failed", progress.slug)
            self._note_failure(plan, "its process failed, and the server's log says why")
        finally:
            self._progress.unlink(missing_ok=True)
            lock.release()

    def _attend(self, plan: Plan, games: int, progress: Progress) -> Rehearsal | str | None:
        """The result, or why there is none, or None if it was stopped."""
        helper = supervisor.start("rehearsal process", _rehearse, plan, games)
        due = 0.0
        with closing(helper.connection) as connection:
            while not self._stop.exists():
                if connection.poll(LOOK_SECONDS):
                    outcome: Rehearsal | str | None = connection.recv()
                    if outcome is not None:
                        return outcome
                    progress.done += 1
                if time.monotonic() >= due:
                    due = time.monotonic() + LOOK_SECONDS
                    self._note(progress)
            helper.kill()
        return None

    def _note(self, progress: Progress) -> None:
        write_whole(self._progress, progress.model_dump_json().encode())

    def _note_failure(self, plan: Plan, cause: str) -> None:
        write_whole(self._folder / f"{plan.key}.failed", cause.encode())

    def _lock(self, seconds: float) -> BaseFileLock:
        # A request takes it, and the thread that attends the rehearsal frees it.
        return FileLock(self._folder / "lock", seconds, mode=0o600, thread_local=False)


def _lower_priority() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)


def _rehearse(connection: Connection, plan: Plan, games: int) -> None:
    """In the helper. Sends None as each game ends, and then the result or what went wrong."""
    _lower_priority()
    from webapp.analysis.rehearsal.playing import rehearse

    try:
        with supervisor.working():
            connection.send(rehearse(plan, games, lambda: connection.send(None)))
    except ExecutorError as error:
        connection.send(str(error).rstrip("."))
