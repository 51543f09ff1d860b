"""Runs slow jobs in another process, so that they never hold the GIL against the game clock."""

import contextlib
import multiprocessing
import signal
import threading
import traceback
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from multiprocessing.connection import Connection
from time import time
from typing import Any, Generic, TypeVar

from webapp.core.cpu_affinity import move_to_spare_cores

T = TypeVar("T")

IDLE_SECONDS = 900  # after which the process ends and frees its memory
KEPT_ANSWERS = 32


class WorkerError(Exception):
    """A job raised, or its process died."""


def start_process(target: Callable[..., None], *arguments: object) -> Connection:
    """Run `target(connection, *arguments)`. It ends quietly once it finds our end closed."""
    # Forking would copy a process full of threads and their locks.
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_run, args=(target, theirs, *arguments), daemon=True)
    process.start()
    move_to_spare_cores(process.pid or 0)
    theirs.close()
    return ours


def _run(target: Callable[..., None], connection: Connection, *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C on the server prints no traceback here
    with contextlib.suppress(EOFError, BrokenPipeError, ConnectionResetError):
        target(connection, *arguments)


def _serve(connection: Connection) -> None:
    while connection.poll(IDLE_SECONDS):
        job = connection.recv()
        try:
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
            # Between jobs there is nothing to read, unless the process has ended.
            if self._connection is None or _has_ended(self._connection):
                self._connection = start_process(_serve)
            self._connection.send(job)
            answer: T | WorkerError = self._connection.recv()
        except (EOFError, OSError) as error:
            self._connection = None
            raise WorkerError("the analysis process ended unexpectedly") from error
        if isinstance(answer, WorkerError):
            raise answer
        return answer


def _has_ended(connection: Connection) -> bool:
    try:
        return connection.poll()
    except BrokenPipeError:  # Windows raises instead of reporting the end as readable
        return True
