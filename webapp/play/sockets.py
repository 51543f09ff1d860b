"""The socket. Each handler validates, hands over and returns."""

import logging
import threading
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from engineio.payload import Payload
from flask import Flask, request
from flask_socketio import SocketIO
from socketio import Manager

from webapp.core.settings import Settings
from webapp.play.dispatch import GAME_EVENTS, Dispatch, parse
from webapp.play.lobby import Elsewhere
from webapp.play.messages import MESSAGES_PER_WINDOW, RateLimit
from webapp.web import metrics
from webapp.web.identity import current_owner, free_play_owner

if TYPE_CHECKING:
    from webapp.play.cluster.relay import Relay

MAX_MESSAGE_LENGTH = 1_000_000
PAGE_THREADS = 32  # never given to sockets


def threads_needed(capacity: int) -> int:
    """A socket holds a thread for life. This allows a queue four times the capacity, and pages."""
    return 5 * capacity + 32 + PAGE_THREADS


def open_socket(app: Flask, settings: Settings, queue: Manager | None) -> SocketIO:
    def is_own_origin(origin: str | None, environ: WSGIEnvironment) -> bool:
        return urlsplit(origin or "").netloc == environ.get("HTTP_HOST")

    # A polling browser sends all that waits in one request, and more than this closes its socket.
    Payload.max_decode_packets = MESSAGES_PER_WINDOW

    socketio = SocketIO(
        app,
        async_mode="threading",
        async_handlers=False,  # the default reorders one client's events
        transports=["websocket", "polling"],
        allow_upgrades=False,  # the browser tries WebSocket first
        cors_allowed_origins=is_own_origin,
        ping_interval=10,  # seconds; a closed socket's ping thread lingers this long
        ping_timeout=30,
        max_http_buffer_size=MAX_MESSAGE_LENGTH,
        manage_session=False,  # no handler uses Flask's session
        client_manager=queue,
        logger=logging.getLogger("socketio"),
        engineio_logger=logging.getLogger("engineio"),
    )
    # Engine.IO measures a message only once it holds all of it, however long.
    engine = socketio.server.eio
    bounded = partial(engine._async["websocket"], max_message_size=MAX_MESSAGE_LENGTH)
    engine._async = engine._async | {"websocket": bounded}

    max_sockets = threads_needed(settings.capacity) - PAGE_THREADS
    serve, places = app.wsgi_app, threading.Semaphore(max_sockets)

    def admit(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not environ["PATH_INFO"].startswith("/socket.io"):
            return serve(environ, start_response)
        query = parse_qs(environ.get("QUERY_STRING", ""))
        if "j" in query:  # JSONP, which any page could load as a script
            start_response("400 Bad Request", [("Content-Type", "text/plain")])
            return [b"JSONP is not supported.\n"]
        # A polling socket outlives its requests, so those that are open are counted as well.
        is_new = "sid" not in query
        if (is_new and len(engine.sockets) >= max_sockets) or not places.acquire(blocking=False):
            start_response("503 Service Unavailable", [("Content-Type", "text/plain")])
            return [b"The server is full. Try again in a moment.\n"]
        try:
            with metrics.SOCKETS.track_inprogress():
                return serve(environ, start_response)  # for WebSocket, until it closes
        finally:
            places.release()

    app.wsgi_app = admit  # type: ignore[method-assign]
    return socketio


def emit(socketio: SocketIO, *event: object, to: str, callback: object = None) -> None:
    """Only what is meant for another server's socket goes through the shared queue."""
    here = socketio.server.manager.is_connected(to, "/")
    socketio.server.emit(*event, to=to, callback=callback, ignore_queue=here)


def add_handlers(socketio: SocketIO, dispatch: Dispatch, relay: "Relay | None") -> None:
    def handle(event: str, *arguments: object) -> None:
        sid, owners = _sid(), (current_owner(), free_play_owner())
        with dispatch.refusing(sid, arguments):
            # Every event of one socket sees the environ of its opening request.
            request.environ.setdefault("play.rate_limit", RateLimit(MESSAGES_PER_WINDOW)).spend()
            message = parse(event, arguments)
            if relay and event == "join":
                relay.close(sid)
            if relay and relay.serves(sid):
                relay.forward(sid, owners, event, message)
                return
            try:
                dispatch.act(sid, owners, event, message)
            except Elsewhere as elsewhere:
                if relay is None:
                    raise
                relay.open(sid, elsewhere.server)
                relay.forward(sid, owners, event, message)

    def leave(_reason: str) -> None:
        dispatch.leave(_sid())
        if relay:
            relay.close(_sid())

    for event in ("join", *GAME_EVENTS):
        socketio.on_event(event, partial(handle, event))
    socketio.on_event("*", lambda *_: handle("unknown"))
    socketio.on_event("disconnect", leave)


def _sid() -> str:
    sid: str = request.sid  # type: ignore[attr-defined]
    return sid
