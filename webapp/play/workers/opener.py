"""The thread in which a game worker opens rooms, since a new checkpoint is slow to load."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import psutil

HUNG_SECONDS = 8.0  # in one job without using the CPU, say on a network drive that is gone
LOOK_SECONDS = 1.0


class Opener:
    """Runs one job at a time. As in the supervisor, one that is only slow does not hang."""

    def __init__(self) -> None:
        self._turns = ThreadPoolExecutor(1, "opener")
        self._busy_thread: int | None = None
        self._moved_at = self._looked_at = self._cpu = 0.0

    def submit(self, job: Callable[[], None]) -> None:
        self._turns.submit(self._run, job)

    def stop(self) -> None:
        self._turns.shutdown(wait=False, cancel_futures=True)

    def hangs(self) -> bool:
        now, thread = time.monotonic(), self._busy_thread
        if thread is None:
            return False
        if now > max(self._moved_at, self._looked_at) + LOOK_SECONDS:
            self._looked_at = now
            # On macOS psutil numbers threads differently, so there only the time counts.
            own = (each for each in psutil.Process().threads() if each.id == thread)
            cpu = sum(each.user_time + each.system_time for each in own)
            if cpu != self._cpu:
                self._moved_at, self._cpu = now, cpu
        return now > self._moved_at + HUNG_SECONDS

    def _run(self, job: Callable[[], None]) -> None:
        self._moved_at, self._busy_thread = time.monotonic(), threading.get_native_id()
        try:
            job()
        finally:
            self._busy_thread = None
