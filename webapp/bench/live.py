"""The live benchmark: a server in a process of its own, and a crowd of players in this one."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
from sqlalchemy import Row, select

from webapp.bench.crowd import Crowd
from webapp.bench.server import BenchServer
from webapp.core.settings import Settings
from webapp.storage.database import Database
from webapp.storage.models import Game
from webapp.storage.states import GameStatus

ARRIVAL_SECONDS = 0.05  # between players


@dataclass(frozen=True)
class Report:
    games: int
    seconds: int
    commands: int
    command_p50_ms: float | None  # from sending to the first frame after the command's decision
    command_p95_ms: float | None
    frames_per_second: float  # that a player got; an overloaded server sends fewer than five
    clock_ratio: float | None  # of the worst game
    late_decisions: int
    errors: int  # refusals, lost connections and interrupted games
    server_cpu_percent: float  # of one core
    web_cpu_percent: float  # the web process's part of that
    server_mb_halfway: int  # resident, with pages that its processes share counted in each
    server_mb: int
    stolen_percent: float | None = None  # of a virtual machine's CPU time, by its host; Linux only


def measure(
    games: int, seconds: int, progress: Callable[[str], None], checkout: Path | None = None
) -> Report:
    with (
        tempfile.TemporaryDirectory() as folder,
        BenchServer(Path(folder), games, checkout=checkout) as server,
    ):
        progress(f"Seating {games} players, then playing for {seconds} s")
        crowd = Crowd(server.url, progress)
        for index in range(games):
            crowd.add(index)
            time.sleep(ARRIVAL_SECONDS)
        processes = [server.web_process, *server.web_process.children()]
        for process in processes:
            process.cpu_percent()
        psutil.cpu_times_percent()
        megabytes, frames_before, began = [], crowd.frames, time.monotonic()
        for _half in range(2):
            time.sleep(seconds / 2)
            megabytes.append(sum(each.memory_info().rss for each in processes) // 10**6)
        cpu_percents = [each.cpu_percent() for each in processes]
        frame_rate = (crowd.frames - frames_before) / (time.monotonic() - began) / games
        stolen_percent = getattr(psutil.cpu_times_percent(), "steal", None)
        crowd.leave()
        rows = _game_rows(Path(folder))
    p50, p95 = (
        round(1000 * float(np.percentile(crowd.latencies, share)), 1) if crowd.latencies else None
        for share in (50, 95)
    )
    ratios = [round(row.clock_ratio, 4) for row in rows if row.clock_ratio is not None]
    return Report(
        games=games,
        seconds=seconds,
        commands=len(crowd.latencies),
        command_p50_ms=p50,
        command_p95_ms=p95,
        frames_per_second=round(frame_rate, 2),
        clock_ratio=min(ratios, default=None),
        late_decisions=sum(row.late_decisions for row in rows),
        errors=len(crowd.errors) + sum(row.status == GameStatus.INTERRUPTED for row in rows),
        server_cpu_percent=round(sum(cpu_percents), 1),
        web_cpu_percent=cpu_percents[0],
        server_mb_halfway=megabytes[0],
        server_mb=megabytes[1],
        stolen_percent=stolen_percent,
    )


def _game_rows(data: Path) -> list[Row[GameStatus, float | None, int]]:
    """Only columns that every version has."""
    database = Database(Settings(data=data).database_url)
    with database.read() as session:
        rows = list(session.execute(select(Game.status, Game.clock_ratio, Game.late_decisions)))
    database.close()
    return rows
