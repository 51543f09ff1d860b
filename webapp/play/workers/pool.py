"""The game workers, as the web process sees them."""

import gc
import itertools
import logging
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from typing import Protocol

from webapp.core import supervisor
from webapp.core.capacity import worker_count
from webapp.core.cpu_affinity import share_own_core
from webapp.core.settings import Settings
from webapp.play.workers import protocol
from webapp.play.workers.protocol import WORKER
from webapp.web.monitoring import init_logging

log = logging.getLogger(__name__)

ROLE = "game worker"
PING_SECONDS = 0.25
SUSPECT_SECONDS = 1.0  # without a heartbeat, after which it gets no new game and another starts
LOOK_SECONDS = 0.1
LAUNCH_SECONDS = 2.0  # at least, between starts, so that a worker that keeps failing costs little
FIRST_TRIES = 3  # after which a first worker that keeps dying is taken to be broken
MANY_STAGES = 50  # of a start: there is one for each function that is compiled
LOADING_WAIT_SECONDS = 600  # a plug-in's trial may have to sit out a dead service's timeouts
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
    def is_sound(self) -> bool:
        """Silence does not count while it loads: a library can hold Python's lock for long."""
        suspect = self.ready and self.helper.silent_seconds >= SUSPECT_SECONDS
        return not suspect and not self.unfit.is_set()

    def retire(self) -> None:
        """It ends once it has no game."""
        with self._lock:
            self.unfit.set()
            if not self._tenants:
                self.helper.kill()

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
        tenant = self._tenants.get(number)
        if isinstance(report, protocol.Last):
            with self._lock:
                self._tenants.pop(number, None)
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
    """Keeps `size` sound workers.

    Loading takes as long as telling a hang from a pause, so the two overlap: a suspect's successor
    starts at once, and is retired if the suspect answers after all.
    """

    def __init__(self, settings: Settings, on_ready: Callable[[], None]) -> None:
        self.size = worker_count(settings.capacity)
        self.stage = "Loading the libraries"  # of the first start
        self.refusal: str | None = None  # why the first start failed
        self.started = threading.Event()  # or failed to
        self._settings, self._on_ready = settings, on_ready
        self._check: Check | None = None
        self._stages = 0
        self._has_compiled = False
        self._workers: list[GameWorker] = []  # replaced, never changed
        self._stopped = threading.Event()
        self._keeper = threading.Thread(target=self._keep, name="pool", daemon=True)

    def start(self, check: Check | None) -> None:
        """With a `check`, which the first worker runs, a failure to start is final."""
        self._check = check
        self._keeper.start()

    def available(self) -> list[GameWorker]:
        """The least busy first."""
        fit = [worker for worker in self._workers if worker.ready and worker.is_sound]
        return sorted(fit, key=lambda worker: worker.load)

    def stop(self) -> None:
        """Returns once each game has reported its end, or has lost its room."""
        self._stopped.set()
        self._keeper.join()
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

    def _keep(self) -> None:
        launch_at, tries = 0.0, 0
        while not self._stopped.is_set():
            workers = self._workers = [each for each in self._workers if not each.gone.is_set()]
            sound = [each for each in workers if each.is_sound]
            finishing = [each for each in workers if each.unfit.is_set() and each.load]
            # The first starts alone, since it may have to compile the engine for the others.
            lacking = (self.size if self.started.is_set() else 1) - len(sound)
            if lacking < 0:
                min(sound, key=lambda each: (each.ready, each.load)).retire()
            elif lacking and self._check and tries == FIRST_TRIES:
                self._refuse("the game worker keeps failing as it loads, as the log above shows")
            elif lacking and time.monotonic() >= launch_at:
                launch_at, tries = time.monotonic() + LAUNCH_SECONDS, tries + 1
                self._launch(lacking)
            for oldest in finishing[: -self.size - 1]:  # or a hanging executor would fill memory
                oldest.helper.kill()
            self._stopped.wait(LOOK_SECONDS)

    def _launch(self, count: int) -> None:
        urgent = not self._check and not self.available()
        for _ in range(count):
            try:
                helper = supervisor.start(ROLE, _serve, self._settings, self._check, urgent)
                with suppress(ProcessLookupError):
                    share_own_core(helper.pid)  # while it loads: a hung worker may fill the others
                worker = GameWorker(helper, self._note_status)
                worker.start()
            except (OSError, RuntimeError) as error:  # no memory, file or thread to spare, for now
                supervisor.note_incident(ROLE, f"could not be started: {error}")
                return
            self._workers = [*self._workers, worker]

    def _refuse(self, cause: str) -> None:
        self.refusal = self.refusal or cause
        self._stopped.set()
        self.started.set()

    def _note_status(self, worker: GameWorker, status: protocol.Status) -> None:
        match status:
            case protocol.Starting():
                self.stage, self._stages = status.stage, self._stages + 1
                self._has_compiled |= self._stages == MANY_STAGES  # so at most once
            case protocol.Unfit() if self._check:
                self._refuse(status.cause)
            case protocol.Unfit():
                supervisor.note_incident(ROLE, f"is being replaced: {status.cause}")
            case protocol.Ready() if self._check and self._has_compiled:
                self._has_compiled = False
                worker.retire()  # the compiler keeps 600 MB, and the next worker reads its cache
            case protocol.Ready():
                worker.ready, self._check = True, None
                self.started.set()
                self._on_ready()


def _serve(connection: Connection, settings: Settings, check: Check | None, urgent: bool) -> None:
    init_logging(settings)
    gc.disable()  # until it is ready, or compiles: loading makes many objects and little garbage
    from webapp.play.workers import host  # brings in torch, which the web process does without

    # A check may wait for another server.
    with nullcontext() if check else supervisor.working(LOADING_WAIT_SECONDS):
        host.serve(connection, settings, check, urgent)
