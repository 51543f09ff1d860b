"""Executors' decisions, made in batches."""

import logging
import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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
Batch = list[tuple[Question, Reply]]

Records = NDArray[np.void]
# Like `Executor.decide`, with an executor for each observation.
Decide = Callable[[Sequence[Any], Records, Sequence[str | None]], Records]


def _decide_alone(
    executors: Sequence[Executor], seen: Records, texts: Sequence[str | None]
) -> Records:
    return executors[0].decide(seen, texts)


class Quick(NamedTuple):
    """Which executors decide on the clock thread. Those of one group do so in one call."""

    group_of: Callable[[Executor], Hashable | None] = lambda _executor: None
    decide: Decide = _decide_alone


class Inference:
    """Gives each busy executor a thread, so one that hangs holds up only its own games.

    The `quick` ones decide on the clock thread instead. Torch gives up Python's lock at each
    of a decision's hundreds of operations, and winning it back costs more than the decision.
    """

    def __init__(self, batch_seconds: float = 0.05, quick: Quick | None = None) -> None:
        # A call costs about the same for one game as for ten, so calls are spaced this far apart.
        self._batch_seconds = batch_seconds
        self._quick = quick or Quick()
        self._lock = threading.Lock()
        self._lanes: dict[int, _Lane] = {}
        self._batches: defaultdict[Hashable, Batch] = defaultdict(list)  # of the quick, by group
        self._quick_at = 0.0

    def are_quick_due(self, by: float) -> bool:
        return bool(self._batches) and self._quick_at <= by

    def decide_quick(self, now: float) -> None:
        """On the clock thread: answer all that wait."""
        self._quick_at = now + self._batch_seconds
        while self._batches:
            _answer(self._quick.decide, self._batches.popitem()[1])

    def hangs(self) -> bool:
        """Whether an executor's thread is stuck. Only a new process can mend that."""
        now = time.monotonic()
        with self._lock:
            return any(lane.hung_at < now for lane in self._lanes.values())

    def ask(self, question: Question, reply: Reply) -> None:
        """Queue a question. `reply` is called later on any thread, or never if time runs out."""
        if (group := self._quick.group_of(question.executor)) is not None:
            self._batches[group].append((question, reply))
            return
        key = id(question.executor)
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
            _answer(_decide_alone, batch)
            lane.hung_at = math.inf
            time.sleep(max(0.0, began + self._batch_seconds - time.monotonic()))


@dataclass
class _Lane:
    work: threading.Condition
    waiting: Batch
    hung_at: float = math.inf


def _answer(decide: Decide, batch: Batch) -> None:
    questions = [question for question, _ in batch]
    for (_, reply), order in zip(batch, _decide(decide, questions), strict=True):
        reply(order)


def _decide(decide: Decide, questions: list[Question]) -> list[np.void | None]:
    try:
        # Joining the bytes skips NumPy's field-by-field copy of nested records.
        joined = bytearray().join(question.observation.tobytes() for question in questions)
        observations = np.frombuffer(joined, questions[0].observation.dtype)
        executors = [question.executor for question in questions]
        orders = decide(executors, observations, [question.command for question in questions])
        return [orders[index] for index in range(len(questions))]
    except Exception:
        if len(questions) == 1:
            log.exception("An executor failed")
            return [None]
    # The cause may lie in one game, which must not cost the others their decisions.
    return [_decide(decide, [question])[0] for question in questions]
