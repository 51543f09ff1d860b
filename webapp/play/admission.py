"""Who may open a socket.

A WebSocket holds a thread for life, so there are only so many. When all are taken, the oldest that
has no game makes way for the newcomer.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from socketio import Server

from webapp.core.capacity import switch_seconds
from webapp.play.line import Line
from webapp.play.outbox import current_line
from webapp.web import metrics

JOIN_SECONDS = 2.0  # that a new socket has for joining a game, before it can lose its place

_GUEST = "play.guest"
_SOCKET_KEYS = ("gunicorn.socket", "werkzeug.socket")


@dataclass(eq=False)
class _Guest:
    websocket: Line | None  # None for long polling
    opened_at: float = field(default_factory=time.monotonic)


def _put_line_in(environ: WSGIEnvironment, query: dict[str, list[str]]) -> Line | None:
    """In place of the socket, if the request is for a WebSocket. Raises ValueError."""
    if environ.get("HTTP_UPGRADE", "").lower() != "websocket":
        return None
    wishes = [each.strip() for each in environ.get("HTTP_CONNECTION", "").lower().split(",")]
    if "upgrade" not in wishes or query.get("transport") != ["websocket"]:
        raise ValueError("Engine.IO would answer it as a poll")
    (key,) = environ.keys() & _SOCKET_KEYS
    line = environ[key] = Line(environ[key], environ.get("HTTP_SEC_WEBSOCKET_EXTENSIONS", ""))
    return line


def _refuse(start_response: StartResponse, status: str, words: str) -> list[bytes]:
    start_response(status, [("Content-Type", "text/plain")])
    return [f"{words}\n".encode()]


class Admission:
    """WSGI middleware. `is_playing` takes a Socket.IO id."""

    def __init__(
        self, app: WSGIApplication, server: Server, most: int, is_playing: Callable[[str], bool]
    ) -> None:
        self._app, self._server, self._most, self._is_playing = app, server, most, is_playing
        self._threads = threading.Semaphore(most)
        self._lock = threading.Lock()
        self._websockets: set[_Guest] = set()  # each holds a thread, even if Engine.IO closed it

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not environ["PATH_INFO"].startswith("/socket.io"):
            return self._app(environ, start_response)
        refuse = partial(_refuse, start_response)
        query = parse_qs(environ.get("QUERY_STRING", ""))
        if "j" in query:  # JSONP, which any page could load as a script
            return refuse("400 Bad Request", "JSONP is not supported.")
        try:
            guest = environ[_GUEST] = _Guest(_put_line_in(environ, query))
        except ValueError:
            return refuse("400 Bad Request", "That request for a WebSocket is malformed.")
        if not self._take_thread(is_new="sid" not in query):
            return refuse("503 Service Unavailable", "The server is full. Try again in a moment.")
        sys.setswitchinterval(switch_seconds(len(self._server.environ)))
        try:
            if guest.websocket:
                current_line.set(guest.websocket)
                with self._lock:
                    self._websockets.add(guest)
            with metrics.SOCKETS.track_inprogress():
                return self._app(environ, start_response)  # for WebSocket, until it closes
        finally:
            current_line.set(None)
            with self._lock:
                self._websockets.discard(guest)
            self._threads.release()
            sys.setswitchinterval(switch_seconds(len(self._server.environ)))

    def _take_thread(self, is_new: bool) -> bool:
        # A polling socket outlives its requests, so those that are open are counted as well.
        crowded = is_new and len(self._server.environ) >= self._most
        if not crowded and self._threads.acquire(blocking=False):
            return True
        return self._send_one_away() and self._threads.acquire(timeout=0.5)

    def _send_one_away(self) -> bool:
        server, settled = self._server, time.monotonic() - JOIN_SECONDS
        with self._lock:
            ids = {environ[_GUEST]: each for each, environ in server.environ.copy().items()}
            idle = [
                guest
                for guest in self._websockets | ids.keys()
                if guest.opened_at < settled
                and not self._is_playing(server.manager.sid_from_eio_sid(ids.get(guest), "/"))
            ]
            if not idle:
                return False
            oldest = min(idle, key=lambda guest: guest.opened_at)
            oldest.opened_at = time.monotonic()  # so that the next newcomer picks another
        if closing := server.eio.sockets.pop(ids.get(oldest), None):
            closing.close(wait=False, abort=True)
        if oldest.websocket:
            oldest.websocket.hang_up()
        return True
