"""The socket. Each handler validates, hands over and returns."""

import logging
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from wsgiref.types import WSGIEnvironment

from engineio.payload import Payload
from flask import Flask, request
from flask_socketio import SocketIO
from socketio import Manager

from webapp.core.capacity import sockets_allowed
from webapp.core.settings import Settings
from webapp.play.admission import MAX_MESSAGE_LENGTH, Admission
from webapp.play.dispatch import GAME_EVENTS, Dispatch, parse
from webapp.play.lobby import Elsewhere, Lobby
from webapp.play.messages import MESSAGES_PER_WINDOW, RateLimit
from webapp.web.identity import current_owner, free_play_owner

if TYPE_CHECKING:
    from webapp.play.cluster.relay import Relay


def open_socket(app: Flask, queue: Manager | None) -> SocketIO:
    def is_own_origin(origin: str | None, environ: WSGIEnvironment) -> bool:
        return urlsplit(origin or "").netloc == environ.get("HTTP_HOST")

    # A polling browser sends all that waits in one request, and more than this closes its socket.
    Payload.max_decode_packets = MESSAGES_PER_WINDOW

    return SocketIO(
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


def limit_sockets(
    app: Flask, socketio: SocketIO, settings: Settings, lobby: Lobby, relay: "Relay | None"
) -> None:
    def is_playing(sid: str) -> bool:
        return lobby.is_playing(sid) or bool(relay and relay.serves(sid))

    most = sockets_allowed(settings.capacity)
    app.wsgi_app = Admission(app.wsgi_app, socketio.server, most, is_playing)  # type: ignore[method-assign]


def emit(
    socketio: SocketIO, relay: "Relay | None", *event: object, to: str, callback: object = None
) -> None:
    """Only what is meant for another server's socket goes through the shared queue."""
    send = partial(socketio.server.emit, *event, to=to, callback=callback)
    if relay is None or socketio.server.manager.is_connected(to, "/"):
        send(ignore_queue=True)
    else:
        relay.emit_later(send)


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
