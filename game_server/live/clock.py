"""The one thread that steps every room."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

import numpy as np

from game_server.live.inference import Inference, Question
from game_server.live.listening import Hearing, hear, say_goodbye
from game_server.live.protocols import Answer
from game_server.live.room import Room

log = logging.getLogger(__name__)

Action = Callable[[], None]

IDLE_SECONDS = 0.2  # between beats with no room
# With this many rooms, beats are longer: work done in larger batches costs a fifth less.
BUSY_ROOMS, BUSY_BEATS = 100, 2.5
STALL_SECONDS = 0.25  # in `after_beat`, beyond which executors get the time back


class Clock:
    """Rooms belong to this thread. Others reach them only through `post`."""

    def __init__(
        self, inference: Inference, beat_seconds: float = 0.02, after_beat: Action = lambda: None
    ) -> None:
        self._after_beat = after_beat
        self._inference = inference
        self._beat_seconds = beat_seconds
        self._rooms: set[Room] = set()
        self._inbox: SimpleQueue[tuple[Room, tuple[Action, ...]]] = SimpleQueue()
        self._posted = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="clock", daemon=True)
        self._thread.start()

    def add(self, room: Room, *first: Action) -> None:
        """Step this room until it ends."""
        self.post(room, partial(self._rooms.add, room), *first)

    def post(self, room: Room, *actions: Action) -> None:
        """Run these in the room's next turn, after all earlier ones, unless it has ended."""
        self._inbox.put((room, actions))
        self._posted.set()

    def stop(self) -> None:
        """Carry out what was posted, interrupt every game, and end the thread."""
        self._stopping = True
        self._posted.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopping:
            began = time.monotonic()
            beat = self._beat_seconds * (BUSY_BEATS if len(self._rooms) >= BUSY_ROOMS else 1)
            self._turn_rooms(due_by=began)
            self._report()
            if self._inference.are_quick_due(began + beat / 2):  # at the nearest beat
                self._turn_rooms()  # a command that has just come need not wait for the next batch
                self._inference.decide_quick(began)
                self._turn_rooms()
                self._report()
            time.sleep(max(0.0, began + beat - time.monotonic()))
            if not self._rooms and not self._stopping:
                self._posted.wait(IDLE_SECONDS)
        self._turn_rooms()
        for room in list(self._rooms):
            self._turn(room, [partial(room.end, None, None)])
        self._after_beat()

    def _report(self) -> None:
        paused_at = time.monotonic()
        self._after_beat()
        if (paused := time.monotonic() - paused_at) > STALL_SECONDS:
            for room in self._rooms:
                room.excuse(paused)

    def _turn_rooms(self, due_by: float | None = None) -> None:
        """Those for which something was posted, and those that are due."""
        self._posted.clear()
        actions: defaultdict[Room, list[Action]] = defaultdict(list)
        for _ in range(self._inbox.qsize()):
            room, posted = self._inbox.get()
            actions[room] += posted
        for room, own in actions.items():
            self._turn(room, own)
        if due_by is not None:
            for room in [room for room in self._rooms if room.wake_at <= due_by]:
                self._turn(room, [])

    def _turn(self, room: Room, actions: list[Action]) -> None:
        if room.ended:
            return
        try:
            room.catch_up(time.monotonic())
            for action in actions:
                if not room.ended:
                    action()
            if question := room.settle():
                self._inference.ask(question, partial(self._reply, room, question))
            if hearing := room.take_hearing():
                hear(hearing, partial(self._heard, room, hearing))
        except Exception:
            log.exception("A game failed and is interrupted")
            try:
                room.end(None, None)
            except Exception:
                log.exception("The failed game has no last frame")
        if room.ended:
            self._rooms.discard(room)
            if room.listener:
                say_goodbye(room.listener, room.outcome)

    def _heard(self, room: Room, hearing: Hearing, answer: Answer) -> None:
        self.post(room, partial(room.heard, hearing, answer))

    def _reply(self, room: Room, question: Question, order: np.void | None) -> None:
        self.post(room, partial(room.answer, question, order))
