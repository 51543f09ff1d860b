"""A game worker's process: rooms, the engine, the networks, and the encoding of frames."""

import gc
import itertools
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

from numba.core import event

from agent.policy.errors import ExecutorError
from agent.policy.executor import NeuralExecutor, decide_together
from game_server.live.clock import Clock
from game_server.live.inference import Inference, Quick
from game_server.live.measures import Measures
from game_server.live.protocols import Executor
from webapp.core import supervisor
from webapp.core.cpu_affinity import move_to_spare_cores
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.games.registry import DEFAULT_GAME, GAME_SPECS
from webapp.play.setup import Setups
from webapp.play.workers import protocol
from webapp.play.workers.hosted_game import HostedGame
from webapp.play.workers.opener import Opener
from webapp.play.workers.protocol import WORKER
from webapp.storage.models import Game

log = logging.getLogger(__name__)

BEAT_SECONDS = 0.02
BATCH_SECONDS = 0.1  # a call to a network takes about 4 ms for one game and 6 ms for fifty
BEAT_CPU_SECONDS = 6  # a beat that takes this long never ends
SILENCE_SECONDS = 2  # from the web process, after which no player can see or steer their game


def serve(
    connection: Connection, settings: Settings, check: Callable[[], None] | None, urgent: bool
) -> None:
    """`check` runs once the executors are loaded, and may refuse the start.

    If it is `urgent`, nobody can play meanwhile, so only the default game is loaded beforehand.
    """

    def say(status: protocol.Status) -> None:
        connection.send([(WORKER, status)])

    def note_compiling() -> None:
        gc.enable()
        say(protocol.Starting(f"Compiling the game engine: function {next(compiled)}"))

    compiled = itertools.count(1)
    try:
        say(protocol.Starting("Loading the executors"))
        with event.install_listener("numba:compile", _OnCompile(note_compiling)):
            setups = Setups(settings)
            for spec in [DEFAULT_GAME] if urgent else GAME_SPECS.values():
                try:
                    setups.warm_up(spec)
                except ExecutorError as error:
                    if check:
                        raise
                    log.error("An executor cannot play: %s", error)  # the others still can
            if check:
                check()
    except Exception as error:
        if not isinstance(error, Refusal | ExecutorError):
            log.exception("A game worker failed as it started")
        say(protocol.Unfit(str(error) or type(error).__name__))
        return
    gc.freeze()  # a full collection would otherwise walk all of torch and Numba while games wait
    gc.enable()
    move_to_spare_cores(0)
    # What no warm-up reached is compiled in some game's turn, which is slow but no hang.
    allow_for_it = _OnCompile(partial(supervisor.beat, supervisor.BUSY_CPU_SECONDS))
    event.register("numba:compile", allow_for_it)  # type: ignore[no-untyped-call]
    say(protocol.Ready())
    Host(connection, settings, setups).run()


def _shared_layers(executor: Executor) -> Hashable | None:
    return (executor.reader, executor.gate) if isinstance(executor, NeuralExecutor) else None


class _OnCompile(event.Listener):
    """Numba tells it only of functions that are not in the cache."""

    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action

    def on_start(self, _event: object) -> None:
        self._action()

    def on_end(self, _event: object) -> None:
        pass


class Host:
    """The main thread reads requests, another opens rooms, and the clock thread does the rest."""

    def __init__(self, connection: Connection, settings: Settings, setups: Setups) -> None:
        self._connection, self._setups = connection, setups
        self._lock = threading.Lock()
        self._games: dict[int, HostedGame] = {}
        self._opening: dict[int, list[protocol.Request]] = {}  # what came for each meanwhile
        self._opener = Opener()
        self._reports: deque[tuple[int, protocol.Report | protocol.Status]] = deque()
        self._heard_at = time.monotonic()
        self._stopping = self._unfit = False
        hurry = max(1.0, settings.speed)
        self._inference = Inference(BATCH_SECONDS / hurry, Quick(_shared_layers, decide_together))
        self._clock = Clock(self._inference, max(0.002, BEAT_SECONDS / hurry), self._after_beat)

    def run(self) -> None:
        while not self._stopping:
            requests = self._connection.recv()
            self._heard_at = time.monotonic()
            for number, request in requests:
                self._take(number, request)
        self._opener.stop()
        self._clock.stop()

    def _take(self, number: int, request: protocol.Request) -> None:
        with self._lock:
            if number == WORKER:
                self._stopping = True
            elif isinstance(request, protocol.Open):
                self._opening[number] = []
                self._opener.submit(partial(self._open, number, request))
            elif number in self._opening:
                self._opening[number].append(request)
            elif game := self._games.get(number):
                self._clock.post(game.room, partial(game.act, request))

    def _open(self, number: int, request: protocol.Open) -> None:
        try:
            row = Game(**request.row)
            setup = self._setups.prepare(row, request.study_hashes)
            game = HostedGame(row, setup, partial(self._tell, number))
        except Exception:
            log.exception("Game %s cannot start", request.row["id"])
            self._tell(number, protocol.Broken())
            return
        with self._lock:
            if number not in self._opening:  # it took so long that it was given up
                return
            self._games[number] = game
            early = [partial(game.act, each) for each in self._opening.pop(number)]
            self._clock.add(game.room, game.opening, *early)

    def _tell(self, number: int, report: protocol.Report) -> None:
        if isinstance(report, protocol.Last):
            with self._lock:
                self._games.pop(number, None)
                self._opening.pop(number, None)
        self._reports.append((number, report))

    def _after_beat(self) -> None:
        supervisor.beat(BEAT_CPU_SECONDS)
        if self._inference.hangs():
            self._give_up("an executor hangs")
        if self._opener.hangs():
            self._give_up("a game does not open")
            with self._lock:
                waiting, self._opening = self._opening, {}
            self._reports.extend((number, protocol.End(None, Measures())) for number in waiting)
        if self._reports:
            with suppress(OSError):  # the web process is gone, and this one is about to go
                self._connection.send([self._reports.popleft() for _ in range(len(self._reports))])
        while time.monotonic() - self._heard_at > SILENCE_SECONDS and not self._stopping:
            time.sleep(BEAT_SECONDS)
            supervisor.beat(BEAT_CPU_SECONDS)

    def _give_up(self, cause: str) -> None:
        if not self._unfit:
            self._unfit = True
            self._reports.append((WORKER, protocol.Unfit(cause)))
