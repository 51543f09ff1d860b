"""The fault benchmark: bots take the demo study while its server is harmed at random."""

import random
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil
import requests

from webapp.bench.audit import Cut, audit
from webapp.bench.persistent_bot import PersistentBot
from webapp.bench.server import BenchServer
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.storage.columns import now
from webapp.storage.database import Database

SPEED = 4
GAME_SECONDS = 2.0
RECOVERY_SECONDS = 120  # after which the server counts as broken
FAULTS = (
    "kill_worker",
    "hang_worker",
    "pause_worker",
    "kill_web",
    "pause_web",
    "kill_server",
    "lock_database",
    "drop_sockets",
)
FAILURES = ("lost", "doubled", "harmed_but_scored", "unfinished_bots")


class Volunteers:
    """Keeps some bots in the study: each that finishes is followed by a new one."""

    def __init__(self, url: str, seed: int) -> None:
        self.bots: list[PersistentBot] = []
        self.leaving = threading.Event()
        self._url, self._seed = f"{url}/s/demo", seed

    def run(self, seat: int) -> None:
        number = 0
        while not self.leaving.is_set():
            number += 1
            bot = PersistentBot(self._url, f"{self._seed} {seat} {number}", GAME_SECONDS)
            self.bots.append(bot)
            bot.take_study()

    def finish(self) -> None:
        self.leaving.set()
        for bot in self.bots:
            bot.game_seconds = 0


class Faults:
    """A method for each of FAULTS. It touches only the processes and files of its own server."""

    def __init__(self, server: BenchServer, database: Path, volunteers: Volunteers) -> None:
        self.cuts: list[Cut] = []
        self._server, self._database, self._volunteers = server, database, volunteers

    def kill_worker(self, _share: float) -> None:
        worker = self._worker()
        with self._cutting():
            worker.kill()

    def hang_worker(self, _share: float) -> None:
        """Suspended for good: only the supervisor can end this."""
        worker = self._worker()
        with self._cutting():
            worker.suspend()
        try:
            _wait_until(lambda: not worker.is_running(), "replace a suspended worker")
        finally:
            with suppress(psutil.NoSuchProcess):
                worker.resume()

    def pause_worker(self, share: float) -> None:
        _pause(self._worker(), 3 * share)

    def kill_web(self, _share: float) -> None:
        web = self._server.web_process
        with self._cutting():
            web.kill()

    def pause_web(self, share: float) -> None:
        _pause(self._server.web_process, 6 * share)

    def kill_server(self, _share: float) -> None:
        with self._cutting():
            self._server.kill()
        self._server.start()

    def lock_database(self, share: float) -> None:
        """At times for longer than a writer waits."""
        with closing(sqlite3.connect(self._database, timeout=RECOVERY_SECONDS)) as rival:
            rival.execute("BEGIN IMMEDIATE")
            time.sleep(8 * share)

    def drop_sockets(self, _share: float) -> None:
        for bot in self._volunteers.bots:
            bot.drop_socket()

    def _worker(self) -> psutil.Process:
        """The other child is multiprocessing's resource tracker, which is far smaller."""
        return max(self._server.web_process.children(), key=lambda each: each.memory_info().rss)

    @contextmanager
    def _cutting(self) -> Iterator[None]:
        before = now()
        yield
        time.sleep(0.2)  # for the signal to take effect
        self.cuts.append((before, now()))


def plan(count: int, seed: int) -> list[tuple[str, float, float]]:
    """Each fault, the share of its longest duration, and the seconds of calm before it."""
    chance = random.Random(seed)
    rounds = (chance.sample(FAULTS, len(FAULTS)) for _ in range(0, count, len(FAULTS)))
    kinds = [kind for each in rounds for kind in each]
    timing = random.Random(f"{seed} timing")
    return [(kind, timing.random(), timing.uniform(0.5, 3)) for kind in kinds[:count]]


def measure(count: int, bots: int, seed: int, progress: Callable[[str], None]) -> dict[str, Any]:
    planned = plan(count, seed)
    recoveries: dict[str, float] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        BenchServer(Path(folder), 2 * bots, SPEED) as server,
    ):
        settings, volunteers = Settings(data=Path(folder)), Volunteers(server.url, seed)
        faults = Faults(server, settings.database_file, volunteers)
        with ThreadPoolExecutor(bots) as seats:
            runs = seats.map(volunteers.run, range(bots))
            try:
                for number, (kind, share, calm) in enumerate(planned, 1):
                    time.sleep(calm)
                    began = time.monotonic()
                    getattr(faults, kind)(share)
                    _wait_until(lambda: _is_healthy(server.url), f"recover from {kind}")
                    seconds = round(time.monotonic() - began, 1)
                    recoveries[kind] = max(seconds, recoveries.get(kind, 0))
                    progress(f"{number}/{count} {kind}: healthy again after {seconds} s")
            finally:
                volunteers.finish()
            list(runs)
        with closing(Database(settings.database_url)) as database, database.read() as session:
            found = audit(session, volunteers.bots, faults.cuts)
    return {
        "faults": count,
        "by_kind": dict(Counter(kind for kind, _, _ in planned)),
        "bots": len(volunteers.bots),
        "unfinished_bots": sum(not bot.finished for bot in volunteers.bots),
        **asdict(found),
        "longest_outage_seconds": recoveries,
    }


def _pause(process: psutil.Process, seconds: float) -> None:
    process.suspend()
    try:
        time.sleep(seconds)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.resume()


def _is_healthy(url: str) -> bool:
    try:
        return requests.get(f"{url}/healthz", timeout=10).ok
    except requests.RequestException:
        return False


def _wait_until(condition: Callable[[], bool], aim: str) -> None:
    deadline = time.monotonic() + RECOVERY_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise Refusal(f"the server did not {aim} in {RECOVERY_SECONDS} s")
        time.sleep(0.1)
