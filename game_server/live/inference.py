"""Executors' decisions, made in batches."""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from game_server.live.protocols import Executor

log = logging.getLogger(__name__)

IDLE_SECONDS = 2.0  # an executor's thread ends after this long without work
HUNG_SECONDS = 8.0  # in one call, if every deadline in it has passed too


@dataclass(eq=False)
class Question:
    """One decision to make. Times are on the monotonic clock, and its room may put them back."""

    executor: Executor
    observation: NDArray[np.void]
    command: str | None
    asked_at: float
    deadline: float


# Receives the order, or None if the executor raised.
Reply = Callable[[np.void | None], None]


class Inference:
    """Gives each busy executor a thread, so one that hangs holds up only its own games.

    Those that `is_quick` decide on the clock thread instead. Torch gives up Python's lock at each
    of a decision's hundreds of operations, and winning it back costs more than the decision.
    """

    def __init__(
        self, batch_seconds: float = 0.05, is_quick: Callable[[Executor], bool] = lambda _: False
    ) -> None:
        # A call costs about the same for one game as for ten, so calls are spaced this far apart.
        self._batch_seconds = batch_seconds
        self._is_quick = is_quick
        self._lock = threading.Lock()
        self._lanes: dict[int, _Lane] = {}
        self._batches: dict[int, _Batch] = {}  # of the quick

    def decide_quick(self) -> bool:
        """On the clock thread: answer the batches that are due. Returns whether any was."""
        now = time.monotonic()
        due = [batch for batch in self._batches.values() if batch.waiting and batch.due_at <= now]
        for batch in due:
            waiting, batch.waiting, batch.due_at = batch.waiting, [], now + self._batch_seconds
            _answer(waiting)
        return bool(due)

    def hangs(self) -> bool:
        """Whether an executor's thread is stuck. Only a new process can mend that."""
        now = time.monotonic()
        with self._lock:
            return any(lane.hung_at < now for lane in self._lanes.values())

    def ask(self, question: Question, reply: Reply) -> None:
        """Queue a question. `reply` is called later on any thread, or never if time runs out."""
        key = id(question.executor)
        if self._is_quick(question.executor):
            self._batches.setdefault(key, _Batch()).waiting.append((question, reply))
            return
        with self._lock:
            lane = self._lanes.get(key)
            if lane is None:
                lane = self._lanes[key] = _Lane(threading.Condition(self._lock), [])
                threading.Thread(
                    target=self._serve, args=(question.executor, lane), name="executor", daemon=True
                ).start()
            # Questions come in order of deadline; without this a hung executor's would pile up.
            while lane.waiting and lane.waiting[0][0].deadline < question.asked_at:
                del lane.waiting[0]
            lane.waiting.append((question, reply))
            lane.work.notify()

    def _serve(self, executor: Executor, lane: "_Lane") -> None:
        while True:
            with lane.work:
                if not lane.work.wait_for(lambda: lane.waiting, IDLE_SECONDS):
                    del self._lanes[id(executor)]
                    return
                batch, lane.waiting = lane.waiting, []
            began = time.monotonic()
            lane.hung_at = max(began + HUNG_SECONDS, *(each.deadline for each, _ in batch))
            _answer(batch)
            lane.hung_at = math.inf
            time.sleep(max(0.0, began + self._batch_seconds - time.monotonic()))


@dataclass
class _Lane:
    work: threading.Condition
    waiting: list[tuple[Question, Reply]]
    hung_at: float = math.inf


@dataclass
class _Batch:
    waiting: list[tuple[Question, Reply]] = field(default_factory=list)
    due_at: float = 0.0


def _answer(batch: list[tuple[Question, Reply]]) -> None:
    questions = [question for question, _ in batch]
    for (_, reply), order in zip(batch, _decide(questions[0].executor, questions), strict=True):
        reply(order)


def _decide(executor: Executor, questions: list[Question]) -> list[np.void | None]:
    try:
        # Joining the bytes skips NumPy's field-by-field copy of nested records.
        joined = bytearray().join(question.observation.tobytes() for question in questions)
        observations = np.frombuffer(joined, questions[0].observation.dtype)
        orders = executor.decide(observations, [question.command for question in questions])
        return [orders[index] for index in range(len(questions))]
    except Exception:
        if len(questions) == 1:
            log.exception("An executor failed")
            return [None]
    # The cause may lie in one game, which must not cost the others their decisions.
    return [_decide(executor, [question])[0] for question in questions]
