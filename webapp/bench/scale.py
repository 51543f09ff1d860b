"""The scale benchmark: a large made-up study, browsed and downloaded while games are played."""

import html
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import psutil
import requests
from sqlalchemy import func, select

from webapp.admin.accounts import add_account
from webapp.bench.crowd import Crowd
from webapp.bench.population import populate
from webapp.bench.server import BenchServer
from webapp.core.settings import Settings
from webapp.play.client import new_session
from webapp.storage.columns import now
from webapp.storage.database import Database
from webapp.storage.models import Command, Game, Order, Participant, Vote
from webapp.storage.schema import open_data_folder
from webapp.study.catalogue import create_demo, require_study

T = TypeVar("T")

STUDY = "/admin/studies/demo"
VISITS = 3  # to each page
SETTLE_SECONDS = 3  # for players to be seated
QUIET_SECONDS = 20


@dataclass(frozen=True)
class LiveGames:
    clock_ratio: float  # of the worst game
    command_p95_ms: float
    errors: int


@dataclass(frozen=True)
class PageTimes:
    answer_seconds: float  # the slowest response
    complete_seconds: float  # the slowest wait until it showed the latest data


@dataclass(frozen=True)
class Download:
    seconds: float
    first_byte_seconds: float
    size_mb: float
    extra_private_mb: int  # the peak, over the server and its child processes
    extra_resident_mb: int  # counts shared libraries again in each process


@dataclass(frozen=True)
class Report:
    rows: dict[str, int]
    download: Download  # the first, which also plays each executor's games with no command
    download_again: Download
    pages: dict[str, PageTimes]
    live: dict[str, LiveGames]  # by what the researcher was doing


def measure(
    participants: int, commands: int, games: int, progress: Callable[[str], None]
) -> Report:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data=Path(folder))
        settings.make_data_folder()
        with closing(open_data_folder(settings)) as database:
            progress(f"Making up {participants} participants")
            create_demo(database, settings)
            with database.write() as session:
                populate(session, require_study(session, "demo"), participants, commands)
                password = add_account(session, "bench", "benchmark")
                rows = {
                    model.__tablename__: session.scalars(
                        select(func.count()).select_from(model)
                    ).one()
                    for model in (Participant, Game, Command, Vote, Order)
                }
                person = session.scalars(select(Participant.id).limit(1)).one()
            database.scrub()
            with BenchServer(settings.data, 2 * games) as started:
                url, server = started.url, started.web_process
                researcher = _Researcher(url, password)
                live = {}

                def beside_games(name: str, work: Callable[[], T]) -> T:
                    progress(f"{games} live games, with the researcher {name}")
                    done, live[name] = _with_live_games(url, database, games, progress, work)
                    return done

                beside_games("idle", lambda: time.sleep(QUIET_SECONDS))
                download = beside_games("downloading", lambda: researcher.download(server))
                again = researcher.download(server)
                pages = beside_games("browsing", lambda: researcher.browse(person))
    return Report(rows, download, again, pages, live)


def _with_live_games(
    url: str, database: Database, games: int, progress: Callable[[str], None], work: Callable[[], T]
) -> tuple[T, LiveGames]:
    began, crowd = now(), Crowd(url, progress)
    try:
        for index in range(games):
            crowd.add(index)
        time.sleep(SETTLE_SECONDS)
        seated = len(crowd.latencies)
        done = work()
    finally:
        crowd.leave()
    with database.read() as session:
        own = (Game.participant_id.is_(None), Game.created_at >= began)
        worst = session.scalar(select(func.min(Game.clock_ratio)).where(*own)) or 0
    p95 = float(np.percentile(crowd.latencies[seated:] or crowd.latencies, 95))
    return done, LiveGames(round(worst, 4), round(1000 * p95, 1), len(crowd.errors))


class _Researcher:
    def __init__(self, url: str, password: str) -> None:
        self._url, self._http = url, new_session()
        (token,) = re.findall(r'name="csrf_token" value="(.+?)"', self._get("/admin/login").text)
        form = {"name": "bench", "password": password, "csrf_token": token}
        self._http.post(f"{url}/admin/login", form, allow_redirects=False).raise_for_status()

    def _get(self, path: str, stream: bool = False) -> requests.Response:
        response = self._http.get(self._url + path, stream=stream)
        response.raise_for_status()
        return response

    def download(self, server: psutil.Process) -> Download:
        began, size, first_byte = time.monotonic(), 0, 0.0
        with _extra_memory(server) as peak:
            for piece in self._get(f"{STUDY}/report.zip", stream=True).iter_content(None):
                first_byte = first_byte or time.monotonic() - began
                size += len(piece)
        seconds = round(time.monotonic() - began, 1)
        return Download(seconds, round(first_byte, 1), round(size / 1e6, 1), *peak)

    def browse(self, person: str) -> dict[str, PageTimes]:
        paths = {
            "studies": "/admin",
            "log": "/admin/log",
            "design": f"{STUDY}/design",
            "recruit": f"{STUDY}/recruit",
            "watch": STUDY,
            "participants": f"{STUDY}/participants",
            "participant": f"{STUDY}/participants/{person}",
            "results": f"{STUDY}/results",
            # As the form on the commands page sends it, a search shares that page's snapshot.
            "commands": f"{STUDY}/commands",
            "search": f"{STUDY}/commands?q=build&since={time.time()}",
        }
        visits = {name: [self._visit(path) for _ in range(VISITS)] for name, path in paths.items()}
        return {
            name: PageTimes(*np.max(times, axis=0).round(2).tolist())
            for name, times in visits.items()
        }

    def _visit(self, path: str) -> tuple[float, float]:
        """Follow a page until it is up to date, as its script does."""
        began, slowest = time.monotonic(), 0.0
        while True:
            asked = time.monotonic()
            page = self._get(path).text
            slowest = max(slowest, time.monotonic() - asked)
            if not (unfinished := re.search(r'data-next="([^"]+)"', page)):
                return slowest, time.monotonic() - began
            path = html.unescape(unfinished[1])
            time.sleep(0.4)


@contextmanager
def _extra_memory(server: psutil.Process) -> Iterator[list[int]]:
    """Yields the growth in private and in resident megabytes, kept at its peak."""

    def megabytes() -> list[int]:
        sizes = []
        for process in (server, *server.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                sizes.append(process.memory_full_info())
        return [sum(size.uss for size in sizes) // 10**6, sum(size.rss for size in sizes) // 10**6]

    before, peak, over = megabytes(), [0, 0], threading.Event()

    def watch() -> None:
        while not over.wait(0.25):
            peak[:] = np.maximum(peak, np.subtract(megabytes(), before)).tolist()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        over.set()
        watcher.join()
