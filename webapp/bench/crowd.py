"""Bots that keep real-time games going, and time their commands.

One thread reads every socket. A thread for each would take much of the CPU that is being measured.
"""

import random
import selectors
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

import requests

from webapp.play.client import GameClient, PlayError, start_free_game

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
PAUSE_SECONDS = (4.0, 6.0)  # from a command's decision to the next command
LOOK_SECONDS = 0.01  # between looks at the sockets, which the latencies include


class _Seat:
    """One player in one game."""

    def __init__(self, index: int, chance: random.Random, client: GameClient) -> None:
        self.index, self.chance, self.client = index, chance, client
        self.due_at = 0.0  # for its next message, or for the answer to its last
        self._commands = 0
        self._sent_at: float | None = None  # while it waits for an answer
        self._resigned = False
        # Kept, since a lost connection forgets it.
        self.file: int = client.socket.fileno()  # type: ignore[no-untyped-call]

    def speak(self, leaving: bool) -> None:
        if self._sent_at is not None:
            raise PlayError("timeout", f"no answer from the server in {self.client.timeout:g} s")
        self._sent_at = time.monotonic()
        self.due_at = self._sent_at + self.client.timeout
        if leaving:
            self._resigned = True
            self.client.send("resign")
        else:
            self._commands += 1
            text = self.chance.choice(COMMANDS)
            self.client.send("command", {"id": str(self._commands), "text": text})

    def listen(self) -> float | None:
        """Read one message. Returns the command's latency, if this showed its decision."""
        client = self.client
        client.receive(client.timeout)
        for refusal in client.refusals:
            if refusal["code"] != "over":  # the game may end while a command is on its way
                raise PlayError(refusal["code"], refusal["message"])
        if self._sent_at is None or self._resigned or client.state["decided"] < self._commands:
            return None
        now, sent_at, self._sent_at = time.monotonic(), self._sent_at, None
        self.due_at = now + self.chance.uniform(*PAUSE_SECONDS)
        return now - sent_at


class Crowd:
    def __init__(self, url: str, progress: Callable[[str], None]) -> None:
        self.latencies: list[float] = []  # seconds
        self.errors: list[str] = []
        self.frames = 0  # received, not counting repeats
        self._url, self._progress = url, progress
        self._leaving = threading.Event()
        self._present: set[int] = set()
        self._arrivals: SimpleQueue[_Seat] = SimpleQueue()
        self._seats: set[_Seat] = set()
        self._sockets = selectors.DefaultSelector()
        self._thread = threading.Thread(target=self._run, name="crowd", daemon=True)
        self._thread.start()

    def add(self, index: int) -> None:
        """A player who starts another game whenever one ends."""
        self._present.add(index)
        self._start_game(index, random.Random(index))

    def leave(self) -> None:
        """Each player resigns in place of their next command. Returns when all have."""
        self._leaving.set()
        self._thread.join()
        self._sockets.close()

    def _start_game(self, index: int, chance: random.Random, pause: float = 0) -> None:
        def run() -> None:
            if self._leaving.wait(pause):
                self._present.discard(index)
                return
            choices = {"executor": EXECUTORS[index % len(EXECUTORS)], "opponent": "medium:random"}
            try:
                with requests.Session() as session:
                    game_id = start_free_game(self._url, session, pace="realtime", **choices)
                client = GameClient(self._url, session, game_id).__enter__()  # see `_unseat`
                self._arrivals.put(_Seat(index, chance, client))
            except Exception as error:
                self._fail(index, chance, error)

        threading.Thread(target=run, name="newcomer", daemon=True).start()

    def _fail(self, index: int, chance: random.Random, error: Exception) -> None:
        self.errors.append(str(error))
        self._progress(f"Player {index}: {error}")
        self._start_game(index, chance, pause=1)

    def _run(self) -> None:
        while self._present or not self._leaving.is_set():
            time.sleep(LOOK_SECONDS)
            for _ in range(self._arrivals.qsize()):
                self._seats.add(seat := self._arrivals.get())
                self._sockets.register(seat.file, selectors.EVENT_READ, seat)
            for key, _ in self._sockets.select(0) if self._seats else ():
                self._attend(key.data, self._listen)
            now = time.monotonic()
            for seat in [seat for seat in self._seats if seat.due_at <= now]:
                self._attend(seat, lambda seat: seat.speak(self._leaving.is_set()))

    def _listen(self, seat: _Seat) -> None:
        shown = seat.client.state["frame"]
        if (latency := seat.listen()) is not None:
            self.latencies.append(latency)
        self.frames += seat.client.state["frame"] != shown

    def _attend(self, seat: _Seat, act: Callable[[_Seat], None]) -> None:
        try:
            act(seat)
        except Exception as error:
            self._unseat(seat)
            self._fail(seat.index, seat.chance, error)
        else:
            if seat.client.result:
                self._unseat(seat)
                self._start_game(seat.index, seat.chance)

    def _unseat(self, seat: _Seat) -> None:
        self._seats.discard(seat)
        self._sockets.unregister(seat.file)
        seat.client.close()
