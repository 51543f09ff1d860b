"""The fault benchmark: bots take the demo study while its server is harmed at random."""

import random
import sqlite3
import statistics
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil
import requests

from webapp.bench.audit import Cut, audit
from webapp.bench.persistent_bot import PersistentBot
from webapp.bench.server import BenchServer
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.play.client import GameClient, PlayError, new_session, start_free_game
from webapp.storage.columns import now
from webapp.storage.database import Database

T = TypeVar("T")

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
        self._hung: list[psutil.Process] = []
        self._server, self._database, self._volunteers = server, database, volunteers

    def kill_worker(self, _share: float) -> None:
        workers = self._workers()
        with self._cutting():
            _signal(workers, psutil.Process.kill)

    def hang_worker(self, _share: float) -> None:
        """Suspended for good: only the supervisor can end this."""
        self._hung = self._workers()
        with self._cutting():
            _signal(self._hung, psutil.Process.suspend)
            time.sleep(0.5)  # unlike a kill, this stops no thread until one has had the CPU

    def pause_worker(self, share: float) -> None:
        _pause(self._workers(), 3 * share)

    def kill_web(self, _share: float) -> None:
        web = self._server.web_process
        with self._cutting():
            web.kill()

    def pause_web(self, share: float) -> None:
        _pause([self._server.web_process], 6 * share)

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

    def none_hangs(self) -> bool:
        return not any(each.is_running() for each in self._hung)

    def _workers(self) -> list[psutil.Process]:
        """All of them, so that the audit knows which games were hit."""
        found = []
        for child in self._server.web_process.children():
            with suppress(psutil.NoSuchProcess):
                if "--multiprocessing-fork" in child.cmdline():  # not the resource tracker
                    found.append(child)
        if not found:
            raise Refusal("the server has no game worker to harm")
        return found

    @contextmanager
    def _cutting(self) -> Iterator[None]:
        """Kept short: the server learns of a kill, and could wrongly score a game, within 0.1 s."""
        before = now()
        yield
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
    outages: defaultdict[str, list[float]] = defaultdict(list)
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
                    played_at = _wait_until(lambda: _play(server.url), f"play after {kind}")
                    outages[kind].append(seconds := played_at - began)
                    _wait_until(lambda: _is_healthy(server.url), f"say it is well after {kind}")
                    _wait_until(faults.none_hangs, "end a suspended worker")
                    progress(f"{number}/{count} {kind}: a new game played after {seconds:.1f} s")
            finally:
                volunteers.finish()
            list(runs)
        with closing(Database(settings.database_url)) as database, database.read() as session:
            found = audit(session, volunteers.bots, faults.cuts)
    failures: dict[str, list[str]] = {name: getattr(found, name) for name in FAILURES}
    for name, lines in failures.items():
        for line in lines:
            progress(f"{name}: {line}")
    return {
        "faults": count,
        "by_kind": dict(Counter(kind for kind, _, _ in planned)),
        "bots": len(volunteers.bots),
        "games": found.games,
        "interrupted": found.interrupted,
        "acknowledged": found.acknowledged,
        **{name: len(lines) for name, lines in failures.items()},
        "seconds_until_playable": {
            kind: {"median": round(statistics.median(each), 1), "longest": round(max(each), 1)}
            for kind, each in outages.items()
        },
    }


def _signal(processes: list[psutil.Process], action: Callable[[psutil.Process], None]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            action(process)


def _pause(processes: list[psutil.Process], seconds: float) -> None:
    _signal(processes, psutil.Process.suspend)
    try:
        time.sleep(seconds)
    finally:
        _signal(processes, psutil.Process.resume)


def _play(url: str) -> float | None:
    """As a newcomer. Returns when the first command had been saved and had its decision."""
    with suppress(requests.RequestException, PlayError), new_session() as session:
        game_id = start_free_game(url, session, opponent="idle", pace="realtime")
        with GameClient(url, session, game_id) as game:
            game.command("build a barrack")
            game.wait_until(lambda: game.state["decided"] or game.result)
            played_at = time.monotonic()
            return played_at if game.resign()["outcome"] else None
    return None


def _is_healthy(url: str) -> bool:
    try:
        return requests.get(f"{url}/healthz", timeout=10).ok
    except requests.RequestException:
        return False


def _wait_until(condition: Callable[[], T | None], aim: str) -> T:
    deadline = time.monotonic() + RECOVERY_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise Refusal(f"the server did not {aim} in {RECOVERY_SECONDS} s")
        time.sleep(0.1)
    return value
