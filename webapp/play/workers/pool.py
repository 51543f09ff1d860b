"""The game workers, as the web process sees them."""

import itertools
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from typing import Protocol

from webapp.core import supervisor
from webapp.core.capacity import worker_count
from webapp.core.settings import Settings
from webapp.play.workers import protocol
from webapp.play.workers.protocol import WORKER
from webapp.web.monitoring import init_logging

log = logging.getLogger(__name__)

ROLE = "game worker"
PING_SECONDS = 0.25
SUSPECT_SECONDS = 2.0  # without a heartbeat, after which it gets no new game
STOP_SECONDS = 4.0

Check = Callable[[], None]


class Tenant(Protocol):
    """Whoever has a room in a worker. Both calls come from the worker's reading thread."""

    def receive(self, report: protocol.Report) -> None: ...

    def lose_room(self) -> None:
        """The worker is gone."""


class GameWorker:
    """Sending never waits, so a suspended worker holds up nobody."""

    def __init__(
        self, helper: supervisor.Helper, on_status: Callable[["GameWorker", protocol.Status], None]
    ) -> None:
        self.helper = helper
        self.ready = False
        self.unfit = threading.Event()  # it has ended, or only finishes the games that it has
        self.gone = threading.Event()
        self._on_status = on_status
        self._lock = threading.Lock()
        self._numbers = itertools.count(1)
        self._tenants: dict[int, Tenant] = {}
        self._requests: SimpleQueue[tuple[int, protocol.Request]] = SimpleQueue()
        self._writer = threading.Thread(target=self._write, name="to worker", daemon=True)

    def start(self) -> None:
        self._writer.start()
        threading.Thread(target=self._read, name="from worker", daemon=True).start()

    @property
    def load(self) -> int:
        return len(self._tenants)

    @property
    def takes_games(self) -> bool:
        answering = self.helper.silent_seconds < SUSPECT_SECONDS
        return self.ready and answering and not self.unfit.is_set()

    def reserve(self, tenant: Tenant) -> int | None:
        """A room's number, or None if the worker has just ended."""
        with self._lock:
            if self.unfit.is_set():
                return None
            number = next(self._numbers)
            self._tenants[number] = tenant
        return number

    def send(self, number: int, request: protocol.Request) -> None:
        self._requests.put((number, request))

    def _write(self) -> None:
        with suppress(OSError):
            while not self.gone.is_set():
                batch = []
                with suppress(Empty):
                    batch.append(self._requests.get(timeout=PING_SECONDS))
                batch += [self._requests.get() for _ in range(self._requests.qsize())]
                self.helper.connection.send(batch)

    def _read(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while not (self.unfit.is_set() and not self._tenants):
                    for number, report in self.helper.connection.recv():
                        self._deliver(number, report)
        finally:
            self._end()

    def _deliver(self, number: int, report: protocol.Report | protocol.Status) -> None:
        if isinstance(report, protocol.Status):
            self._on_status(self, report)
            if isinstance(report, protocol.Unfit):
                with self._lock:
                    self.unfit.set()
            return
        last = isinstance(report, protocol.End | protocol.Broken)
        with self._lock:
            tenant = self._tenants.pop(number, None) if last else self._tenants.get(number)
        try:
            if tenant:
                tenant.receive(report)
        except Exception:
            log.exception("A game's report could not be handled")

    def _end(self) -> None:
        with self._lock:
            self.unfit.set()
            tenants, self._tenants = self._tenants, {}
        for tenant in tenants.values():
            tenant.lose_room()
        self.gone.set()
        time.sleep(supervisor.BEAT_SECONDS)  # so that a death is told apart from this kill
        self.helper.kill()
        self._writer.join()
        self.helper.connection.close()


class Pool:
    """The first worker starts alone, since it may have to compile the engine for the others."""

    def __init__(self, settings: Settings, on_ready: Callable[[], None]) -> None:
        self.size = worker_count(settings.capacity)
        self.stage = "Loading the libraries"  # of the first start
        self.refusal: str | None = None  # why the first start failed
        self.started = threading.Event()  # or failed to
        self._settings, self._on_ready = settings, on_ready
        self._check: Check | None = None
        self._workers: list[GameWorker] = []  # replaced, never changed
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def start(self, check: Check | None) -> None:
        """With a `check`, which the first worker runs, a failure to start is final."""
        self._check = check
        supervisor.keep_running(self._launch, self._attend, self._stopped)

    def available(self) -> list[GameWorker]:
        """The least busy first."""
        fit = [worker for worker in self._workers if worker.takes_games]
        return sorted(fit, key=lambda worker: worker.load)

    def stop(self) -> None:
        """Returns once each game has reported its end, or has lost its room."""
        self._stopped.set()
        workers = self._workers
        for worker in workers:
            if worker.ready:
                worker.send(WORKER, protocol.Interrupt())
            else:
                worker.helper.kill()
        deadline = time.monotonic() + STOP_SECONDS
        for worker in workers:
            if not worker.gone.wait(max(0.0, deadline - time.monotonic())):
                worker.helper.kill()
                worker.gone.wait(1)

    def _launch(self) -> supervisor.Helper:
        return supervisor.start(ROLE, _serve, self._settings, self._check)

    def _attend(self, helper: supervisor.Helper) -> None:
        worker = GameWorker(helper, self._note_status)
        with self._lock:
            self._workers = [*self._workers, worker]
        worker.start()
        if self._stopped.is_set():
            helper.kill()
        worker.unfit.wait()
        with self._lock:
            self._workers = [each for each in self._workers if not each.gone.is_set()]
            finishing = [each for each in self._workers if each.unfit.is_set() and each.load]
        for oldest in finishing[: -self.size - 1]:  # or an executor that keeps hanging fills memory
            oldest.helper.kill()

    def _note_status(self, worker: GameWorker, status: protocol.Status) -> None:
        match status:
            case protocol.Starting():
                self.stage = status.stage
            case protocol.Unfit() if self._check:
                self.refusal = status.cause
                self._stopped.set()
                self.started.set()
            case protocol.Unfit():
                supervisor.note_incident(ROLE, f"is being replaced: {status.cause}")
            case protocol.Ready():
                worker.ready, self._check = True, None
                if not self.started.is_set():
                    self.started.set()
                    for _ in range(self.size - 1):
                        supervisor.keep_running(self._launch, self._attend, self._stopped)
                self._on_ready()


def _serve(connection: Connection, settings: Settings, check: Check | None) -> None:
    init_logging(settings)
    from webapp.play.workers import host  # brings in torch, which the web process does without

    host.serve(connection, settings, check)
