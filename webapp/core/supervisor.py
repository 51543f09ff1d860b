"""Starts and watches every helper process: game workers, analyses, rehearsals and exports.

A helper sends a heartbeat four times a second. One that falls silent is judged by its CPU time and
not by the wall clock, so that a crowded machine does not make a slow helper look dead. One that
hangs is killed, so its owner has one failure to handle: the end of its connection.
"""

import logging
import math
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from multiprocessing.context import SpawnProcess as Process  # a fork would copy threads' locks

import psutil

from webapp.core.cpu_affinity import move_to_spare_cores

log = logging.getLogger(__name__)

BEAT_SECONDS = 0.25
STILL_LOOKS = 16  # in a row, with no heartbeat and next to no CPU time: suspended or deadlocked
STILL_CPU_SECONDS = 0.04
BUSY_CPU_SECONDS = 120  # without a heartbeat. One call into a library can hold Python's lock long
STUCK_SECONDS = 60.0  # for which a helper that is `working` may wait, say for a query or a service


@dataclass(frozen=True)
class Incident:
    at: datetime
    role: str
    what: str


class Helper:
    """One process. Once it has died or been killed, reading `connection` raises EOFError."""

    def __init__(
        self, role: str, process: Process, connection: Connection, beats: Connection
    ) -> None:
        self.role, self.connection, self.pid = role, connection, process.pid or 0
        self._process, self._beats = process, beats
        self._killed = False
        self._allowance: float = BUSY_CPU_SECONDS
        self._cpu_at_beat = 0.0
        self._silence: deque[float] = deque(maxlen=STILL_LOOKS)  # its CPU time at each look

    @property
    def silent_seconds(self) -> float:
        return len(self._silence) * BEAT_SECONDS

    def kill(self) -> None:
        """Unless it has ended by itself, this is no incident."""
        with _lock:
            if self in _helpers and self._process.exitcode is None:
                self._killed = True
                self._process.kill()

    def look(self) -> bool:
        """Kill it if it hangs. Returns whether it is still there."""
        if (status := self._process.exitcode) is not None:
            if status and not self._killed:
                how = f"was killed by signal {-status}" if status < 0 else f"failed ({status})"
                note_incident(self.role, how)
            self._beats.close()
            self._process.close()
            return False
        with suppress(psutil.Error, EOFError, OSError):  # it is ending
            if not self._killed and self._hangs():
                note_incident(self.role, "stopped answering, and was killed")
                self.kill()
        return True

    def _hangs(self) -> bool:
        cpu = sum(psutil.Process(self.pid).cpu_times()[:2])
        if self._beats.poll():
            while self._beats.poll():
                self._allowance = self._beats.recv()
            self._cpu_at_beat = cpu
            self._silence.clear()
            return False
        self._silence.append(cpu)
        still = len(self._silence) == STILL_LOOKS and cpu - self._silence[0] < STILL_CPU_SECONDS
        return still or cpu - self._cpu_at_beat > self._allowance


_lock = threading.RLock()  # multiprocessing does not reap safely from two threads
_helpers: list[Helper] = []
_incidents: deque[Incident] = deque(maxlen=20)


def start(role: str, target: Callable[..., None], *arguments: object) -> Helper:
    """Run `target(connection, *arguments)`. It ends quietly once it finds our end closed."""
    ours, theirs = multiprocessing.Pipe()
    beats, heart = multiprocessing.Pipe(duplex=False)
    with theirs, heart, _lock:
        process = Process(target=_run, args=(heart, target, theirs, *arguments), daemon=True)
        process.start()
        helper = Helper(role, process, ours, beats)  # type: ignore[arg-type, unused-ignore]
        if not _helpers:
            threading.Thread(target=_watch, name="supervisor", daemon=True).start()
        _helpers.append(helper)
    with suppress(ProcessLookupError):
        move_to_spare_cores(helper.pid)
    return helper


def note_incident(role: str, what: str) -> None:
    log.error("The %s %s", role, what)
    with _lock:
        _incidents.appendleft(Incident(datetime.now(UTC), role, what))


def incidents() -> list[Incident]:
    """The latest since this web process started, newest first."""
    with _lock:
        return list(_incidents)


def _watch() -> None:
    while True:
        time.sleep(BEAT_SECONDS)
        with _lock:
            _helpers[:] = [helper for helper in _helpers if helper.look()]
            if not _helpers:
                return


class _Heart:
    """In a helper. A thread beats for it until its own loop takes over."""

    def __init__(self, beats: Connection) -> None:
        self.taken_over = False
        self.patience = math.inf  # the seconds for which the other threads may use no CPU
        self._beats = beats
        self._turn = threading.Lock()
        self._due = self._allowance = 0.0
        threading.Thread(target=self._run, name="heart", daemon=True).start()

    def beat(self, cpu_seconds: float) -> None:
        with self._turn, suppress(OSError):
            if (now := time.monotonic()) >= self._due or cpu_seconds != self._allowance:
                self._due, self._allowance = now + BEAT_SECONDS / 2, cpu_seconds
                self._beats.send(cpu_seconds)

    def _run(self) -> None:
        parent = multiprocessing.parent_process()
        moved_at, used = time.monotonic(), 0.0
        while parent and parent.is_alive():
            others = time.process_time() - time.thread_time()  # the other threads' CPU time
            if self.patience == math.inf or others > used + STILL_CPU_SECONDS:
                moved_at, used = time.monotonic(), others
            if not self.taken_over and time.monotonic() < moved_at + self.patience:
                self.beat(BUSY_CPU_SECONDS)
            parent.join(BEAT_SECONDS)
        os._exit(1)


_heart: _Heart | None = None


def beat(cpu_seconds: float) -> None:
    """For a helper's main loop, which from the first call on must keep calling.

    It is taken to hang if it uses `cpu_seconds` before the next call.
    """
    if _heart:
        _heart.taken_over = True
        _heart.beat(cpu_seconds)


@contextmanager
def working(patience: float = STUCK_SECONDS) -> Iterator[None]:
    """For a helper's job. A deadlock in it would otherwise leave the heart's thread beating."""
    if _heart:
        _heart.patience = patience
    try:
        yield
    finally:
        if _heart:
            _heart.patience = math.inf


def _run(beats: Connection, target: Callable[..., None], *arguments: object) -> None:
    global _heart
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the server ends its helpers in order
    multiprocessing.current_process().daemon = False  # so that a plug-in may start processes
    _heart = _Heart(beats)
    with suppress(EOFError, BrokenPipeError, ConnectionResetError):
        target(*arguments)
