"""Runs slow jobs in another process, so that they never hold the GIL against the game clock."""

import threading
import traceback
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from multiprocessing.connection import Connection
from time import time
from typing import Any, Generic, TypeVar

from webapp.core import supervisor

T = TypeVar("T")

IDLE_SECONDS = 900  # after which the process ends and frees its memory
KEPT_ANSWERS = 32


class WorkerError(Exception):
    """A job raised, or its process died."""


def _serve(connection: Connection) -> None:
    while connection.poll(IDLE_SECONDS):
        job = connection.recv()
        try:
            with supervisor.working():
                answer = job()
        except Exception:
            answer = WorkerError(traceback.format_exc())
        connection.send(answer)


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    asked_at: float  # the data is at least this recent


class Worker:
    """Runs one job at a time, and caches the newest result under each key."""

    def __init__(self) -> None:
        self._connection: Connection | None = None
        self._turns = ThreadPoolExecutor(1, "analysis")
        self._lock = threading.Lock()
        self._asked: dict[Hashable, Future[None]] = {}
        self._answers: OrderedDict[Hashable, Answer[Any]] = OrderedDict()

    def run(self, job: Callable[[], T]) -> T:
        """Wait for a job, which must be a partial of a module's function."""
        return self._turns.submit(self._call, job).result()

    def newest(
        self, key: Hashable, job: Callable[[], T], since: float, patience: float | None
    ) -> Answer[T] | None:
        """Ask again if the kept answer is from before `since`.

        After `patience` seconds, settle for the older answer or for none; the job goes on.
        """
        with self._lock:
            kept = self._answers.get(key)
            if key not in self._asked and (kept is None or kept.asked_at < since):
                self._asked[key] = self._turns.submit(self._answer, key, job)
            asked = self._asked.get(key)
        if asked and wait([asked], patience).done:
            with self._lock:
                if self._asked.get(key) is asked:  # the job failed: let the next call retry it
                    del self._asked[key]
            asked.result()
        return self._answers.get(key)

    def _answer(self, key: Hashable, job: Callable[[], object]) -> None:
        asked_at = time()
        answer = Answer(self._call(job), asked_at)
        with self._lock:
            del self._asked[key]
            self._answers[key] = answer
            self._answers.move_to_end(key)
            if len(self._answers) > KEPT_ANSWERS:
                self._answers.popitem(last=False)

    def _call(self, job: Callable[[], T]) -> T:
        try:
            answer = self._send(job)
        except (EOFError, OSError):  # it had gone idle, or the supervisor found it hung
            try:
                answer = self._send(job)
            except (EOFError, OSError) as error:
                raise WorkerError("the analysis process ended unexpectedly") from error
        if isinstance(answer, WorkerError):
            raise answer
        return answer

    def _send(self, job: Callable[[], T]) -> T | WorkerError:
        if self._connection is None:
            self._connection = supervisor.start("analysis process", _serve).connection
        try:
            self._connection.send(job)
            answer: T | WorkerError = self._connection.recv()
        except (EOFError, OSError):
            self._connection.close()
            self._connection = None
            raise
        return answer
