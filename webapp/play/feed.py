"""What goes out to a game's player: the saved log, and only the newest state."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any

log = logging.getLogger(__name__)

Entry = dict[str, Any]  # one line of a game's log; see docs/live.md

ACK_EVERY = 8  # updates; an answer costs twice as much as an update
MAX_UNACKNOWLEDGED = 16


class Sender:
    """The thread that emits. An emit can run a disconnect handler, so no lock is held for it."""

    def __init__(self, emit: Callable[..., None]) -> None:
        self.emit = emit
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="sender", daemon=True)
        self._thread.start()

    def later(self, job: Callable[[], None]) -> None:
        self._jobs.put(job)

    def stop(self) -> None:
        self._jobs.put(None)
        self._thread.join()

    def _run(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except Exception:
                log.exception("An update could not be sent")


class Feed:
    """Sends updates to one socket at a time, and stops while that socket does not answer."""

    def __init__(
        self, sender: Sender, entries: list[Entry], on_presence: Callable[[bool], None]
    ) -> None:
        self.sid: str | None = None
        self._sender = sender
        self._entries = entries
        # Called under the lock, which keeps its calls in order.
        self._on_presence = on_presence
        self._lock = threading.Lock()
        self._state: dict[str, Any] = {}
        self._entries_sent = self._sent = self._acknowledged = 0
        self._unsent = self._scheduled = False

    def attach(self, sid: str | None) -> None:
        """Start again from the log's first entry for this socket, or with None send nothing."""
        with self._lock:
            if sid is not None and self.sid not in (None, sid):
                self._sender.later(partial(self._sender.emit, "replaced", to=self.sid))
            if sid != self.sid:
                self._sent = self._acknowledged = 0
            self.sid, self._entries_sent = sid, 0
            self._on_presence(self._listening)
            if self._state:
                self._schedule()

    def show(self, state: dict[str, Any]) -> None:
        """Replace the state. One that was not sent yet never is."""
        with self._lock:
            self._state = state
            self._schedule()

    def append(self, entry: Entry) -> None:
        with self._lock:
            self._entries.append(entry)
            # A running game's next frame is at most 0.2 s away, and nobody waits on an order.
            if entry.get("kind") != "order" or self._state.get("holds") != []:
                self._schedule()

    def refuse(self, code: str, words: str, client_id: str | None = None) -> None:
        """Send a refusal that comes too late to answer the message itself."""
        if sid := self.sid:
            refusal = {"id": client_id, "code": code, "message": words}
            self._sender.later(partial(self._sender.emit, "refused", refusal, to=sid))

    @property
    def _listening(self) -> bool:
        return self.sid is not None and self._sent - self._acknowledged < MAX_UNACKNOWLEDGED

    def _schedule(self) -> None:
        self._unsent = True
        if self._listening and not self._scheduled:
            self._scheduled = True
            self._sender.later(self._send)

    def _send(self) -> None:
        with self._lock:
            self._scheduled = False
            if not self._listening:
                return
            first = self._entries_sent
            update = {**self._state, "first": first, "entries": self._entries[first:]}
            self._entries_sent, self._unsent = len(self._entries), False
            self._sent += 1
            sid, number = self.sid, self._sent
            if not self._listening:
                self._on_presence(False)
        callback = None if number % ACK_EVERY else partial(self._acknowledge, sid, number)
        self._sender.emit("update", update, to=sid, callback=callback)

    def _acknowledge(self, sid: str | None, number: int, *_: object) -> None:
        with self._lock:
            if sid != self.sid:
                return
            was_listening = self._listening
            self._acknowledged = max(self._acknowledged, number)
            if self._listening and not was_listening:
                self._on_presence(True)
            if self._unsent:
                self._schedule()
