"""The live benchmark: a server in a process of its own, and a thread here for each player."""

import random
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import requests
from sqlalchemy import Row, select

from webapp.bench.server import BenchServer
from webapp.core.settings import Settings
from webapp.play.client import GameClient, PlayError, start_free_game
from webapp.storage.database import Database
from webapp.storage.models import Game
from webapp.storage.states import GameStatus

EXECUTORS = ("red", "switch", "joint", "rl")  # those of the demo study
COMMANDS = (
    "send all peasants to mine",
    "build 2 peasants",
    "build a barrack",
    "train 3 spearmen",
    "build a workshop",
    "make dragons",
    "scout the map",
    "defend",
    "attack",
)
PAUSE_SECONDS = (4.0, 6.0)  # between one player's commands
ARRIVAL_SECONDS = 0.05  # between players


@dataclass(frozen=True)
class Report:
    games: int
    seconds: int
    commands: int
    command_p50_ms: float | None  # from sending to the first frame after the command's decision
    command_p95_ms: float | None
    clock_ratio: float | None  # of the worst game
    late_decisions: int
    errors: int  # refusals, lost connections and interrupted games
    server_cpu_percent: float  # of one core
    web_cpu_percent: float  # the web process's part of that
    server_mb_halfway: int  # resident, with pages that its processes share counted in each
    server_mb: int
    stolen_percent: float | None = None  # of a virtual machine's CPU time, by its host; Linux only


class Crowd:
    def __init__(self, url: str, progress: Callable[[str], None]) -> None:
        self.latencies: list[float] = []  # seconds
        self.errors: list[str] = []
        self.leaving = threading.Event()
        self._url = url
        self._progress = progress

    def play(self, index: int) -> None:
        """Keep one game running, starting another whenever it ends."""
        chance = random.Random(index)
        choices = {"executor": EXECUTORS[index % len(EXECUTORS)], "opponent": "medium:random"}
        while not self.leaving.is_set():
            try:
                with requests.Session() as session:
                    game_id = start_free_game(self._url, session, pace="realtime", **choices)
                with GameClient(self._url, session, game_id) as client:
                    self._play_one(client, chance)
            except (PlayError, requests.RequestException) as error:
                self.errors.append(str(error))
                self._progress(f"Player {index}: {error}")
                self.leaving.wait(1)

    def _play_one(self, client: GameClient, chance: random.Random) -> None:
        number = 0
        while not (client.result or self.leaving.is_set()):
            number += 1
            self._time_command(client, number, chance.choice(COMMANDS))
            client.wait(chance.uniform(*PAUSE_SECONDS))
        client.resign()

    def _time_command(self, client: GameClient, number: int, text: str) -> None:
        sent = time.monotonic()
        try:
            client.request(
                "command",
                {"id": str(number), "text": text},
                lambda: client.state["decided"] >= number or client.result,
            )
        except PlayError as error:
            if error.code != "over":  # the game may end while the command is on its way
                raise
        if client.state["decided"] >= number:
            self.latencies.append(time.monotonic() - sent)


def measure(
    games: int, seconds: int, progress: Callable[[str], None], checkout: Path | None = None
) -> Report:
    with (
        tempfile.TemporaryDirectory() as folder,
        BenchServer(Path(folder), games, checkout=checkout) as server,
    ):
        progress(f"Seating {games} players, then playing for {seconds} s")
        crowd = Crowd(server.url, progress)
        players = [
            threading.Thread(target=crowd.play, args=(index,), daemon=True)
            for index in range(games)
        ]
        for player in players:
            player.start()
            time.sleep(ARRIVAL_SECONDS)
        processes = [server.web_process, *server.web_process.children()]
        for process in processes:
            process.cpu_percent()
        psutil.cpu_times_percent()
        megabytes = []
        for _half in range(2):
            time.sleep(seconds / 2)
            megabytes.append(sum(each.memory_info().rss for each in processes) // 10**6)
        cpu_percents = [each.cpu_percent() for each in processes]
        stolen_percent = getattr(psutil.cpu_times_percent(), "steal", None)
        crowd.leaving.set()
        for player in players:
            player.join()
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
